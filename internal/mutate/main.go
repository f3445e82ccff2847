// Command mutate measures the tests. It changes one operator or constant at a
// time, and reports each change that no test notices. From the module's root:
//
//	go run ./internal/mutate [-sample N] [-within TIME] [-progress FILE] AREA...
//
// It builds all mutants of an area into one binary for each package of tests, and
// leaves the tree as it is. docs/development.md says more.
package main

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"slices"
	"strings"
	"time"
)

// area is code to mutate, as patterns of files, and the packages whose tests must notice.
type area struct{ code, tests []string }

var areas = map[string]area{
	"judge": {
		[]string{"verify/*.go", "verify/check/*.go", "internal/evidence/*.go"},
		[]string{"verify", "verify/check", "internal/evidence"},
	},
	"validate":   {[]string{"internal/study/validation/verdicts.go"}, []string{"internal/study/validation"}},
	"statistics": {[]string{"internal/num/stats/*.go"}, []string{"internal/num/stats"}},
	"theory":     {[]string{"theory/*.go"}, []string{"theory", "golden"}},
	"integrands": {[]string{"theory/internal/margin/*.go"}, []string{"theory/internal/margin", "theory", "golden", "theory/internal/hjb", "theory/control"}},
	"engines":    {[]string{"sim/*.go"}, []string{"sim", "golden"}},
}

//go:embed equivalent.txt
var equivalent string

// listed reports whether a line of the list starts the mutant's name, so that one line can cover a function.
func (m *mutant) listed() bool {
	return slices.ContainsFunc(strings.Split(equivalent, "\n"), func(line string) bool { return line != "" && strings.HasPrefix(m.name, line) })
}

func main() {
	log.SetFlags(0)
	sample := flag.Int("sample", 0, "try only this many mutants of each area, chosen by a hash of their names")
	progress := flag.String("progress", "mutants.log", "the `file` of results so far; only survivors that are not listed as equivalent are tried again")
	within := flag.Duration("within", time.Hour, "leave out tests that take longer than this, for a quick first pass")
	flag.Parse()
	if flag.NArg() == 0 || slices.ContainsFunc(flag.Args(), func(name string) bool { return areas[name].code == nil }) {
		log.Fatalf("name some of the areas %v", slices.Sorted(maps.Keys(areas)))
	}
	survivors := 0
	for _, name := range flag.Args() {
		s, err := measure(areas[name], *sample, *within, *progress, os.Stdout)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: %d killed, %d equivalent, %d survived; %d more do not compile\n", name, s.killed, s.equivalent, s.survived, s.invalid)
		survivors += s.survived
	}
	os.Exit(min(survivors, 1))
}

type score struct{ killed, equivalent, survived, invalid int }

// measure tries the mutants one at a time, and writes the survivors to out.
func measure(a area, sample int, within time.Duration, progress string, out io.Writer) (s score, err error) {
	mutants, err := find(a.code)
	if err != nil {
		return s, err
	}
	if sample > 0 {
		hash := func(m *mutant) []byte { sum := sha256.Sum256([]byte(m.name)); return sum[:] }
		slices.SortFunc(mutants, func(a, b *mutant) int { return bytes.Compare(hash(a), hash(b)) })
		mutants = mutants[:min(sample, len(mutants))]
	}
	record, err := os.OpenFile(progress, os.O_CREATE|os.O_RDWR|os.O_APPEND, 0o666)
	if err != nil {
		return s, err
	}
	defer func() { err = errors.Join(err, record.Close()) }()
	done, err := io.ReadAll(record)
	if err != nil {
		return s, err
	}
	mutants = slices.DeleteFunc(mutants, func(m *mutant) bool {
		switch {
		case bytes.Contains(done, []byte(m.receipt(true))):
			s.killed++
		case bytes.Contains(done, []byte(m.receipt(false))) && m.listed():
			s.equivalent++
		default:
			return false
		}
		return true
	})

	folder, err := os.MkdirTemp("", "mutate")
	if err != nil {
		return s, err
	}
	defer os.RemoveAll(folder)
	valid, tests, err := prepare(folder, mutants, a.tests)
	if err != nil {
		return s, err
	}
	s.invalid, tests = len(mutants)-len(valid), slices.DeleteFunc(tests, func(t test) bool { return t.cpu > within })
	for _, m := range valid {
		killed, err := m.try(tests)
		switch {
		case err != nil:
			return s, err
		case killed:
			s.killed++
		case m.listed():
			s.equivalent++
		default:
			s.survived++
			fmt.Fprintf(out, "survived, at line %d: %s\n", m.line, m.name)
		}
		if _, err := record.WriteString(m.receipt(killed)); err != nil {
			return s, err
		}
	}
	return s, nil
}
