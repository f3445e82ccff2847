package view

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/sweep"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// The files in testdata/v1 are what users have stored. Never rewrite them.
func TestSweepFormat1StillOpens(t *testing.T) {
	const dir = "../sweep/testdata/v1/"
	f, store := must(sweep.Load(dir+"sweep.toml")), must(sweep.Open(dir+"results"))
	r := Sweep(f, store.Build, must(store.Merge(must(f.Cells()))))
	var got strings.Builder
	if err := r.Write(&got, "csv"); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(must(os.ReadFile(dir+"merged.csv"))), got.String()); diff != "" {
		t.Error(diff)
	}
	if curves := must(r.Figure()).Panels[0].Series; len(curves) != 2 || !cmp.Equal(curves[0].X, []float64{1, 20}) && !cmp.Equal(curves[1].X, []float64{1, 20}) {
		t.Errorf("the plot has the curves %+v", curves)
	}
}
