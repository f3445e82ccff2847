package schedule

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/margincheck/margincheck/model"
)

const header = "version,start,end,low,high,probability\n"

var stored = model.Schedule{Blocks: []model.Block{
	{End: 0.5, Hi: math.Inf(1), P: 1}, {End: 2.25, Lo: 0.125, Hi: 1.5, P: 1}, {End: 6, Hi: 0.75, P: 0.5},
	{End: 10, P: 1},
}}

func requireFile(t *testing.T, path string, want model.Schedule) {
	t.Helper()
	got, _, err := Read(path)
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func fileOf(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "schedule.csv")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestVersion1(t *testing.T) { requireFile(t, "testdata/version1.csv", stored) }

func TestWriteKeepsEveryDigit(t *testing.T) {
	s := model.Schedule{Blocks: []model.Block{{End: 1e-7 / 3, Lo: math.Pi, Hi: 1e30 / 7, P: 0.1},
		{End: 1.0 / 3, Hi: math.Inf(1)}}}
	path := fileOf(t, "")
	if err := Write(path, s); err != nil {
		t.Fatal(err)
	}
	requireFile(t, path, s)
}

func TestSpreadsheetCopyReadsTheSame(t *testing.T) {
	requireFile(t, fileOf(t, "\ufeffStart;End;Low;High;Probability;Version;note\r\n"+
		"0;0,5;0;\"Inf\";1;1;warm up\r\n"+
		"0,5;2,25;1,25E-01;1,5;1;1;\r\n2,25;6;0;0,75;0,5;1;\r\n"+
		"6;10;0;0;1;1;\r\n;;;;;;\r\n"), stored)
}

func TestMalformedFilesNameTheLine(t *testing.T) {
	var long strings.Builder
	for k := range maxBlocks + 1 {
		fmt.Fprintf(&long, "1,%d,%d,0,1,1\n", k, k+1)
	}
	const first = header + "1,0,1,0,1,1\n"
	for _, c := range []struct{ text, line, cause string }{
		{"version,until,width\n2,1,1\n", "line 2", "version 1, not 2"},
		{first + "2,1,2,0,1,1\n", "line 3", "version 1, not 2"},
		{"1,0,1,0,1,1\n", "line 1", `named "version"`},
		{"version,start,end,low,probability\n1,0,1,0,1\n", "line 1", `named "high"`},
		{header + "1,1,2,0,1,1\n", "line 2", "must start at 0"},
		{first + "1,2,3,0,1,1\n", "line 3", "the one before it ends at 1"},
		{first + "1,1,1,0,1,1\n", "line 3", "not after its start"},
		{first + "1,1,2,-1,1,1\n", "line 3", "at least 0"},
		{first + "1,1,2,2,1,1\n", "line 3", "below the low edge"},
		{first + "1,1,2,0,1,50\n", "line 3", "from 0 to 1"},
		{first + "1,1,2,0,wide,1\n", "line 3", "not a number"},
		{first + "1,1,2,NaN,1,1\n", "line 3", "missing"},
		{first + "1,1,2,0,1,1\n1,2,3,0,0.", "line 4", ""},
		{header + long.String(), "line 10002", "at most 10000 blocks"},
	} {
		_, _, err := Read(fileOf(t, c.text))
		if !errors.Is(err, model.ErrInvalid) || !strings.Contains(err.Error(), c.line) ||
			!strings.Contains(err.Error(), c.cause) {
			t.Errorf("%.80q gave %v, want %s and %q", c.text, err, c.line, c.cause)
		}
	}
}
