package theory_test

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/internal/proptest"
	"github.com/margincheck/margincheck/internal/reference"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
)

func problemOf(t testing.TB, s reference.Setting) model.Problem {
	t.Helper()
	s.Rule, s.Eta, s.Q0, s.Delta = cmp.Or(s.Rule, "adatron"), cmp.Or(s.Eta, 1), cmp.Or(s.Q0, 1), cmp.Or(s.Delta, 0.1)
	p, err := s.Problem(t.Context(), 10)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func spreadAt(t rapid.TB, p model.Problem, horizon float64) theory.Covariance {
	t.Helper()
	spreads, err := theory.Fluctuations(context.Background(), p, []float64{horizon})
	if err != nil {
		t.Fatalf("%+v: %v", p, err)
	}
	return spreads[0]
}

// forSettings is forProblems with a drawn choice of the features.
func forSettings(t *testing.T, property func(t *rapid.T, p model.Problem, horizon float64)) {
	forProblems(t, func(t *rapid.T, p model.Problem, horizon float64) {
		maybe := func(name string, lo, hi float64) float64 {
			if rapid.Bool().Draw(t, "has "+name) {
				return proptest.LogUniform(lo, hi).Draw(t, name)
			}
			return 0
		}
		p.Noise = model.Noise{Flip: maybe("flip", 1e-3, 0.45), Sigma: maybe("sigma", 1e-2, 5)}
		p.Decay = maybe("decay", 1e-2, 1)
		if tau := maybe("tau", 0.1, 10); tau > 0 {
			p.Rate = model.Anneal{Tau: tau, Power: 1}
		}
		if v := maybe("variance", 0.02, 2); v > 0 {
			p.Spectrum = &model.Spectrum{
				Groups: []model.Group{
					{Variance: 1, Share: 1, Teacher: 1}, {Variance: v, Share: 2, Teacher: maybe("teacher", 0.1, 10)},
				},
			}
		}
		property(t, p, min(horizon, 0.3))
	})
}

func TestRegretIsTheCostOverTheBayesRate(t *testing.T) {
	forSettings(t, func(t *rapid.T, p model.Problem, horizon float64) {
		limit, err := theory.Limit(context.Background(), p, []float64{horizon})
		if err != nil {
			t.Fatal(err)
		}
		want := limit.Points[0].Cost - horizon*theory.BayesRate(p.Delta, p.Noise)
		if !(math.Abs(limit.Regret[0]-want) <= 1e-9*horizon) {
			t.Fatalf("the regret is %.12g, want %.12g", limit.Regret[0], want)
		}
	})
}

// At Δ ≥ ½ the teacher buys no label. A student at the angle θ errs with the chance
// ρ + (1 − 2ρ) ψ/π, where cos ψ = cos θ/√(1 + σ²).
func TestRegretOfAStudentThatNeverLearns(t *testing.T) {
	for _, sigma := range []float64{1e-3, 0.5, 4} {
		for _, theta := range []float64{0.05 * min(sigma, 1), 1, 3.1} {
			p := model.Problem{
				Rule: model.Hebb{}, Policy: model.None{}, Eta: 1, Delta: 0.7, Q0: 1, M0: math.Cos(theta),
				Noise: model.Noise{Flip: 0.1, Sigma: sigma},
			}
			limit, err := theory.Limit(t.Context(), p, []float64{1})
			if err != nil {
				t.Fatal(err)
			}
			want := 0.8 * (math.Atan2(math.Hypot(p.Start().Perp, sigma), p.M0) - math.Atan(sigma)) / math.Pi
			got, rate := limit.Regret[0], theory.BayesRate(p.Delta, p.Noise)
			if !(math.Abs(got/want-1) < 1e-9 && math.Abs(rate+want-limit.Points[0].Cost) < 1e-10) {
				t.Errorf("σ = %g, θ = %g: the regret is %.12g over the rate %.12g, want %.12g", sigma,
					theta, got, rate, want)
			}
		}
	}
	price, noise := theory.BayesRate(-1, model.Noise{}), theory.BayesRate(0.1, model.Noise{Flip: 0.5})
	if !math.IsNaN(price) || !math.IsNaN(noise) {
		t.Errorf("a bad price gives the rate %g, and bad noise %g", price, noise)
	}
}

func TestCovarianceIsPositiveAndHoldsTheCost(t *testing.T) {
	forSettings(t, func(t *rapid.T, p model.Problem, horizon float64) {
		c, free := spreadAt(t, p, horizon/4), []model.Quantity{model.Norm2, model.Error, model.Queries, model.Mistakes}
		if math.IsNaN(c.Of(model.Cost, model.Cost)) {
			t.Skip("a band closes")
		}
		correlations := mat.NewSymDense(len(free), nil)
		for i, a := range free {
			for j, b := range free {
				correlations.SetSym(i, j, c.Of(a, b)/math.Sqrt((c.Of(a, a)+1e-8)*(c.Of(b, b)+1e-8)))
			}
		}
		var eigen mat.EigenSym
		if !eigen.Factorize(correlations, false) || !(eigen.Values(nil)[0] >= -1e-5) {
			t.Fatalf("the correlations are not positive semidefinite: %v", mat.Formatted(correlations))
		}
		want := c.Of(model.Mistakes, model.Mistakes) + 2*p.Delta*c.Of(model.Mistakes, model.Queries) +
			p.Delta*p.Delta*c.Of(model.Queries, model.Queries)
		if got := c.Of(model.Cost, model.Cost); !(math.Abs(got-want) <= 1e-12) {
			t.Fatalf("d·Var cost = %g, want %g", got, want)
		}
	})
}

// Inputs of variance v in every group are isotropic ones with the rate vη.
func TestFlatSpectrumScalesTheRate(t *testing.T) {
	forSettings(t, func(t *rapid.T, p model.Problem, horizon float64) {
		v := proptest.LogUniform(1e-6, 1e6).Draw(t, "scale")
		p.Spectrum = nil
		want := limitAt(t, p, horizon)
		p.Eta = p.Eta / v
		p.Spectrum = &model.Spectrum{
			Groups: []model.Group{{Variance: v, Share: 1, Teacher: 3}, {Variance: v, Share: 2}},
		}
		requireClose(t, limitAt(t, p, horizon), want, model.Quantities()...)
	})
}

func TestTwinsAreEqual(t *testing.T) {
	t.Parallel()
	type setting = reference.Setting
	for _, twins := range [][2]setting{
		{{Eta: 2}, {Eta: 2, Spectrum: "1:1"}},
		{
			{Rule: "logistic", Noise: "flip:0.05,probit:0.3", Decay: 0.1},
			{Rule: "logistic", Noise: "flip:0.05,probit:0.3", Decay: 0.1, Spectrum: "1:1"},
		},
		{{Spectrum: "4:1,0.25:3"}, {Spectrum: "4:1,0.25:1,0.25:2"}},
		{{Rule: "hinge", Spectrum: "4:1,0.25:3"}, {Rule: "expr:h < 1", Spectrum: "4:1,0.25:3"}},
		{{Rule: "adatron", Noise: "flip:0.05"}, {Rule: "expr:max(-h, 0)", Noise: "flip:0.05"}},
	} {
		twins[0].Policy, twins[1].Policy = "myopic-cost", "myopic-cost"
		a, b := problemOf(t, twins[0]), problemOf(t, twins[1])
		requireClose(t, limitAt(t, b, 5), limitAt(t, a, 5), model.Quantities()...)
		got, want := spreadAt(t, b, 2), spreadAt(t, a, 2)
		for _, q := range model.Quantities() {
			if !(math.Abs(got.SD(q, 1)-want.SD(q, 1)) <= 1e-6*want.SD(q, 1)) {
				t.Errorf("%+v: the spread of %s is %.10g, want %.10g", twins[1], q, got.SD(q, 1), want.SD(q, 1))
			}
		}
	}
}

// Under all, Hebb's rule has r = m0 + ηcvt and P = P(0) + η²vt in each group, with c = √(2/π).
func TestSpectrumMatchesAnExactSolutionAtEveryScale(t *testing.T) {
	t.Parallel()
	p := problemOf(t, reference.Setting{Rule: "hebb", Policy: "all", M0: -0.5, Spectrum: "1e3:0.001:5,1:1,1e-3:3:0"})
	for _, horizon := range []float64{0.01, 1e12} {
		power, m, q := meanVariance(p.Spectrum.Normalised()), 0.0, 0.0
		for _, g := range p.Spectrum.Normalised() {
			r := p.M0 + math.Sqrt(2/math.Pi)*g.Variance*horizon
			m += g.Share * g.Variance * g.Teacher * r
			q += g.Share * g.Variance * (g.Teacher*r*r + (p.Q0-p.M0*p.M0)/power + g.Variance*horizon)
		}
		requireClose(t, limitAt(t, p, horizon), model.Point{Overlap: m, Norm2: q}, model.Overlap, model.Norm2)
	}
}

// An explicit method would need 1e8 steps, and so would one with a wrong Jacobian.
func TestStiffSpectrumTakesLittleWork(t *testing.T) {
	t.Parallel()
	p := problemOf(t, reference.Setting{Rule: "perceptron", Policy: "all", Noise: "flip:0.1", Spectrum: "power:2,16"})
	limit, err := theory.Options{MaxWork: 1e7}.Limit(t.Context(), p, []float64{1e6, 1e9})
	if err != nil {
		t.Fatal(err)
	}
	requireClose(t, limit.Points[1], limit.Points[0], model.Overlap, model.Norm2, model.Error)
}

// As one variance grows, with its share of q fixed, the limit settles like 1/v.
func TestAVeryStiffSpectrumIsSolvedOrRefusedWithLittleWork(t *testing.T) {
	t.Parallel()
	solve := func(spectrum string) (theory.Trajectory, error) {
		p := problemOf(t, reference.Setting{Policy: "inner:1", Spectrum: spectrum})
		return theory.Options{MaxWork: 2e7}.Limit(t.Context(), p, []float64{10})
	}
	mild, err := solve("1e5:1e-5,1:1")
	stiff, err2 := solve("1e7:1e-7,1:1")
	if err != nil || err2 != nil || !(math.Abs(stiff.Points[0].Error-mild.Points[0].Error) < 1e-5) {
		t.Errorf("got %v and %v, with the errors %v and %v", mild.Points, stiff.Points, err, err2)
	}
	if _, err := solve("1e11:1e-11,1:1"); !errors.Is(err, model.ErrNoAnswer) ||
		!strings.Contains(err.Error(), "too stiff") {
		t.Errorf("got %v", err)
	}
}

func TestRegretKeepsItsDigitsAtLargeTimes(t *testing.T) {
	t.Parallel()
	file, err := reference.Load[struct {
		Laws []struct {
			reference.Setting
			Values map[string]float64
		}
	}]("noise.json")
	if err != nil {
		t.Fatal(err)
	}
	var logarithmic int
	for _, law := range file.Laws {
		p := problemOf(t, law.Setting)
		got, want := theory.BayesRate(p.Delta, p.Noise), law.Values["bayes_rate"]
		if !(math.Abs(got-want) <= 1e-9*want) {
			t.Errorf("%+v: the Bayes rate is %.11g, want %.11g", law.Setting, got, want)
		}
		want, ok := law.Values["regret_per_log_t"]
		if !ok || law.Rule != "adatron" {
			continue
		}
		limit, err := theory.Limit(t.Context(), p, []float64{1e12 / math.E, 1e12})
		if err != nil {
			t.Fatal(err)
		}
		if logarithmic++; !(math.Abs((limit.Regret[1]-limit.Regret[0])/want-1) <= 1e-7) {
			t.Errorf("%+v: the regret goes from %.11g to %.11g in one e-fold, want a rise of %.11g", law.Setting,
				limit.Regret[0], limit.Regret[1], want)
		}
	}
	if logarithmic != 2 {
		t.Errorf("%d laws of logarithmic regret, want one for flips and one for probit noise", logarithmic)
	}
}

// Each window is too short for the steps to find it, unless it is declared.
func TestRatesAndRulesMayJump(t *testing.T) {
	want := limitAt(t, problemOf(t, reference.Setting{Rule: "hebb", Policy: "all"}), 0.001)
	for _, s := range []reference.Setting{
		{Rule: "hebb", EtaSchedule: "expr:t > 5 and t < 5.001"}, {Rule: "expr:t > 5 and t < 5.001"},
		{Rule: "expr:queries > 5 and queries < 5.001"},
	} {
		s.Policy = "all"
		requireClose(t, limitAt(t, problemOf(t, s), 10), want, model.Overlap, model.Norm2)
	}
}

type fallingRate struct{}

func (fallingRate) Factor(t float64) float64 { return 1 - t/2 }

type rootGain struct{ model.Hebb }

func (rootGain) Gain(h float64) float64 { return math.Sqrt(h) }

func TestBadRatesAndGainsAreNamed(t *testing.T) {
	negative, nan := adatronWith(model.All{}), adatronWith(model.Band{Lo: 2, Hi: 3})
	negative.Rate, nan.Rule = fallingRate{}, rootGain{}
	for says, p := range map[string]model.Problem{"the rate is -": negative, "gain is NaN at h = -2.": nan} {
		_, limit := theory.Limit(t.Context(), p, []float64{3})
		_, spread := theory.Fluctuations(t.Context(), p, []float64{3})
		if slices.ContainsFunc([]error{limit, spread},
			func(err error) bool { return !errors.Is(err, model.ErrInvalid) || !strings.Contains(err.Error(), says) }) {
			t.Errorf("got %v and %v; want bad input with %q", limit, spread, says)
		}
	}
}

func BenchmarkSettings(b *testing.B) {
	cases, err := reference.SettingLimits()
	if err != nil {
		b.Fatal(err)
	}
	for _, horizon := range []float64{10, 1e12} {
		cases = append(cases, reference.LimitCase{
			Setting: reference.Setting{Policy: "myopic-cost", Spectrum: "power:1,64"},
			Rows:    []map[string]float64{{"t": horizon}},
		})
	}
	for _, c := range cases {
		p := problemOf(b, c.Setting)
		b.Run(strings.Join([]string{c.Rule, c.Noise, c.Spectrum}, ","), func(b *testing.B) {
			for b.Loop() {
				if _, err := theory.Limit(b.Context(), p, c.Times()); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
