package verify_test

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/verify"
)

func adatronWith(policy model.Policy) model.Problem {
	return model.Problem{Rule: model.Adatron{}, Policy: policy, Eta: 1, Delta: 0.1, Q0: 1}
}

func smallDesign(runs int, dims ...int) verify.Design {
	return verify.Design{Dims: dims, Sim: sim.Options{Runs: runs, Times: []float64{1.2345}, Seed: 1}}
}

func mustConverge(t *testing.T, p model.Problem, design verify.Design) verify.Study {
	t.Helper()
	study, err := verify.Converge(t.Context(), p, design)
	if err != nil {
		t.Fatal(err)
	}
	return study
}

func TestExactQuantitiesPassWhenTheStepsAreNotWhole(t *testing.T) {
	study := mustConverge(t, adatronWith(model.All{}), smallDesign(500, 100, 300, 1000))
	if study.Verdict != verify.Pass {
		t.Errorf("verdict %s: %+v", study.Verdict, study.Orders)
	}
	for _, o := range study.Orders {
		if exact := o.Quantity >= model.Queries; o.Exact != exact || math.IsNaN(o.Slope) != exact {
			t.Errorf("%+v", o)
		}
	}
}

func TestWeakStudiesAreUnresolved(t *testing.T) {
	for note, design := range map[string]verify.Design{
		"too few runs":           smallDesign(1, 100, 400),
		"20 are the least":       smallDesign(5, 100, 400),
		"runs would settle it":   smallDesign(25, 100, 200),
		"dimensions of at least": smallDesign(2000, 2, 3, 8),
	} {
		study := mustConverge(t, adatronWith(model.Inner{K: 1}), design)
		if got := study.Orders[model.Mistakes].Note; study.Verdict != verify.Unresolved || !strings.Contains(got, note) {
			t.Errorf("verdict %s with the note %q; want unresolved with %q", study.Verdict, got, note)
		}
	}
}

// However few the runs, a limit that is wrong by the resolution must not pass.
func TestWrongLimitNeverPasses(t *testing.T) {
	for _, runs := range []int{20, 50, 200, 1000} {
		design := smallDesign(runs, 50, 200, 800)
		design.Limit = func(ctx context.Context, p model.Problem, times []float64) (theory.Trajectory, error) {
			limit, err := theory.Limit(ctx, p, times)
			for i := range limit.Points {
				limit.Points[i].Mistakes *= 1 + verify.DefaultResolution
			}
			return limit, err
		}
		got := mustConverge(t, adatronWith(model.Inner{K: 1}), design).Orders[model.Mistakes].Verdict
		if got == verify.Pass || runs == 1000 && got != verify.Fail {
			t.Errorf("%d runs: verdict %s", runs, got)
		}
	}
}

func TestAnotherDimensionChangesNoOtherRow(t *testing.T) {
	p := adatronWith(model.Exp{G: 1})
	two, three := mustConverge(t, p, smallDesign(30, 40, 160)), mustConverge(t, p, smallDesign(30, 160, 90, 40))
	if a, b := two.Rows[1], three.Rows[2]; a.D != b.D || a.Mean != b.Mean || a.SD != b.SD {
		t.Error(cmp.Diff(a, b))
	}
}

func TestLostRunsAreAnError(t *testing.T) {
	design := smallDesign(30, 40, 160)
	design.Simulate = func(ctx context.Context, p model.Problem, o sim.Options, use func(int, []model.Point) error) error {
		o.Runs--
		return sim.Each(ctx, p, o, use)
	}
	if _, err := verify.Converge(t.Context(), adatronWith(model.All{}), design); err == nil {
		t.Error("a study with a lost run gave no error")
	}
}

func TestClaimThatComparesNothingFails(t *testing.T) {
	passing := []verify.Check{{Verdict: verify.Pass}}
	claim := func(id string, checks []verify.Check, err error) verify.Claim {
		return verify.Claim{ID: id, Test: func(context.Context, verify.Env) ([]verify.Check, error) { return checks, err }}
	}
	results, err := verify.Run(t.Context(), []verify.Claim{
		claim("pass", passing, nil),
		claim("unresolved", append(passing[:1:1], verify.Check{Verdict: verify.Unresolved}), nil),
		claim("fail", nil, nil),
		claim("fail", []verify.Check{{}}, nil),
		claim("fail", passing, errors.New("broken")),
		{ID: "fail"}, // Its nil test panics.
	}, verify.Env{}, nil)
	if err != nil || len(results) != 6 {
		t.Fatalf("%d results, error %v", len(results), err)
	}
	for i, r := range results {
		if string(r.Verdict) != r.Claim.ID {
			t.Errorf("claim %d: verdict %s, want %s", i, r.Verdict, r.Claim.ID)
		}
	}
}
