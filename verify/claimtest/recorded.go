package claimtest

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/margincheck/margincheck/internal/files"
)

// Recorded pins a result to a golden file of JSON. Numbers must agree to a
// relative 1e-8 or an absolute 1e-12, which other CPUs meet; all else exactly.
//
// To write the file, declare this flag in the test's package and run go test -update:
//
//	var _ = flag.Bool("update", false, "rewrite the golden files")
func Recorded(t testing.TB, path string, got any) {
	t.Helper()
	now, err := json.MarshalIndent(got, "", " ")
	if err != nil {
		t.Fatal(err)
	}
	if update := flag.Lookup("update"); update != nil && update.Value.String() == "true" {
		if err = os.MkdirAll(filepath.Dir(path), 0o777); err == nil {
			err = files.Write(path, append(now, '\n'))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	recorded, err := os.ReadFile(path)
	if err != nil {
		t.Fatalf("%v; go test -update writes it", err)
	}
	var trees [2]any
	for i, data := range [][]byte{recorded, now} {
		if err := json.Unmarshal(data, &trees[i]); err != nil {
			t.Fatalf("%s: %v", path, err)
		}
	}
	if diff := cmp.Diff(trees[0], trees[1], cmpopts.EquateApprox(1e-8, 1e-12)); diff != "" {
		t.Errorf("%s (-recorded +now); if the change is meant, run go test -update:\n%s", path, diff)
	}
}
