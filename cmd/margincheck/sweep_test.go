//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/sweep"
)

const testSweep = `command = "simulate"
grid = { eta = [0.5, 1, 1.5, 2], delta = [0.1, 0.2, 0.3] }
flags = { policy = "myopic-cost", runs = 30 }
`

func writeTestFile(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
}

// mustExecute runs a command line in this process, and returns its output.
func mustExecute(t *testing.T, args ...string) string {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if status := run(t.Context(), args, &stdout, &stderr); status != exitDone {
		t.Fatalf("%v: status %d: %s", args, status, &stderr)
	}
	return stdout.String()
}

func folderContents(t *testing.T, dir string) map[string]string {
	t.Helper()
	contents := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, path))
		contents[path] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return contents
}

func storedCells(dir string) []string {
	cells, _ := filepath.Glob(filepath.Join(dir, "cells", "*.json"))
	return cells
}

func TestSweepResumesToTheSameBytes(t *testing.T) {
	dir := t.TempDir()
	file, unbroken, broken := filepath.Join(dir, "s.toml"), filepath.Join(dir, "unbroken"), filepath.Join(dir, "broken")
	writeTestFile(t, file, []byte(testSweep))
	want := mustExecute(t, "sweep", "run", file, "--out", unbroken, "--format", "json")
	command := []string{"sweep", "run", file, "--out", broken, "--format", "json", "--workers", "1"}

	// A limit on the size of files stands in for a full disk.
	limited := append([]string{"-c", `ulimit -f 1; exec margincheck "$@"`, "sh"}, command...)
	output, err := exec.Command("sh", limited...).CombinedOutput()
	if err == nil || !strings.Contains(string(output), "the same command resumes") || len(storedCells(broken)) != 0 {
		t.Fatalf("with a full disk: %v: %s", err, output)
	}

	victim := exec.Command("margincheck", command...)
	if err := victim.Start(); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); len(storedCells(broken)) < 4; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the sweep stored no cells")
		}
	}
	_ = victim.Process.Kill() // On a very slow poll it may have finished, which the damage below makes up for.
	_ = victim.Wait()

	cells := storedCells(broken)
	intact := []byte(folderContents(t, filepath.Dir(cells[0]))[filepath.Base(cells[0])])
	writeTestFile(t, cells[0], bytes.Replace(intact, []byte(`"m":0.`), []byte(`"m":1.`), 1))
	writeTestFile(t, cells[1], intact[:len(intact)/2])
	writeTestFile(t, cells[2], intact) // Sound, but another cell's.
	writeTestFile(t, filepath.Join(broken, "cells", ".partial-"+filepath.Base(cells[3])+".X"), intact[:9])
	writeTestFile(t, filepath.Join(broken, "sweep.json"), nil)

	if diff := cmp.Diff(want, mustExecute(t, command...)); diff != "" {
		t.Errorf("output (-unbroken +resumed):\n%s", diff)
	}
	if diff := cmp.Diff(folderContents(t, unbroken), folderContents(t, broken)); diff != "" {
		t.Errorf("folder (-unbroken +resumed):\n%s", diff)
	}
}

func TestSweepCellEqualsTheCommand(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "s.toml")
	writeTestFile(t, file, []byte("command = 'simulate'\nflags = { runs = 3, eta = 2, times = [1, 2] }"))
	type result struct {
		Rows []struct{ T, Q, Cost float64 }
	}
	var swept, direct result
	for target, args := range map[*result][]string{
		&swept:  {"sweep", "run", file, "--out", dir, "--format=json"},
		&direct: {"simulate", "--runs=3", "--eta=2", "--times=1,2", "--format=json"},
	} {
		if err := json.Unmarshal([]byte(mustExecute(t, args...)), target); err != nil {
			t.Fatal(err)
		}
	}
	if len(direct.Rows) != 2 || !cmp.Equal(swept, direct) {
		t.Errorf("the sweep gives %v and the command %v", swept, direct)
	}
}

