// Package sweep runs one command over a grid of parameters, and keeps each
// finished cell in a folder, so that the work can be resumed or shared out.
package sweep

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/numrange"
	"github.com/margincheck/margincheck/internal/fail"
)

const fileVersion = 1 // of the sweep files that this build reads

// Limits on a sweep file.
const (
	MaxCells     = 100_000
	maxFileBytes = 1 << 20
)

// commands are those that a sweep can run.
var commands = []string{"limit", "simulate", "converge", "laws", "optimize", "validate", "stream"}

// File is a sweep file.
type File struct {
	Path    string
	Command string
	Data    string     // the data file of stream, if any
	Grid    []*Setting // each takes every one of its values, the last fastest
	Flags   []*Setting // each has one value
	Plot    Plot

	text    string
	kinds   map[string]string // of the flags that a cell may set
	digests map[string]string // SHA-256 of each file that the cells read, by its full name
}

// Setting gives values to one flag of the command.
type Setting struct {
	Name   string
	Values []Value
}

// Plot says which columns of the merged table to draw.
type Plot struct {
	Title, X   string
	Y, By      Value            // a column, or a list of them
	Color      string           // the column that a heat map shows
	Where      map[string]Value // only the rows with these values are drawn
	LogX       bool             `toml:"log_x"`
	LogY       bool             `toml:"log_y"`
	LogColor   bool             `toml:"log_color"`
	ColorLabel string           `toml:"color_label"`
	// Line is one more curve against X, drawn over every panel.
	Line struct {
		Y, Name string
		Where   map[string]Value
	}
}

const plotKeys = "title, x, y, by, where, log_x, log_y, color, log_color, color_label, " +
	"and a line with y, name and where"

// Errorf returns an error of bad input, at the line that sets a key if there is one.
func (f *File) Errorf(key, format string, args ...any) error {
	return f.errorAt(f.lineOf(key), fmt.Sprintf(format, args...))
}

func (f *File) errorAt(line int, message string) error {
	if line == 0 {
		return fail.Invalid("%s: %s", f.Path, message)
	}
	return fail.Invalid("%s, line %d: %s", f.Path, line, message)
}

// lineOf searches the text for a key, since the parser keeps no positions. It returns 0 if there is none.
func (f *File) lineOf(key string) int {
	name := strings.ReplaceAll(regexp.QuoteMeta(key), "-", "[-_]")
	found := regexp.MustCompile(`(?m)^([^#\n]*?[ \t{,.[])?["']?` + name + `["']?[ \t]*[=.\]]`).FindStringIndex(f.text)
	if key == "" || found == nil {
		return 0
	}
	return 1 + strings.Count(f.text[:found[0]], "\n")
}

// Cells returns every point of the grid, for a folder that this build began. kinds gives the
// kind of each flag that the command lets a sweep set. Any other key must be a parameter of a formula.
func (f *File) Cells(build Build, kinds map[string]string) ([]Cell, error) {
	f.kinds = kinds
	if build.lowerCaseKeys() {
		// Nothing will be computed, so the cells need only match the stored ones, which left a range in one cell.
		for _, s := range f.settings() {
			s.Name = strings.ToLower(s.Name)
		}
	} else if err := cmp.Or(f.checkKeys(), f.expandRanges()); err != nil {
		return nil, err
	}
	count, err := f.countCells()
	if err != nil {
		return nil, err
	}
	cells := make([]Cell, count)
	for i := range cells {
		if cells[i], err = f.cell(i, count); err != nil {
			return nil, err
		}
	}
	return cells, nil
}

func (f *File) checkKeys() error {
	known := func(key string) bool { return f.kinds[key] != "" || f.inFormula(key) }
	for _, s := range f.settings() {
		if known(s.Name) {
			continue
		}
		for _, other := range []string{strings.ToLower(s.Name), strings.ToUpper(s.Name)} {
			if known(other) {
				return f.Errorf(s.Name, "unknown key %q; keys are case-sensitive, so write %s", s.Name, other)
			}
		}
		return f.Errorf(s.Name, "unknown key %q; a sweep of %s takes %s, and the parameters of its formulas",
			s.Name, f.Command, strings.Join(slices.Sorted(maps.Keys(f.kinds)), ", "))
	}
	return nil
}

// expandRanges gives a cell to each number of a range in the grid. Text, such as a spectrum, has its own colons.
func (f *File) expandRanges() error {
	for _, s := range f.Grid {
		if kind := f.kinds[s.Name]; kind != "number" && kind != "int" && kind != "" {
			continue
		}
		var values []Value
		for _, v := range s.Values {
			numbers, err := numrange.Expand(v.text)
			if v.items != nil || numbers == nil && err == nil { // A list is one value of the flag.
				values = append(values, v)
				continue
			}
			if err != nil {
				return f.Errorf(s.Name, "%s %q %v", s.Name, v, err)
			}
			for _, x := range numbers {
				_ = v.UnmarshalTOML(x) // It takes any finite number.
				values = append(values, v)
			}
		}
		s.Values = values
	}
	return nil
}

// countCells refuses a repeated value or key, and too many cells.
func (f *File) countCells() (int, error) {
	cells := 1
	for _, s := range f.Grid {
		seen := map[string]bool{}
		for _, v := range s.Values {
			if seen[v.text] {
				return 0, f.Errorf(s.Name, "%s lists %s twice", s.Name, v)
			}
			seen[v.text] = true
		}
		cells *= len(s.Values)
		if cells > MaxCells {
			return 0, f.Errorf(s.Name, "the grid has more than %d cells", MaxCells)
		}
	}
	settings := f.settings()
	for i, s := range settings {
		if slices.ContainsFunc(settings[:i], func(other *Setting) bool { return other.Name == s.Name }) {
			return 0, f.Errorf(s.Name, "%s is set here, and again further down", s.Name)
		}
	}
	return cells, nil
}

// Inputs returns the full names of the files that the cells read.
func (f *File) Inputs() []string { return slices.Collect(maps.Keys(f.digests)) }

// settings returns the settings of the grid, and then the fixed ones.
func (f *File) settings() []*Setting { return slices.Concat(f.Grid, f.Flags) }

// locate returns the full name of a file that the sweep file mentions.
func (f *File) locate(name string) string {
	if !filepath.IsAbs(name) {
		name = filepath.Join(filepath.Dir(f.Path), name)
	}
	if full, err := filepath.Abs(name); err == nil {
		return full
	}
	return name
}
