package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// hook joins each mutated package. With MUTANT unset, it prints the mutants that a test reaches.
const hook = `package %s

import ("os"; "strconv"; "sync/atomic")

var mutantChosen, _ = strconv.Atoi(os.Getenv("MUTANT"))
var mutantsReached [%d]atomic.Bool

func mutantAt(first int) int {
	if mutantChosen == 0 && !mutantsReached[first].Load() && !mutantsReached[first].Swap(true) {
		println("reached", first)
	}
	return mutantChosen
}
`

// overlay writes the files that stand in for the real ones, and returns the flag that names them.
// Each function starts with a switch that can run a changed copy of its body instead.
func overlay(folder string, mutants []*mutant) (string, error) {
	byFile := map[*source]map[*ast.FuncDecl][]*mutant{}
	var last int
	for _, m := range mutants {
		if byFile[m.file] == nil {
			byFile[m.file] = map[*ast.FuncDecl][]*mutant{}
		}
		byFile[m.file][m.function], last = append(byFile[m.file][m.function], m), max(last, m.id)
	}
	texts := map[string]string{}
	for file, functions := range byFile {
		text := file.text
		for _, f := range slices.SortedFunc(maps.Keys(functions), func(a, b *ast.FuncDecl) int { return cmp.Compare(b.Pos(), a.Pos()) }) {
			call := "func() %s(); return"
			if f.Type.Results != nil {
				call = "return func() " + file.of(f.Type.Results) + " %s()"
			}
			cases := fmt.Sprintf("switch mutantAt(%d) {\n", functions[f][0].id)
			for _, m := range functions[f] {
				m.group = functions[f][0].id
				cases += fmt.Sprintf("case %d: /*line mutant%[1]d:1*/ "+call+"\n", m.id, m.body)
			}
			at := file.offset(f.Body.Lbrace) + 1
			text = text[:at] + cases + "}; /*line original:1*/" + text[at:]
		}
		texts[file.path] = text
		texts[filepath.Join(filepath.Dir(file.path), "mutant_hook.go")] = fmt.Sprintf(hook, file.tree.Name, last+1)
	}
	replace := map[string]string{}
	for path, text := range texts {
		replace[path] = filepath.Join(folder, strconv.Itoa(len(replace))+".go")
		if err := os.WriteFile(replace[path], []byte(text), 0o666); err != nil {
			return "", err
		}
	}
	index := filepath.Join(folder, "overlay.json")
	data, err := json.Marshal(struct{ Replace map[string]string }{replace})
	return "-overlay=" + index, cmp.Or(err, os.WriteFile(index, data, 0o666))
}

// test is one test function, with what it did on the code as it is.
type test struct {
	binary, folder, name string
	cpu                  time.Duration
	output               string
}

// prepare builds the tests, without the mutants that do not compile, and returns them cheapest first.
func prepare(folder string, mutants []*mutant, packages []string) (valid []*mutant, tests []test, _ error) {
	valid = slices.Clone(mutants)
	binary := func(i int) string { return filepath.Join(folder, strconv.Itoa(i)+".test") }
	for i := 0; i < len(packages) && len(valid) > 0; {
		flag, err := overlay(folder, valid)
		if err != nil {
			return nil, nil, err
		}
		var everyError []string // The compiler would stop at ten.
		for _, m := range valid {
			everyError = append(everyError, "-gcflags=./"+filepath.Dir(m.file.path)+"=-e")
		}
		output, err := exec.Command("go", slices.Concat([]string{"test", "-c", "-vet=off", flag, "-o", binary(i)},
			slices.Compact(everyError), []string{"./" + packages[i]})...).CombinedOutput()
		if err == nil {
			i++
			continue
		}
		before := len(valid)
		valid = slices.DeleteFunc(valid, func(m *mutant) bool { return strings.Contains(string(output), fmt.Sprintf("mutant%d:", m.id)) })
		if i = 0; len(valid) == before {
			return nil, nil, fmt.Errorf("%w: %s", err, output)
		}
	}
	for i := 0; i < len(packages) && len(valid) > 0; i++ {
		list, err := exec.Command(binary(i), "-test.list=^(Test|Example)").Output()
		if err != nil {
			return nil, nil, err
		}
		for _, name := range regexp.MustCompile(`(?m)^(Test|Example)\w*$`).FindAllString(string(list), -1) {
			t := test{binary: binary(i), folder: packages[i], name: name, cpu: time.Hour}
			if t.output, t.cpu, err = t.run(0); err != nil {
				return nil, nil, fmt.Errorf("%s fails with no mutant: %w: %s", name, err, t.output)
			}
			tests = append(tests, t)
		}
	}
	slices.SortFunc(tests, func(a, b test) int { return cmp.Compare(a.cpu, b.cpu) })
	return valid, tests, nil
}

// run limits memory and CPU time, and not the time on the clock, so that a busy machine kills no mutant.
func (t test) run(mutant int) (output string, cpu time.Duration, err error) {
	limits := fmt.Sprintf(`ulimit -d 3000000 && ulimit -t %.0f && exec "$@"`, 2+5*t.cpu.Seconds())
	cmd := exec.Command("sh", "-c", limits, "sh", t.binary, "-test.failfast", "-test.run=^"+t.name+"$")
	cmd.Dir = t.folder
	cmd.Env = append(os.Environ(), fmt.Sprint("MUTANT=", mutant), "RAPID_NOFAILFILE=1", "RAPID_SHRINKTIME=1ns")
	text, err := cmd.CombinedOutput()
	if cmd.ProcessState != nil {
		cpu = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	return string(text), cpu, err
}

// try runs the tests that reach the mutant's function, until one fails.
func (m *mutant) try(tests []test) (killed bool, _ error) {
	for _, t := range tests {
		if !strings.Contains(t.output, fmt.Sprintln("reached", m.group)) {
			continue
		}
		_, _, err := t.run(m.id)
		if _, failed := errors.AsType[*exec.ExitError](err); failed {
			return true, nil
		} else if err != nil {
			return false, err
		}
	}
	return false, nil
}
