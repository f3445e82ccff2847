package verify_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/margincheck/margincheck/internal/catalog"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/verify"
)

func named(t *testing.T, p model.Problem, setting catalog.Setting, policy string) model.Problem {
	t.Helper()
	p, err := catalog.WithSetting(p, setting)
	if err == nil {
		p, _, err = catalog.WithPolicy(t.Context(), p, policy, 10)
	}
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func toTime(horizon float64) verify.Design {
	return verify.Design{Sim: sim.Options{Times: []float64{horizon}, Seed: 1}}
}

// With a predicted bias, with only a predicted spread, and with neither.
func TestAStudyThatSizesItselfDetectsWhatItSays(t *testing.T) {
	spectrum := adatronWith(model.Inner{K: 1})
	spectrum.Spectrum = &model.Spectrum{Groups: []model.Group{
		{Variance: 1, Share: 1, Teacher: 1}, {Variance: 0.3, Share: 1, Teacher: 1},
	}}
	budget := named(t, adatronWith(nil), catalog.Setting{Rule: "adatron"}, "expr:queries < 0.3*t + 0.01")
	for _, p := range []model.Problem{adatronWith(model.Inner{K: 0.5}), spectrum, budget} {
		design := toTime(2)
		study := mustConverge(t, p, design)
		if study.Verdict != pass || !(study.Reached() <= 0.01) {
			t.Errorf("%v: %s", p, study.Summary())
		}
		for _, sign := range []float64{1, -1} {
			design.Limit = func(ctx context.Context, p model.Problem, times []float64) (theory.Trajectory, error) {
				limit, err := theory.Limit(ctx, p, times)
				for i := range limit.Points {
					limit.Points[i].Mistakes *= 1 + sign*study.Reached()
				}
				return limit, err
			}
			if o := mustConverge(t, p, design).Order("mistakes"); o.Verdict == pass {
				t.Errorf("%v: a limit that is off by %.2g passes", p, sign*study.Reached())
			}
		}
	}
}

func TestSizingKeepsWhatIsGivenAndTheLimitOnWork(t *testing.T) {
	p := adatronWith(model.Inner{K: 1})
	sized := func(change func(*verify.Design)) verify.Design {
		design := toTime(10)
		change(&design)
		design, err := design.Sized(t.Context(), p)
		if err != nil {
			t.Fatal(err)
		}
		return design
	}
	free := sized(func(*verify.Design) {})
	if d := sized(func(d *verify.Design) { d.Dims = []int{800, 6400} }); d.Dims[1] != 6400 ||
		d.Sim.Runs >= free.Sim.Runs {
		t.Errorf("with large dimensions given: %v and %d runs", d.Dims, d.Sim.Runs)
	}
	if d := sized(func(d *verify.Design) { d.Sim.Runs = 300 }); d.Sim.Runs != 300 || d.Dims[0] <= free.Dims[0] {
		t.Errorf("with few runs given: %v and %d runs", d.Dims, d.Sim.Runs)
	}
	plans, err := sized(func(d *verify.Design) { d.MaxWork = 5e6 }).Plans(p)
	if work := plans[0].Work + plans[1].Work + plans[2].Work; err != nil || work > 5e6 || work < 4e6 {
		t.Errorf("with a limit of 5e6, the work is %g (%v)", work, err)
	}
}

func TestDimensionsOutsideTheRegimeFailNoCorrectLimit(t *testing.T) {
	with := func(change func(*model.Problem), setting catalog.Setting, policy string) model.Problem {
		p := adatronWith(nil)
		change(&p)
		return named(t, p, setting, policy)
	}
	groups := "1:1,0.5:1"
	far := &model.Mixture{Variances: []float64{1, 1}, Weights: []float64{1}, Means: [][]float64{{3e4, 0}}}
	decays := func(p *model.Problem) { p.Decay = 25 }
	for name, p := range map[string]model.Problem{
		"strong decay":   with(decays, catalog.Setting{Rule: "adatron"}, "inner:1"),
		"and a spectrum": with(decays, catalog.Setting{Rule: "adatron", Spectrum: groups}, "inner:1"),
		"and a switch":   with(decays, catalog.Setting{Rule: "adatron"}, "expr:q > 0.1"),
		"a distant mean": with(func(p *model.Problem) { p.Mixture = far },
			catalog.Setting{Rule: "perceptron"}, "inner:1"),
		"a singular rate": with(func(*model.Problem) {},
			catalog.Setting{Rule: "hinge", EtaSchedule: "expr:eta/sqrt(t + 1e-7)", Horizon: 2}, "all"),
		"a switch that only small d reach": with(func(p *model.Problem) { p.Decay = 3 },
			catalog.Setting{Rule: "logistic", LabelNoise: "probit:50"}, "expr:error > 0.4"),
	} {
		design := toTime(2)
		design.Dims, design.Sim.Runs = []int{50, 200, 800}, 200
		if study := mustConverge(t, p, design); study.Verdict == fail {
			t.Errorf("%s: %+v", name, verify.Result{Checks: study.Checks}.Worst())
		}
	}
}

// Decay leaves q nearly free of noise, so the fit sees that each d stops at another time, with another b.
func TestATimeBetweenStepsFailsNoCorrectLimit(t *testing.T) {
	p := adatronWith(nil)
	p.Eta, p.Decay = 0.01, 7.9
	p = named(t, p, catalog.Setting{Rule: "adatron", Spectrum: "1:1,0.5:1"}, "inner:1")
	design := toTime(0.1776)
	design.Dims, design.Sim.Runs = []int{50, 100, 200, 400}, 50
	if study := mustConverge(t, p, design); study.Verdict == fail {
		t.Errorf("%+v", verify.Result{Checks: study.Checks}.Worst())
	}
}

func TestAPredictedBiasSharpensButNeverCondemnsALimit(t *testing.T) {
	judged := func(a, b float64, predicted *float64) verify.Study {
		r, s := rand.New(rand.NewPCG(3, 4)), verify.Series{Name: "x",
			Limit: &verify.Prediction{Value: 1, Bias: predicted}}
		for _, d := range []float64{40, 160, 640} {
			for range 2000 {
				s.Add(int(d), 1+a+b/d+0.3*r.NormFloat64()/math.Sqrt(d))
			}
		}
		study, err := verify.Judge([]verify.Series{s}, 0, 0)
		if err != nil {
			t.Fatal(err)
		}
		return study
	}
	known, unknown, wrong := judged(0, 2, new(2.0)), judged(0, 2, nil), judged(0, 2, new(-1.0))
	if known.Verdict != pass || known.Warnings != nil || !(known.Reached() < 0.9*unknown.Reached()) {
		t.Errorf("with the bias: %s; without: %s", known.Summary(), unknown.Summary())
	}
	if wrong.Verdict != pass || !strings.Contains(strings.Join(wrong.Warnings, ""), "not the predicted one") {
		t.Errorf("with a wrong bias: %s, and the warnings %q", wrong.Summary(), wrong.Warnings)
	}
	if off := judged(1.3*known.Reached(), 2, new(2.0)); off.Verdict != fail {
		t.Errorf("a wrong limit under the right bias: %s", off.Summary())
	}
}

func TestALimitWithoutAnODEIsCheckedFarOut(t *testing.T) {
	// The limit of this gate's queries is known from runs at d = 409,600, whose bias is 17.9/d.
	const queries = 0.401321
	design := toTime(2)
	design.Dims, design.Sim.Runs = []int{100, 400}, 1000
	study := mustConverge(t, named(t, adatronWith(nil), catalog.Setting{Rule: "adatron"}, "variable-uncertainty:0.2"),
		design)
	if o := study.Order("queries"); !(o.ExtrapolatedLow < queries && queries < o.ExtrapolatedHigh) ||
		!slices.Equal(study.Dims(), []int{100, 400, 25600}) {
		t.Errorf("at d = %v: %+v", study.Dims(), o)
	}
	study = mustConverge(t, named(t, adatronWith(nil), catalog.Setting{Rule: "adatron"}, "halving:40"), design)
	if o := study.Order("cost"); study.Verdict != unresolved || !math.IsNaN(o.Extrapolated) {
		t.Errorf("a threshold that collapses only near d = 2^40 got %+v", o)
	}
}