func TestSweepRefusesAnotherVersion(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "s.toml")
	writeTestFile(t, file, []byte(testSweep))
	store := sweep.Store{Dir: dir, Build: sweep.Build{Version: "0.0.1", Kernel: "portable"}}
	if err := store.Begin(); err != nil {
		t.Fatal(err)
	}
	var stderr bytes.Buffer
	status := run(t.Context(), []string{"sweep", "run", file, "--out", dir}, &stderr, &stderr)
	if status != exitBadInput || !strings.Contains(stderr.String(), "0.0.1 began this sweep") {
		t.Errorf("status %d: %s", status, &stderr)
	}
}

// The folders in testdata were written by releases, v1 by 0.1.0 and v1-league by 0.2.0. Never rewrite them.
func TestStoredSweepsMergeAndPlot(t *testing.T) {
	for _, sample := range []string{"v1", "v1-league"} {
		dir := t.TempDir()
		if err := os.CopyFS(dir, os.DirFS("internal/sweep/testdata/"+sample)); err != nil {
			t.Fatal(err)
		}
		before := folderContents(t, dir)
		for _, verb := range []string{"merge", "run"} {
			out := t.TempDir()
			args := []string{
				"sweep", verb, filepath.Join(dir, "sweep.toml"), "--out", filepath.Join(dir, "results"), "--format=csv",
				"--plot", filepath.Join(out, "plot.svg"), "--output", filepath.Join(out, "all.json"),
			}
			var got, stderr strings.Builder
			if status := run(t.Context(), args, &got, &stderr); status != exitFailed { // Each holds a failure.
				t.Errorf("%s of %s: status %d: %s", verb, sample, status, &stderr)
			}
			if diff := cmp.Diff(before["merged.csv"], got.String()); diff != "" {
				t.Errorf("%s of %s (-stored +now):\n%s", verb, sample, diff)
			}
			written := folderContents(t, out)
			if !strings.Contains(written["plot.svg"], "<svg") || !strings.Contains(written["all.json"], `"schema": 1`) {
				t.Errorf("%s of %s draws no plot, or does not give the schema of its cells", verb, sample)
			}
		}
		if diff := cmp.Diff(before, folderContents(t, dir)); diff != "" {
			t.Errorf("the folder %s changed:\n%s", sample, diff)
		}
	}
}

func TestAQueuedJobSeesNoLaterEdit(t *testing.T) {
	dir := t.TempDir()
	file, out := filepath.Join(dir, "s.toml"), filepath.Join(dir, "out")
	mustExecute(t, "optimize", "--family=random", "--horizon=1", "--save", filepath.Join(dir, "plan.json"))
	const text = "# $HOME `pwd` \\\r\n# END_OF_SWEEP\r\n" +
		"command = 'limit'\r\ngrid.eta = [1, 2]\r\nflags = { times = 1, policy = 'schedule:plan.json' }"
	writeTestFile(t, file, []byte(text))
	queued, err := exec.Command("margincheck", "sweep", "sbatch", file, "--out", out, "--shards=1").Output()
	if err != nil {
		t.Fatal(err)
	}
	writeTestFile(t, file, []byte(testSweep))
	job := exec.Command("sh", "-c", string(queued))
	job.Env = append(os.Environ(), "SLURM_ARRAY_TASK_ID=0")
	if output, err := job.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	writeTestFile(t, file, []byte(text))
	table := mustExecute(t, "sweep", "merge", file, "--out", out, "--format=csv")
	if strings.Count(table, ",done") != 2 {
		t.Errorf("the job left the table\n%s", table)
	}
}

func TestSweepFileInAnotherEncoding(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "s.toml")
	writeTestFile(t, file, []byte("command = 'limit'\nplot = { title = 'd\xe9j\xe0', x = 't', y = 'q' }"))
	args := []string{"sweep", "run", file, "--out", dir, "--plot", filepath.Join(dir, "plot.svg")}
	var stderr strings.Builder
	status := run(t.Context(), args, &stderr, &stderr)
	if text := stderr.String(); status != exitBadInput || !regexp.MustCompile("line 2.*--encoding").MatchString(text) {
		t.Errorf("status %d: %s", status, text)
	}
	mustExecute(t, append(args, "--encoding", "latin1")...)
	if !strings.Contains(folderContents(t, dir)["plot.svg"], "déjà") {
		t.Error("the title is garbled")
	}
}
