package verify_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/margincheck/margincheck/internal/catalog"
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
	for i, o := range study.Orders {
		if exact := i >= int(model.Queries); o.Exact != exact || math.IsNaN(o.Slope) != exact {
			t.Errorf("%+v", o)
		}
	}
}

func TestWeakStudiesAreUnresolved(t *testing.T) {
	for note, design := range map[string]verify.Design{
		"too few runs":           smallDesign(1, 100, 400),
		"at least 20":            smallDesign(5, 100, 400),
		"runs would settle it":   smallDesign(25, 100, 200),
		"dimensions of at least": smallDesign(2000, 2, 3, 8),
	} {
		study := mustConverge(t, adatronWith(model.Inner{K: 1}), design)
		got := study.Order("mistakes").Note
		if study.Verdict != verify.Unresolved || !strings.Contains(got, note) {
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
	design.Simulate = func(ctx context.Context, p model.Problem, o sim.Options, use receiver) error {
		o.Runs--
		return sim.Each(ctx, p, o, use)
	}
	if _, err := verify.Converge(t.Context(), adatronWith(model.All{}), design); err == nil {
		t.Error("a study with a lost run gave no error")
	}
}

func TestSparsePoliciesAreUnresolved(t *testing.T) {
	design := verify.Design{Dims: []int{100, 400, 1600}, Sim: sim.Options{Runs: 100, Times: []float64{1}}}
	for design.Sim.Seed = range uint64(20) {
		study := mustConverge(t, adatronWith(model.Random{P: 0.001}), design)
		note := study.Order("q").Note
		if study.Verdict != verify.Unresolved || !strings.Contains(note, "too few updates") {
			t.Errorf("seed %d: verdict %s with the note %q", design.Sim.Seed, study.Verdict, note)
		}
	}
}

// The limit never leaves Q = 0, but that point is unstable, and a run's first label pushes it off.
func TestAnUnstableStartIsNoWrongLimit(t *testing.T) {
	p, _, err := catalog.WithPolicy(t.Context(), adatronWith(nil), "expr:t == 0 or abs(margin) < queries/t", 3)
	if err != nil {
		t.Fatal(err)
	}
	study := mustConverge(t, p, smallDesign(1000, 50, 200, 800))
	note := study.Order("queries").Note
	if study.Verdict != verify.Unresolved || !strings.Contains(note, "the bias falls, but as d^(-0.2") {
		t.Errorf("verdict %s with the note %q", study.Verdict, note)
	}
}

func TestEachDimensionHasTheLimitOfItsOwnGroups(t *testing.T) {
	p := adatronWith(model.All{})
	p.Spectrum = &model.Spectrum{Groups: []model.Group{
		{Variance: 2, Share: 1, Teacher: 1}, {Variance: 1, Share: 2, Teacher: 1},
	}}
	design, solved := smallDesign(2, 40, 60, 80), 0
	design.Fluctuations = unpredicted
	design.Limit = func(_ context.Context, p model.Problem, times []float64) (theory.Trajectory, error) {
		solved++
		points := slices.Repeat([]model.Point{{Overlap: p.Spectrum.Normalised()[0].Share, Norm2: 1}}, len(times))
		return theory.Trajectory{Points: points, Errors: make([]model.Point, len(times))}, nil
	}
	study := mustConverge(t, p, design)
	for k, want := range []float64{13. / 40, 20. / 60, 27. / 80} {
		requireNear(t, "the share that the limit saw", study.Rows[k].Limit, want)
	}
	requireNear(t, "the share at d = ∞", study.Orders[0].Limit, 1./3)
	if solved != 3 {
		t.Errorf("the limit was solved %d times, want 3", solved)
	}
}

func TestBadDesignsAreRefused(t *testing.T) {
	short := func(points, errors int) func(*verify.Design) {
		return func(d *verify.Design) {
			d.Limit = func(context.Context, model.Problem, []float64) (theory.Trajectory, error) {
				return theory.Trajectory{Points: make([]model.Point, points), Errors: make([]model.Point, errors)}, nil
			}
		}
	}
	for _, c := range []struct {
		change func(*verify.Design)
		want   string // empty for a design that is legal
	}{
		{func(d *verify.Design) { d.Dims = []int{2, 3} }, ""},
		{func(d *verify.Design) { d.Dims = []int{40} }, "at least two"},
		{func(d *verify.Design) { d.Dims = []int{40, 80, 40} }, "all different"},
		{func(d *verify.Design) { d.Dims = []int{40, 1} }, "dims 1: each must be at least 2"},
		{func(d *verify.Design) { d.Dims, d.Sim.Times = []int{40, 4}, []float64{0, 0.1} },
			"dims 4: a run to t = 0.1 takes no step"},
		{func(d *verify.Design) { d.Sim.Times = []float64{0, 0.025} }, ""},
		{func(d *verify.Design) { d.Resolution = 1 }, "resolution"},
		{func(d *verify.Design) { d.Resolution = -0.1 }, "resolution"},
		{func(d *verify.Design) { d.Alpha = 1 }, "alpha"},
		{func(d *verify.Design) { d.Alpha = -0.1 }, "alpha"},
		{short(0, 1), "one point and one error"},
		{short(1, 0), "one point and one error"},
		{func(d *verify.Design) {
			d.Fluctuations = func(context.Context, model.Problem, []float64) ([]theory.Covariance, error) {
				return nil, nil
			}
		}, "Fluctuations must return one value"},
	} {
		design := verify.Design{Dims: []int{40, 80}, Sim: sim.Options{Runs: 2, Times: []float64{1}}}
		c.change(&design)
		_, err := verify.Converge(t.Context(), adatronWith(model.None{}), design)
		refused := errors.Is(err, model.ErrInvalid) && strings.Contains(err.Error(), c.want)
		if c.want == "" && err != nil || c.want != "" && !refused {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestSmallDimensionsGetAWarning(t *testing.T) {
	for least, want := range map[int]string{31: "dimensions below 32 are shown but not judged", 32: ""} {
		got := strings.Join(newWorld(q, regular(0, 0, 0, 1), least, 100, 400).study(t).Warnings, "")
		if !strings.HasPrefix(got, want) || want == "" && got != "" {
			t.Errorf("from d = %d: got the warning %q", least, got)
		}
	}
}

func TestProgressFollowsTheWork(t *testing.T) {
	var seen []float64
	design := smallDesign(1, 40, 160)
	design.Sim.Progress = func(fraction float64) { seen = append(seen, fraction) }
	design.Simulate = func(_ context.Context, _ model.Problem, o sim.Options, use receiver) error {
		o.Progress(0.5)
		o.Progress(1.01)
		return use(0, []model.Point{{Norm2: 1}})
	}
	plans := mustConverge(t, adatronWith(model.None{}), design).Plans
	first := plans[0].Work / (plans[0].Work + plans[1].Work)
	want := []float64{first / 2, 1.01 * first, (1 + first) / 2, 1}
	if diff := cmp.Diff(want, seen, cmpopts.EquateApprox(1e-12, 0)); diff != "" {
		t.Error(diff)
	}
}

func TestAStudySurvivesJSON(t *testing.T) {
	want := newWorld(q, falling(-0.27)).with(func(w *world) { w.design.Fluctuations = unpredicted }).study(t)
	data, err := json.Marshal(want)
	if err != nil || !bytes.Contains(data, []byte(`"PredictedSD":null`)) ||
		!bytes.Contains(data, []byte(`"Tolerance":"+Inf"`)) {
		t.Fatalf("got %s, %v", data, err)
	}
	var got verify.Study
	if err := json.Unmarshal(data, &got); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateNaNs(), cmpopts.IgnoreFields(verify.Check{}, "Study")); diff != "" {
		t.Error(diff)
	}
}

func TestAStoredOrderThatNumbersItsQuantityOpens(t *testing.T) {
	var o verify.Order
	err := json.Unmarshal([]byte(`{"T": 2, "Quantity": 2, "Slope": null, "Limit": 0.4, "Verdict": "pass"}`), &o)
	if err != nil || o.Name != "error" || o.Limit != 0.4 || !math.IsNaN(o.Slope) {
		t.Errorf("got %+v and the error %v", o, err)
	}
}
