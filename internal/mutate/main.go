// Command mutate measures the tests. It changes one operator or constant at a
// time, and reports each change that no test notices. From the module's root:
//
//	go run ./internal/mutate [-sample N] [-progress FILE] AREA...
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
	"theory":     {[]string{"theory/*.go", "theory/internal/margin/*.go"}, []string{"theory", "golden"}},
	"engines":    {[]string{"sim/*.go"}, []string{"sim", "golden"}},
}

//go:embed equivalent.txt
var equivalent string

func main() {
	log.SetFlags(0)
	sample := flag.Int("sample", 0, "try only this many mutants of each area, chosen by a hash of their names")
	progress := flag.String("progress", "mutants.log", "the `file` of mutants killed so far, which are not tried again")
	flag.Parse()
	if flag.NArg() == 0 || slices.ContainsFunc(flag.Args(), func(name string) bool { return areas[name].code == nil }) {
		log.Fatalf("name some of the areas %v", slices.Sorted(maps.Keys(areas)))
	}
	survivors := 0
	for _, name := range flag.Args() {
		s, err := measure(areas[name], *sample, *progress, os.Stdout)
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
func measure(a area, sample int, progress string, out io.Writer) (s score, err error) {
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
		case strings.Contains(equivalent, "\n"+m.name+"\n"):
			s.equivalent++
		case bytes.Contains(done, []byte(m.receipt())):
			s.killed++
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
	s.invalid = len(mutants) - len(valid)
	for _, m := range valid {
		if killed, err := m.try(tests); err != nil {
			return s, err
		} else if !killed {
			s.survived++
			fmt.Fprintf(out, "survived, at line %d: %s\n", m.line, m.name)
			continue
		}
		s.killed++
		if _, err := record.WriteString(m.receipt()); err != nil {
			return s, err
		}
	}
	return s, nil
}
