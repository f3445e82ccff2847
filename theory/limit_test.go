package theory_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/reference"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
)

func adatronWith(policy model.Policy) model.Problem {
	return model.Problem{Rule: model.Adatron{}, Policy: policy, Eta: 1, Delta: 0.1, Q0: 1}
}

func when(holds func(s model.State, margin float64) bool) model.Policy {
	return model.PolicyFunc(func(s model.State, margin float64) float64 {
		if holds(s, margin) {
			return 1
		}
		return 0
	})
}

// Under all, Hebb's rule has m = m0 + ηct and q − m² = q0 − m0² + η²t, with c = √(2/π).
func TestErrorEstimateCoversAnExactSolution(t *testing.T) {
	p := model.Problem{Rule: model.Hebb{}, Policy: model.All{}, Eta: 0.7, M0: -0.9, Q0: 1}
	times := []float64{0, 0.5, 10, 1e6, 1e12}
	limit, err := theory.Limit(t.Context(), p, times)
	if err != nil {
		t.Fatal(err)
	}
	for i, time := range times {
		m, perp2 := p.M0+p.Eta*math.Sqrt(2/math.Pi)*time, p.Q0-p.M0*p.M0+p.Eta*p.Eta*time
		exact := model.Point{
			Overlap: m, Norm2: m*m + perp2, Error: math.Atan2(math.Sqrt(perp2), m) / math.Pi, Queries: time,
		}
		for _, q := range model.Quantities() {
			got, estimate := limit.Points[i].Get(q), limit.Errors[i].Get(q)
			if !(math.Abs(got-exact.Get(q)) <= estimate && estimate <= 1e-8*math.Abs(got)) {
				t.Errorf("%s at t = %g is %.15g ± %.2g, want %.15g", q, time, got, estimate, exact.Get(q))
			}
		}
	}
}

func TestDriftIsTheSlopeOfTheLimitAndEstimateItsValue(t *testing.T) {
	const at, h = 1, 1e-4
	p := problemOf(t, reference.Setting{Rule: "logistic", Policy: "inner:0.7", M0: 0.3, Q0: 2, Noise: "flip:0.1"})
	limit, err := theory.Limit(t.Context(), p, []float64{at - h, at, at + h})
	if err != nil || len(limit.Warnings) > 0 {
		t.Fatal(limit.Warnings, err)
	}
	x := limit.Points[1]
	s := model.State{
		T: at, Norm2: x.Norm2, Overlap: x.Overlap, Perp: math.Sqrt(x.Norm2 - x.Overlap*x.Overlap), Queries: x.Queries,
	}
	drift, err := theory.Drift(p, s)
	estimate, err2 := theory.Curve(t.Context(), p, []float64{at})
	if err != nil || err2 != nil {
		t.Fatal(err, err2)
	}
	for _, q := range model.Quantities() {
		slope := (limit.Points[2].Get(q) - limit.Points[0].Get(q)) / (2 * h)
		if !(math.Abs(drift.Get(q)-slope) < 1e-7 && math.Abs(estimate[0].Get(q)-x.Get(q)) < 1e-7) {
			t.Errorf("%s has the drift %g and the estimate %g, want %g and %g", q, drift.Get(q),
				estimate[0].Get(q), slope, x.Get(q))
		}
	}
	for _, bad := range []model.State{{Norm2: 1, Overlap: 1}, {Norm2: 1, Perp: 0.999}, {Norm2: 1, Perp: 1.001}} {
		if _, err := theory.Drift(p, bad); !errors.Is(err, model.ErrInvalid) {
			t.Errorf("%+v: got %v, want bad input", bad, err)
		}
	}
}

func TestPolicyThatDeclaresNothingIsScannedWithWarnings(t *testing.T) {
	p := adatronWith(when(func(_ model.State, margin float64) bool { return math.Abs(margin) < 1 }))
	limit, err := theory.Limit(t.Context(), p, []float64{3})
	if err != nil || len(limit.Warnings) != 2 {
		t.Fatalf("warnings %q, error %v", limit.Warnings, err)
	}
	requireClose(t, limit.Points[0], limitAt(t, adatronWith(model.Inner{K: 1}), 3), model.Quantities()...)
}

