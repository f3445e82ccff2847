// Package sweep runs one command over a grid of parameters, and keeps each
// finished cell in a folder, so that the work can be resumed or shared out.
package sweep

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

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
func Commands() []string { return []string{"limit", "simulate", "converge", "optimize", "stream"} }

// File is a sweep file.
type File struct {
	Path    string
	Command string
	Data    string    // the data file of stream, if any
	Grid    []Setting // each takes every one of its values, the last fastest
	Flags   []Setting // each has one value
	Plot    *Plot
}

// Setting gives values to one flag of the command.
type Setting struct {
	Name   string
	Line   int
	Values []Value
}

// Plot says which columns of the merged table to draw.
type Plot struct {
	Title, X   string
	Y, By      []string
	LogX, LogY bool
}

// Errorf returns an error of bad input at a line of the file.
func (f *File) Errorf(line int, format string, args ...any) error {
	if line == 0 {
		return fail.Invalid("%s: %s", f.Path, fmt.Sprintf(format, args...))
	}
	return fail.Invalid("%s, line %d: %s", f.Path, line, fmt.Sprintf(format, args...))
}

// Load reads a sweep file. It checks the form, but not the names of the flags.
func Load(path string) (*File, error) {
	f := &File{Path: path}
	text, err := readText(path)
	if err != nil {
		return nil, f.Errorf(0, "%v", err)
	}
	var top map[string]toml.Primitive
	meta, err := toml.Decode(text, &top)
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		return nil, f.Errorf(syntax.Position.Line, "%s", syntax.Message)
	} else if err != nil {
		return nil, f.Errorf(0, "%v", err)
	}
	r := reader{f, meta}
	if err := r.readVersion(top); err != nil {
		return nil, err
	}
	for _, e := range r.entries(top) {
		if err := r.readTop(e); err != nil {
			return nil, err
		}
	}
	return f, f.validate()
}

func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", errors.Unwrap(err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return "", errors.Unwrap(err)
	}
	if len(data) > maxFileBytes {
		return "", errors.New("a sweep file holds at most 1 MiB")
	}
	data, err = files.Text(data)
	return string(data), err
}

func (f *File) validate() error {
	if f.Command == "" {
		return f.Errorf(0, "it needs a line such as command = \"simulate\", above the first [table]")
	}
	if f.Data != "" && f.Command != "stream" {
		return f.Errorf(0, "only stream reads a data file, and the command is %s", f.Command)
	}
	cells := 1
	for _, s := range f.Grid {
		if cells *= len(s.Values); cells > MaxCells {
			return f.Errorf(s.Line, "the grid has more than %d cells", MaxCells)
		}
	}
	settings := f.Settings()
	for i, s := range settings {
		if k := slices.IndexFunc(settings[:i], func(other Setting) bool { return other.Name == s.Name }); k >= 0 {
			return f.Errorf(s.Line, "%s is also set on line %d", s.Name, settings[k].Line)
		}
	}
	return nil
}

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

func list(names []string) string { return strings.Join(names, ", ") }
