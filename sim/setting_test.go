package sim_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
)

// eachPath runs a test on each engine and kernel, with a few runs and with many.
func eachPath(t *testing.T, test func(t *testing.T, o sim.Options)) {
	for _, engine := range []sim.Engine{sim.Vector, sim.Reduced, sim.Event} {
		for _, name := range sim.Kernels() {
			t.Run(string(engine)+"/"+name, func(t *testing.T) {
				for _, runs := range []int{1, 70} {
					test(t, sim.Options{D: 8, Runs: runs, Times: []float64{2}, Engine: engine, Kernel: name})
				}
			})
		}
	}
}

type rateFunc func(t float64) float64

func (f rateFunc) Factor(t float64) float64 { return f(t) }

type gainFunc func(h float64) float64

func (f gainFunc) Gain(h float64) float64 { return f(h) }
func (gainFunc) Loss(float64) float64     { return math.NaN() }

type ruleFunc func(s model.State) model.Rule

func (ruleFunc) Gain(float64) float64          { return math.NaN() }
func (ruleFunc) Loss(float64) float64          { return math.NaN() }
func (f ruleFunc) At(s model.State) model.Rule { return f(s) }

func only(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// Step i, counted from 0, sees t = i/d and the queries before it. Each problem
// here acts at step 3 alone, so the state must change from t = 3/8 to 4/8.
func TestAStepSeesItsOwnTime(t *testing.T) {
	const at = 3.0 / 8
	now := func(t float64) float64 { return only(t == at) }
	problems := map[string]model.Problem{
		"function": {Policy: model.PolicyFunc(func(s model.State, _ float64) float64 { return now(s.T) })},
		"schedule": {
			Policy: model.Schedule{Blocks: []model.Block{{End: at}, {End: 0.5, Hi: math.Inf(1), P: 1}, {End: 1}}},
		},
		"rate": {Policy: model.All{}, Rate: rateFunc(now)},
		"rule": {Policy: model.All{}, Rule: ruleFunc(func(s model.State) model.Rule {
			return gainFunc(func(float64) float64 { return now(s.T) * now(s.Queries) })
		})},
	}
	eachPath(t, func(t *testing.T, o sim.Options) {
		o.Times = []float64{0.125, at, 0.5, 2}
		for name, p := range problems {
			p.Eta, p.Q0, p.M0 = 1, 1, 0.9
			if p.Rule == nil {
				p.Rule = model.Hebb{}
			}
			for _, run := range runsOf(t, p, o) {
				if run[0].Norm2 != run[1].Norm2 || run[1].Norm2 == run[2].Norm2 || run[2].Norm2 != run[3].Norm2 {
					t.Fatalf("%s: %+v", name, run)
				}
			}
		}
	})
}

func TestDecayActsAtEveryStep(t *testing.T) {
	p := model.Problem{Rule: model.Adatron{}, Policy: model.None{}, Eta: 1, Q0: 2, M0: 1, Decay: 0.5}
	want := math.Pow(1-0.5/8, 16)
	eachPath(t, func(t *testing.T, o sim.Options) {
		for _, run := range runsOf(t, p, o) {
			if end := run[0]; !(math.Abs(end.Overlap-want) < 1e-13 && math.Abs(end.Norm2-2*want*want) < 1e-13) {
				t.Fatalf("%+v, want m = %g", end, want)
			}
		}
	})
}

// Here q = 4^(−steps), which passes 1e-100 at step 167.
func TestARunEndsWhenItsNormLeavesTheRange(t *testing.T) {
	p := model.Problem{Rule: model.Adatron{}, Policy: model.None{}, Eta: 1, Q0: 1, Decay: 4}
	eachPath(t, func(t *testing.T, o sim.Options) {
		o.Times = []float64{166.0 / 8}
		runsOf(t, p, o)
		o.Times = []float64{167.0 / 8}
		if _, err := sim.Ensemble(t.Context(), p, o); !errors.Is(err, model.ErrDiverged) ||
			!strings.Contains(err.Error(), "from 1e-100 to 1e+100") {
			t.Errorf("got %v", err)
		}
	})
}

func TestAStepMayTakeLongerThanAStride(t *testing.T) {
	const d = 1<<20 + 1
	plain, mixed := adatronWith(model.All{}), adatronWith(model.All{})
	mixed.Mixture = &model.Mixture{Variances: []float64{1}, Weights: []float64{1}, Means: [][]float64{{1}}}
	for _, p := range []model.Problem{plain, mixed} {
		end := runsOf(t, p, sim.Options{D: d, Runs: 1, Times: []float64{2.0 / d}, Engine: sim.Vector})[0][0]
		if end.Queries != 2.0/d {
			t.Errorf("%v: %+v", p.Features(), end)
		}
	}
}

func TestEverySpectrumStartsAtM0AndQ0(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := model.Problem{
			Rule: model.Hebb{}, Policy: model.All{}, Eta: 1e-20, Q0: 2, M0: -0.7, Spectrum: new(model.Spectrum),
		}
		for j := range rapid.IntRange(1, 5).Draw(t, "groups") {
			g := model.Group{
				Variance: rapid.Float64Range(0.01, 100).Draw(t, "v"), Share: rapid.Float64Range(1, 3).Draw(t, "f"),
			}
			g.Teacher = float64((j + 1) % 3)
			p.Spectrum.Groups = append(p.Spectrum.Groups, g)
		}
		for _, engine := range []sim.Engine{sim.Vector, sim.Reduced} {
			o := sim.Options{D: rapid.IntRange(26, 1200).Draw(t, "d"), Runs: 1, Times: []float64{0.04}, Engine: engine}
			if end := runsOf(t, p, o)[0][0]; !(math.Abs(end.Overlap-p.M0) < 1e-12 && math.Abs(end.Norm2-p.Q0) < 1e-12) {
				t.Fatalf("%s: %+v", engine, end)
			}
		}
	})
}