// The scan promises any band that holds 0.1% of the samples, or is 0.02·√q wide. Near a margin of 0 the scan is finer.
func TestScanFindsWhatItPromises(t *testing.T) {
	const root = 3
	rate := func(policy model.Policy) float64 {
		p := model.Problem{Rule: model.Hebb{}, Policy: policy, Eta: 1, Q0: root * root}
		drift, err := theory.Drift(p, p.Start())
		if err != nil {
			t.Fatal(err)
		}
		return drift.Queries
	}
	for lo := 1e-12; lo < 4; lo *= 1.3 {
		hi := lo + min(0.0201, 0.51*lo, 1.01e-3*math.Sqrt(math.Pi/2)*math.Exp(lo*lo/2))
		got := rate(when(func(_ model.State, margin float64) bool { return root*lo < -margin && -margin < root*hi }))
		if want := (math.Erf(hi/math.Sqrt2) - math.Erf(lo/math.Sqrt2)) / 2; !(math.Abs(got/want-1) < 1e-8) {
			t.Errorf("from u = %g to %g the query rate is %g, want %g", -hi, -lo, got, want)
		}
	}
	steep := model.Exp{G: 1e8}
	got, want := rate(model.PolicyFunc(steep.Prob)), math.Sqrt(2/math.Pi)/(root*steep.G)
	if !(math.Abs(got/want-1) < 1e-8) {
		t.Errorf("under %v the query rate is %g, want %g", steep, got, want)
	}
}

// window is 1 between two times. As a policy it declares that it has no edges, and nothing else.
type window struct{ from, to float64 }

func (w window) Factor(t float64) float64                   { return numeric.Indicator(w.from < t && t < w.to) }
func (w window) Prob(s model.State, _ float64) float64      { return w.Factor(s.T) }
func (window) Edges(dst []float64, _ model.State) []float64 { return dst }

// windowed inherits NextJump from a policy that never jumps.
type windowed struct {
	model.All
	w window
}

func (p windowed) Prob(s model.State, margin float64) float64 { return p.w.Prob(s, margin) }

func TestAnUndeclaredWindowInTimeIsFound(t *testing.T) {
	for from := 0.013; from < 9; from *= 4.3 {
		w := window{from, from + 0.0061*(1+from)}
		want := limitAt(t, adatronWith(model.All{}), w.to-w.from)
		asRate := adatronWith(model.All{})
		asRate.Rate = w
		for _, p := range []model.Problem{adatronWith(w), adatronWith(windowed{w: w}), asRate} {
			if got := limitAt(t, p, 10); !(math.Abs(got.Overlap-want.Overlap) < 1e-8) {
				t.Errorf("%+v: m is %g, want %g", p, got.Overlap, want.Overlap)
			}
		}
	}
}

func TestNoSpreadIsPredictedAfterAnUndeclaredWindow(t *testing.T) {
	spreads, err := theory.Fluctuations(t.Context(), adatronWith(window{3, 3.05}), []float64{1, 10})
	if err != nil || spreads[0].SD(model.Error, 1) != 0 || !math.IsNaN(spreads[1].SD(model.Error, 1)) {
		t.Errorf("got %v, with the error %v", spreads, err)
	}
}

func TestASmoothPolicyThatDeclaresNothingHasItsSpread(t *testing.T) {
	declared := model.CesaBianchi{B: 0.5}
	got, want := spreadAt(t, adatronWith(model.PolicyFunc(declared.Prob)), 1), spreadAt(t, adatronWith(declared), 1)
	requireSameCovariance(t, got.Of(model.Error, model.Error), want.Of(model.Error, model.Error), 0.01)
}

func TestAScanThatFindsNothingClaimsNoExactAnswer(t *testing.T) {
	narrow := when(func(_ model.State, margin float64) bool { return 1 < margin && margin < 1+1e-9 })
	for _, policy := range []model.Policy{narrow, window{3, 3 + 1e-9}} {
		limit, err := theory.Limit(t.Context(), adatronWith(policy), []float64{10})
		if err != nil || !(limit.Points[0].Queries+limit.Errors[0].Queries > 1e-9) {
			t.Errorf("got %+v, with the error %v", limit, err)
		}
	}
}

func TestADivergenceKeepsThePointsBeforeIt(t *testing.T) {
	p := adatronWith(model.All{})
	p.Eta = 4
	limit, err := theory.Limit(t.Context(), p, []float64{1, 100, 1000})
	if !errors.Is(err, model.ErrDiverged) || len(limit.Points) != 2 || len(limit.Errors) != 2 {
		t.Fatalf("got %+v, with the error %v", limit, err)
	}
	requireClose(t, limit.Points[1], limitAt(t, p, 100), model.Quantities()...)
}

