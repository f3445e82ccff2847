package sweep

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/margincheck/margincheck/model"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func loadText(t *testing.T, text string) (*File, error) {
	path := filepath.Join(t.TempDir(), "s.toml")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

func TestSpellingDoesNotChangeTheCells(t *testing.T) {
	keys := func(text string) (keys []string) {
		for _, c := range must(must(loadText(t, text)).Cells()) {
			keys = append(keys, c.identity.key())
		}
		return keys
	}
	want := keys("command = 'simulate'\n[grid]\nd = [100, 1000]\n[flags]\neta = 2\n")
	for _, text := range []string{
		"\ufeffVersion = 1\r\nCommand = \"Simulate\"\r\n\r\n[Grid]\r\nD = [1e2, 1_000] # sizes\r\neta = 2.0\r\n",
		"command = 'simulate'\nflags.eta = 2\ngrid = { d = [100.0, 1e3] }\n",
	} {
		if got := keys(text); !cmp.Equal(got, want) || want[0] == want[1] {
			t.Errorf("%q has the keys %v, want %v", text, got, want)
		}
	}
}

func TestBadFileNamesItsLine(t *testing.T) {
	const head = "command = 'limit'\n"
	thousand := "[" + strings.Repeat("1,", 1000) + "]"
	for text, want := range map[string]string{
		"# empty":                                    "needs a line such as command",
		"comand = 'limit'":                           `line 1: unknown key "comand"`,
		"command = 'verify'":                         "line 1: command must be one of",
		"shiny = 1\nversion = 2":                     "line 2: this build of margincheck reads only version = 1",
		head + "\n[gird]\neta = [1]":                 `line 3: unknown key "gird"`,
		head + "grid = 3":                            "line 2: grid must be a table",
		head + "[grid]\neta = [.5]":                  "line 3:",
		head + "[grid]\neta = [nan]":                 "line 3: eta must be a finite number",
		head + "[grid]\neta = []":                    "line 3: eta must be",
		head + "[grid]\neta = " + thousand:           "line 3: eta lists 1 twice",
		head + "[plot]\nlogx = true":                 `line 3: unknown key "logx"`,
		head + "file = 'x.csv'":                      "only stream reads a data file",
		head + "[grid]\neta = [1]\n[flags]\neta = 2": "line 3: eta is set here, and again",
		head + "# eta = 1\n[grid]\nbeta = 1 # eta = 2\n\n'Eta' = []":                                   "line 6: eta must be",
		head + "grid.d = 2\nflags = { runs = 1, max_events = nan }":                                    "line 3: max_events must be",
		head + "[grid.eta]\nlow = 1":                                                                   "line 2: eta must be",
		head + "[grid]" + strings.ReplaceAll("\na=X\nb=X\nc=X\nd=X\ne=X\nf=X", "X", "[1,2,3,4,5,6,7]"): "line 8: the grid has more than",
	} {
		if _, err := loadText(t, text); !errors.Is(err, model.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", text, err, want)
		}
	}
}

func TestShardsCoverEachCellOnce(t *testing.T) {
	cells := must(must(loadText(t, "command = 'limit'\n[grid]\neta = [1, 2, 3]\nq0 = [4, 5]")).Cells())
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
