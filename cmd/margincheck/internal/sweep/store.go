package sweep

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files"
)

// storeFormat is the version of the files in a sweep's folder.
const storeFormat = 1

const manifestName, cellFolder = "sweep.json", "cells"

// Build is what a result depends on besides its parameters.
type Build struct {
	Version string `json:"version"`
	Kernel  string `json:"kernel"`
}

// lowerCaseKeys reports whether this build stored its cells under the sweep file's keys in lower case.
func (b Build) lowerCaseKeys() bool { return b.Version == "0.1.0" || b.Version == "0.2.0" }

// Outcome is what came of running one cell.
type Outcome struct {
	// Output is the command's JSON, or nil if it ended with Error.
	Output   json.RawMessage `json:"output,omitempty"`
	Error    string          `json:"error,omitempty"`
	Warnings []string        `json:"warnings,omitempty"`
	// NoLaw says that the Error is an answer: a sweep of laws also maps where there is none.
	NoLaw bool `json:"no_law,omitempty"`
}

type record struct {
	identity
	Outcome
}

// envelope wraps each stored file, so that damage and later formats show.
type envelope struct {
	Format  int             `json:"format"`
	SHA256  string          `json:"sha256"`
	Content json.RawMessage `json:"content"`
}

var errDamaged = errors.New("missing or damaged")

func save(path string, content any) error {
	data, err := json.Marshal(content)
	if err == nil {
		data, err = json.Marshal(envelope{storeFormat, checksum(data), data})
	}
	if err != nil {
		return err
	}
	return files.Write(path, append(data, '\n'))
}

func load[T any](path string) (content T, _ error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return content, err
	}
	var e envelope
	var compact bytes.Buffer // Reindenting a file does not damage it.
	err = cmp.Or(json.Unmarshal(data, &e), json.Compact(&compact, e.Content), json.Unmarshal(compact.Bytes(), &content))
	if e.Format > storeFormat && filepath.Base(path) == manifestName {
		return content, fail.Invalid("%s has format %d, and this build reads format %d: use a later margincheck",
			path, e.Format, storeFormat)
	}
	if err != nil || e.Format != storeFormat || checksum(compact.Bytes()) != e.SHA256 {
		return content, errDamaged
	}
	return content, nil
}

// Store is the folder of one sweep.
type Store struct {
	Dir string
	Build
}

// Open returns the store in dir. Its Build is zero if no sweep has begun there.
func Open(dir string) (*Store, error) {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, fail.Param("out", dir, "must be a folder")
	}
	build, err := load[Build](filepath.Join(dir, manifestName))
	if !errors.Is(err, errDamaged) {
		return &Store{dir, build}, err
	}
	// Every cell carries the build too.
	entries, _ := os.ReadDir(filepath.Join(dir, cellFolder))
	for _, entry := range entries {
		if r, err := load[record](filepath.Join(dir, cellFolder, entry.Name())); err == nil {
			return &Store{dir, r.Build}, nil
		}
	}
	data, _ := os.ReadFile(filepath.Join(dir, manifestName))
	if json.Valid(data) && !bytes.Contains(data, []byte(`"sha256"`)) {
		return nil, fail.Param("out", dir, "it holds a %s that margincheck did not write; choose another folder",
			manifestName)
	}
	return &Store{Dir: dir}, nil
}

// ChooseBuild gives a new sweep this version and the wanted kernel, where "auto" is the widest available.
// A sweep that has begun must keep both, and this CPU must have its kernel if the cells need it.
func (s *Store) ChooseBuild(wanted string, available []string, needed bool) error {
	if s.Version == "" {
		s.Build = Build{report.Version, wanted}
		if wanted == "auto" {
			s.Kernel = available[len(available)-1]
		}
	}
	var err error
	switch {
	case s.Version != report.Version:
		err = fail.Param("out", s.Dir, "margincheck %s began this sweep, and this is %s; use that version",
			s.Version, report.Version)
	case wanted != "auto" && wanted != s.Kernel:
		err = fail.Param("kernel", wanted, "this sweep began with the %s kernel; use that one", s.Kernel)
	case needed && !slices.Contains(available, s.Kernel):
		err = fail.Param("kernel", s.Kernel, "this sweep uses that kernel, and this CPU or build lacks it; "+
			"use another machine, or the portable kernel")
	default:
		return nil
	}
	return fail.Suggest(err, "to begin afresh in another folder", "out")
}

// Begin makes the folder and records the store's Build in it.
func (s *Store) Begin() error {
	if err := os.MkdirAll(filepath.Join(s.Dir, cellFolder), 0o777); err != nil {
		return fmt.Errorf("cannot make the sweep's folder: %w", err)
	}
	path := filepath.Join(s.Dir, manifestName)
	if recorded, err := load[Build](path); err == nil && recorded == s.Build {
		return nil
	}
	return save(path, s.Build)
}

// Files returns the paths in the folder that are the sweep's own.
func (s *Store) Files() []string {
	return []string{filepath.Join(s.Dir, manifestName), filepath.Join(s.Dir, cellFolder)}
}

func (s *Store) identify(c Cell) identity {
	id := c.identity
	id.Build = s.Build
	return id
}

func (s *Store) path(c Cell) string {
	return filepath.Join(s.Dir, cellFolder, s.identify(c).key()+".json")
}

// get returns a cell's outcome, unless it is missing, damaged or another cell's.
func (s *Store) get(c Cell) (_ Outcome, found bool, _ error) {
	r, err := load[record](s.path(c))
	if errors.Is(err, errDamaged) {
		return Outcome{}, false, nil
	}
	return r.Outcome, err == nil && r.key() == s.identify(c).key(), err
}

func (s *Store) put(c Cell, o Outcome) error {
	o, err := c.withTypedNames(o)
	if err != nil {
		return err
	}
	return save(s.path(c), record{s.identify(c), o})
}