func TestAPolicyTooRoughToIntegrateIsRefused(t *testing.T) {
	p := adatronWith(when(func(_ model.State, margin float64) bool { return math.Cos(1e9*margin) > 0 }))
	// A second try, with a shorter step, would pass this limit on work.
	_, err := theory.Options{MaxWork: 1e5}.Limit(t.Context(), p, []float64{1})
	if !errors.Is(err, model.ErrNoAnswer) ||
		!strings.Contains(err.Error(), "at t = 0 the policy or the rule is too rough") {
		t.Errorf("got %v", err)
	}
}

// hinge learns until the margin reaches 1, so its gain jumps away from 0.
type hinge struct{}

func (hinge) Gain(h float64) float64 { return model.Perceptron{}.Gain(h - 1) }
func (hinge) Loss(h float64) float64 { return max(1-h, 0) }

func TestOwnRuleWithAJump(t *testing.T) {
	// At θ = π/2, dq/dt = ∫ φ(u) (2√q u + 1) du over u < 1/√q.
	for q := 0.2; q < 5; q *= 1.01 {
		p := model.Problem{Rule: hinge{}, Policy: model.All{}, Eta: 1, Q0: q}
		got, err := theory.Drift(p, p.Start())
		if err != nil {
			t.Fatal(err)
		}
		want := math.Erfc(-1/math.Sqrt(2*q))/2 - math.Sqrt(2*q/math.Pi)*math.Exp(-0.5/q)
		requireClose(t, got, model.Point{Norm2: want}, model.Norm2)
	}
}

func TestBudgetThatEndsStopsTheStudentAndThePrediction(t *testing.T) {
	p := adatronWith(when(func(s model.State, _ float64) bool { return s.Queries < 2 }))
	requireClose(t, limitAt(t, p, 5), limitAt(t, adatronWith(model.All{}), 2), model.Overlap,
		model.Norm2, model.Queries)
	spreads, err := theory.Fluctuations(t.Context(), p, []float64{1, 5})
	if err != nil {
		t.Fatal(err)
	}
	before, after := spreads[0].SD(model.Error, 1), spreads[1].SD(model.Error, 1)
	if !(before > 0) || !math.IsNaN(after) {
		t.Errorf("the spread is %g before the switch and %g after it", before, after)
	}
}

func TestLimitSaysWhyItHasNoAnswer(t *testing.T) {
	unstable := adatronWith(model.All{})
	unstable.Eta = 4
	constant := func(prob float64) model.Problem {
		return adatronWith(model.PolicyFunc(func(model.State, float64) float64 { return prob }))
	}
	noisy := constant(1)
	noisy.Noise.Flip, noisy.Eta = 0.1, -1
	for _, c := range []struct {
		problem model.Problem
		kind    error
		says    string
	}{
		{unstable, model.ErrDiverged, "at t = 170"},
		{constant(1.5), model.ErrInvalid, "at t = 0 and margin"},
		{noisy, model.ErrInvalid, "eta"},
		{problemOf(t, reference.Setting{Policy: "halving:5"}), model.ErrNoAnswer, "has memory"},
		{
			adatronWith(when(func(s model.State, _ float64) bool { return s.Queries < 1+s.T/2 })),
			model.ErrNoAnswer, "t = 2",
		},
		{
			adatronWith(model.PolicyFunc(func(s model.State, _ float64) float64 { return 1 - s.T/3 })),
			model.ErrInvalid, "at t = 3 and margin",
		},
	} {
		if _, err := theory.Limit(t.Context(), c.problem, []float64{1000}); !errors.Is(err, c.kind) ||
			!strings.Contains(err.Error(), c.says) {
			t.Errorf("got %v; want %v with %q", err, c.kind, c.says)
		}
	}
}

func BenchmarkReferenceCases(b *testing.B) {
	cases, err := reference.Load[[]reference.LimitCase]("limit.json")
	if err != nil {
		b.Fatal(err)
	}
	for _, c := range cases {
		p, err := c.Problem(b.Context(), 0)
		if err != nil {
			b.Fatal(err)
		}
		b.Run(c.Setting.String(), func(b *testing.B) {
			for b.Loop() {
				if _, err := theory.Limit(b.Context(), p, c.Times()); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
