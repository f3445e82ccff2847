package sweep

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/margincheck/margincheck/model"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func cellsOf(t *testing.T, text string) ([]Cell, error) {
	path := filepath.Join(t.TempDir(), "s.toml")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	f, err := Load(path, "")
	if err != nil {
		return nil, err
	}
	return f.Cells(Build{}, map[string]string{
		"d": "int", "eta": "number", "q0": "number", "times": "number", "policy": "text", "spectrum": "text",
	})
}

func TestSpellingDoesNotChangeTheCells(t *testing.T) {
	store := &Store{Dir: t.TempDir()}
	cells := must(cellsOf(t, "command = 'simulate'\n[grid]\nd = [100, 1000]\n[flags]\neta = 2\n"))
	done := func(context.Context, Cell) Outcome { return Outcome{Output: []byte("{}")} }
	if err := errors.Join(store.Begin(), store.Run(t.Context(), cells, 1, func(float64) {}, done)); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]int{
		"\ufeffVersion = 1\r\nCommand = \"Simulate\"\r\n\r\n[Grid]\r\nd = [1e2, 1_000] # sizes\r\neta = 2.0\r\n": 0,
		"command = 'simulate'\nflags.eta = 2\ngrid = { d = [100.0, 1e3, 7] }\n":                                  1,
	} {
		if pending := must(store.Pending(must(cellsOf(t, text)))); len(pending) != want {
			t.Errorf("%q leaves %v to compute, want %d cells", text, pending, want)
		}
	}
}

func TestBadFileNamesItsLine(t *testing.T) {
	const head = "command = 'limit'\n"
	var huge strings.Builder
	for _, key := range strings.Fields("d eta q0 times policy spectrum") {
		huge.WriteString("\n" + key + " = [1, 2, 3, 4, 5, 6, 7]")
	}
	for _, c := range [][2]string{
		{"# empty", "needs a line such as command"},
		{"comand = 'limit'", `line 1: unknown key "comand"`},
		{"command = 'verify'", "line 1: command must be one of"},
		{"shiny = 1\nversion = 2", "line 2: this build of margincheck reads only version = 1"},
		{head + "\n[gird]\neta = [1]", `line 3: unknown key "gird"`},
		{head + "grid = 3", "line 2: grid must be a table"},
		{head + "[grid]\neta = [.5]", "line 3:"},
		{head + "[grid]\neta = [nan]", "line 3: grid.eta must be a finite number"},
		{head + "[grid]\neta = []", "line 3: grid.eta must be"},
		{head + "[grid]\neta = [1, 1.0]", "line 3: eta lists 1 twice"},
		{head + "[grid]\nD = [1]", `line 3: unknown key "D"; keys are case-sensitive, so write d`},
		{head + "grid.k = 1\nflags.policy = 'expr:K'", `line 2: unknown key "k"; keys are case-sensitive, so write K`},
		{head + "[grid]\neta = '2:1:1'", `line 3: eta "2:1:1" must be a range`},
		{head + "[grid]\neta = [1, '0:2:1']", "line 3: eta lists 1 twice"},
		{head + "[plot]\nlogx = true", `line 3: unknown key "logx"`},
		{head + "[plot]\nlog_x = 'yes'", "line 3"},
		{head + "file = 'x.csv'", "only stream reads a data file"},
		{head + "[grid]\neta = [1]\n[flags]\neta = 2", "line 3: eta is set here, and again"},
		{head + "grid.d = 2\nflags = { runs = 1, max_events = nan }", "line 3: flags.max_events must be"},
		{head + "[grid.eta]\nlow = 1", "line 2: grid.eta must be"},
		{head + "[grid]" + huge.String(), "line 8: the grid has more than"},
	} {
		if _, err := cellsOf(t, c[0]); !errors.Is(err, model.ErrInvalid) || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.60q: got %v, want %q", c[0], err, c[1])
		}
	}
}

func TestARangeGivesACellToEachNumber(t *testing.T) {
	for grid, want := range map[string]string{
		"eta = '0.1:0.4:0.1'":                 "[eta=0.1 eta=0.2 eta=0.3 eta=0.4]",
		"d = ['1e6:2e6:1e6', 5]":              "[d=1000000 d=2000000 d=5]",
		"k = '1:2:1'\npolicy = 'expr:k'":      "[k=1 policy=expr:k k=2 policy=expr:k]",
		"times = [['1:3:1']]":                 "[times=1:3:1]",
		"spectrum = ['1:2:1', '1:0.5,2:0.5']": "[spectrum=1:2:1 spectrum=1:0.5,2:0.5]",
	} {
		if got := fmt.Sprint(must(cellsOf(t, "command = 'limit'\n[grid]\n"+grid))); got != want {
			t.Errorf("%s gives %s, want %s", grid, got, want)
		}
	}
}

func TestShardsCoverEachCellOnce(t *testing.T) {
	cells := must(cellsOf(t, "command = 'limit'\n[grid]\neta = [1, 2, 3]\nq0 = [4, 5]"))
	for count := 1; count <= 8; count++ {
		seen, total := map[string]bool{}, 0
		for index := range count {
			for _, c := range (Shard{index, count}).Of(cells) {
				seen[c.String()] = true
				total++
			}
		}
		if len(seen) != 6 || total != 6 {
			t.Errorf("%d shards hold %d cells: %v", count, total, seen)
		}
	}
}

func TestOtherBuildsAndFormatsAreRecognised(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/v1/results")); err != nil {
		t.Fatal(err)
	}
	for manifest, refusal := range map[string]string{
		`{"format":1,"sha`:         "", // Damaged, so the cells tell the build.
		`{"format":2,"content":1}`: "use a later margincheck",
	} {
		if err := os.WriteFile(filepath.Join(dir, manifestName), []byte(manifest), 0o666); err != nil {
			t.Fatal(err)
		}
		store, err := Open(dir)
		if refusal == "" && (err != nil || store.Build != Build{"0.1.0", "portable"}) ||
			refusal != "" && (err == nil || !strings.Contains(err.Error(), refusal)) {
			t.Errorf("%s: got %+v, %v", manifest, store, err)
		}
	}
}
