package schedule

import (
	"errors"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim/stream"
)

const version2Sample = "testdata/version2.json"

func TestVersion2(t *testing.T) {
	requireFile(t, version2Sample, stored)
	d, err := ReadDesign(version2Sample)
	if err != nil {
		t.Fatal(err)
	}
	learner := stream.Learner{Rule: model.Hinge{}, Eta: 2, Rate: model.Anneal{Tau: 3, Power: 0.5}, Decay: 0.25, Q0: 4}
	if d.Learner != Describe(learner) || d.Delta != 0.2 || d.Budget != 0.5 || d.Rows != 20 ||
		d.FeatureNames[1] != "site" {
		t.Errorf("got %+v", d)
	}
	// The row is standardised to (2, 8), projected to 3, and with its bias has the length √10.
	got, err := d.Scaler.Apply(stream.Data{Features: 3, X: []float64{14, 99, 3}, Positive: []bool{true}})
	if want := []float64{3 / math.Sqrt(5), 1 / math.Sqrt(5)}; err != nil || !floats.EqualApprox(got.X, want, 1e-15) {
		t.Errorf("the scaler gives %v (%v), want %v", got.X, err, want)
	}

	path := fileOf(t, "")
	if err := WriteDesign(path, *d); err != nil {
		t.Fatal(err)
	}
	again, err := ReadDesign(path)
	if diff := cmp.Diff(d, again); err != nil || diff != "" {
		t.Errorf("saved again: %v\n%s", err, diff)
	}
}

func TestADamagedDesignIsRefusedWithItsCause(t *testing.T) {
	sample, err := os.ReadFile(version2Sample)
	if err != nil {
		t.Fatal(err)
	}
	requireFile(t, fileOf(t, "\ufeff"+strings.ReplaceAll(string(sample), "\n", "\r\n")), stored)
	for _, c := range []struct{ from, to, cause string }{
		{`"version": 2`, `"version": 3`, "its version is 3"},
		{`margincheck-schedule`, `margincheck-mixture`, `"format"`},
		{`"end": 6`, `"end": 1`, "block 3"},
		{`"eta": 2, `, ``, "an eta above 0"},
		{`, "q0": 4`, ``, "missing"},
		{`[10, -1]`, `[10, null]`, "null"},
		{`"q0"`, `"norm"`, `unknown field "norm"`},
		{`[0, 2]`, `[0, 3]`, "step 1"},
		{`[2, 0.5]`, `[2]`, "step 1"},
		{`[[0.5, 0.25]]`, `[[0.5]]`, "step 2"},
		{`"name": "bias"`, `"name": "offset"`, `unknown name "offset"`},
		{`"d": 2`, `"d": 3`, "d is 3"},
		{`"site", `, ``, "names 2 features"},
		{`"unit"}`, `"unit"`, "not JSON"},
	} {
		_, _, err := Read(fileOf(t, strings.Replace(string(sample), c.from, c.to, 1)))
		if !errors.Is(err, model.ErrInvalid) || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%s in place of %s gave %v, want %q", c.to, c.from, err, c.cause)
		}
	}
}
