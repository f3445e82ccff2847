// Package sweep runs one command over a grid of parameters, and keeps each
// finished cell in a folder, so that the work can be resumed or shared out.
package sweep

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files"
)

// FileVersion is the version of the sweep files that this build reads.
const FileVersion = 1

// Limits on a sweep file.
const (
	MaxCells     = 100_000
	maxFileBytes = 1 << 20
)

// Commands returns the commands that a sweep can run.
func Commands() []string {
	return []string{"limit", "simulate", "converge", "optimize", "validate", "stream"}
}

// File is a sweep file.
type File struct {
	Path    string
	Command string
	Data    string    // the data file of stream, if any
	Grid    []Setting // each takes every one of its values, the last fastest
	Flags   []Setting // each has one value
	Plot    Plot

	text       string
	parameters []string // the keys that are no flags, but parameters of formulas
}

// Setting gives values to one flag of the command.
type Setting struct {
	Name   string
	Values []Value
}

// Plot says which columns of the merged table to draw.
type Plot struct {
	Title, X   string
	Y, By      []string
	LogX, LogY bool
}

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
	found := regexp.MustCompile(`(?im)^([^#\n]*?[ \t{,.[])?["']?` + name + `["']?[ \t]*[=.\]]`).FindStringIndex(f.text)
	if key == "" || found == nil {
		return 0
	}
	return 1 + strings.Count(f.text[:found[0]], "\n")
}

// StandardInput is the path that stands for it. The files that such a sweep names are found from the working folder.
const StandardInput = "-"

// Load reads a sweep file. It checks the form, but not the names of the flags.
func Load(path string) (_ *File, err error) {
	f := &File{Path: path}
	if f.text, err = readText(path); err != nil {
		return nil, files.Named(path, err)
	}
	if err := f.decode(); err != nil {
		return nil, err
	}
	return f, f.validate()
}

func readText(path string) (_ string, err error) {
	tooLarge := errors.New("a sweep file holds at most 1 MiB")
	var data []byte
	if path == StandardInput {
		if data, err = io.ReadAll(io.LimitReader(os.Stdin, maxFileBytes+1)); len(data) > maxFileBytes {
			err = tooLarge
		}
	} else if info, missing := os.Stat(path); missing == nil && info.Size() > maxFileBytes {
		err = tooLarge
	} else {
		data, err = files.Read(path)
	}
	if err != nil {
		return "", err
	}
	data, err = files.Text(data)
	return string(data), err
}

func (f *File) validate() error {
	if f.Command == "" {
		return f.Errorf("", "it needs a line such as command = \"simulate\", above the first [table]")
	}
	if f.Data != "" && f.Command != "stream" {
		return f.Errorf("", "only stream reads a data file, and the command is %s", f.Command)
	}
	cells := 1
	for _, s := range f.Grid {
		if cells *= len(s.Values); cells > MaxCells {
			return f.Errorf(s.Name, "the grid has more than %d cells", MaxCells)
		}
	}
	settings := f.Settings()
	for i, s := range settings {
		if slices.ContainsFunc(settings[:i], func(other Setting) bool { return other.Name == s.Name }) {
			return f.Errorf(s.Name, "%s is set here, and again further down", s.Name)
		}
	}
	return nil
}

// CheckKeys refuses a setting that is neither among the flags that its command allows
// nor a parameter of one of the file's formulas. Call it before [File.Cells].
func (f *File) CheckKeys(allowed []string) error {
	for _, s := range f.Settings() {
		switch {
		case slices.Contains(allowed, s.Name):
		case f.inFormula(s.Name):
			f.parameters = append(f.parameters, s.Name)
		default:
			return f.Errorf(s.Name, "unknown key %q; a sweep of %s takes %s, and the parameters of its formulas", s.Name, f.Command, strings.Join(allowed, ", "))
		}
	}
	return nil
}

// HasPlot reports whether the file says what to draw.
func (f *File) HasPlot() bool { return f.Plot.X != "" && f.Plot.Y != nil }

// Settings returns the settings of the grid, and then the fixed ones.
func (f *File) Settings() []Setting { return slices.Concat(f.Grid, f.Flags) }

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