func TestBadSettingsNameTheirCause(t *testing.T) {
	constant := func(gain float64) model.Rule { return gainFunc(func(float64) float64 { return gain }) }
	uneven := &model.Spectrum{
		Groups: []model.Group{{Variance: 1, Share: 0.9, Teacher: 1}, {Variance: 2, Share: 0.1, Teacher: 1}},
	}
	eachPath(t, func(t *testing.T, o sim.Options) {
		for want, spoil := range map[string]func(*model.Problem){
			"run 1 at d = 8: the rule's gain is NaN at t = 0 and h = ": func(p *model.Problem) {
				p.Rule = constant(math.NaN())
			},
			"the rule's gain is -Inf": func(p *model.Problem) {
				p.Rule = constant(math.Inf(-1))
			},
			"1.5": func(p *model.Problem) {
				p.Policy = model.PolicyFunc(func(model.State, float64) float64 { return 1.5 })
			},
			"the rule's gain is +Inf": func(p *model.Problem) {
				p.Rule = constant(math.Inf(1))
			},
			"the rate is -0.125 at t = 1.125": func(p *model.Problem) {
				p.Rate = rateFunc(func(t float64) float64 { return 1 - t })
			},
			"decay 8: must be below d = 8": func(p *model.Problem) { p.Decay = 8 },
			"2 of 2 would get 1; use fewer groups, or a d of at least 20": func(p *model.Problem) {
				p.Spectrum = uneven
			},
		} {
			p := adatronWith(model.All{})
			spoil(&p)
			if _, err := sim.Ensemble(t.Context(), p, o); !errors.Is(err, model.ErrInvalid) ||
				!strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	})
}

// Without queries, each sample is a mistake with the chance ρ + (1 − 2ρ) θ/π.
func TestEventSkipsUnderFlipsButNotUnderProbitOrDecay(t *testing.T) {
	p := model.Problem{
		Rule: model.Adatron{}, Policy: model.None{}, Eta: 1, Q0: 1, M0: 1 - 0x1p-52, Noise: model.Noise{Flip: 0.1},
	}
	s, err := sim.Ensemble(t.Context(), p, sim.Options{D: 1000, Runs: 400, Times: []float64{1e3, 1e8}})
	if err != nil || s.Plan.Engine != sim.Event {
		t.Fatal(s.Plan, err)
	}
	chance := 0.1 + 0.8*s.Mean[1].Error
	sd := math.Sqrt(chance * (1 - chance) * 1e8 / 1000)
	if !(math.Abs(s.Mean[1].Mistakes-chance*1e8) < 5*sd/20 && math.Abs(s.SD[1].Mistakes/sd-1) < 5/math.Sqrt(800)) {
		t.Errorf("mistakes: %g ± %g, want %g ± %g", s.Mean[1].Mistakes, s.SD[1].Mistakes, chance*1e8, sd)
	}
	probit, decaying := p, p
	probit.Noise.Sigma, decaying.Decay = 0.1, 1e-3
	for _, p := range []model.Problem{probit, decaying} {
		if plan, err := sim.NewPlan(p, sim.Options{D: 1000, Runs: 1, Times: []float64{1e4}}); err != nil ||
			plan.Engine != sim.Reduced {
			t.Errorf("%v: %+v, %v", p.Features(), plan, err)
		}
	}
}
