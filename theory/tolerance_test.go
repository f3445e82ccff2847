package theory

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// The solver needs tolerances above 0: any step would pass a negative one.
func TestTolerancesArePositiveAndAllowForNoise(t *testing.T) {
	const tol, noise = 1e-10, 1e-6
	p := model.Problem{Rule: model.Hebb{}, Policy: model.All{}, Eta: 1, Delta: 0.3, Q0: 1, Noise: model.Noise{Flip: 0.1}}
	p.Spectrum = &model.Spectrum{Groups: []model.Group{{Variance: 1, Share: 1, Teacher: 1}}}
	e, err := equationsOf(p)
	if err != nil {
		t.Fatal(err)
	}
	f := e.(*flow)
	y := f.start()
	tolerances := func() []float64 {
		dst := make([]float64, len(y))
		f.setTolerances(dst, y, tol)
		return dst
	}
	if got := tolerances(); !(slices.Min(got) > 0 && slices.Max(got) <= tol) {
		t.Errorf("at the start they are %g", got)
	}
	f.noise.student, f.noise.queries, f.noise.mistakes, f.noise.regret = noise, noise, noise, noise
	if got := tolerances(); !(slices.Min(got) >= noise && slices.Max(got) <= noise+tol) {
		t.Errorf("under noise they are %g", got)
	}
}

// A probability of exactly 0 or 1 has no rounding, so it must not loosen any tolerance.
func TestOnlyAFractionalProbabilityIsAllowedRounding(t *testing.T) {
	for prob, want := range map[float64]bool{0: false, 1e-20: true, 0.5: true, 1: false} {
		policy := model.PolicyFunc(func(model.State, float64) float64 { return prob })
		av := newAverager(model.Problem{Rule: model.Hebb{}, Policy: policy, Eta: 1, Q0: 1})
		if err := av.moveTo(av.Problem.Start()); err != nil {
			t.Fatal(err)
		}
		av.terms = av.driftTerms
		av.describe(1)
		if got := av.policyRounding(make([]float64, driftTerms)); got != want {
			t.Errorf("at the probability %g it is %t", prob, got)
		}
	}
}

// Rounding can leave a variance below 0.
func TestTheCovariancesToleranceIsRelativeToItsDeviations(t *testing.T) {
	f, err := newFlow(model.Problem{Rule: model.Hebb{}, Policy: model.All{}, Eta: 1, Q0: 1})
	if err != nil {
		t.Fatal(err)
	}
	y := append(f.start(), make([]float64, triangleSize(f.size))...)
	variances, dst := margin.Vector{1e6, 1e-4, -1e-4, 4}, make([]float64, len(y))
	for i, v := range variances {
		triangle(y[f.size:]).row(i)[i] = v
	}
	(&spread{flow: f}).setTolerances(y, dst)
	for i, a := range variances {
		for j, b := range variances {
			if relative := triangle(dst[f.size:]).at(i, j) / math.Sqrt(math.Abs(a*b)); !(1e-8 < relative && relative < 1e-6) {
				t.Errorf("entry %d, %d has the relative tolerance %g", i, j, relative)
			}
		}
	}
	if path := floats.Max(dst[:f.size]); !(path < 1e-8) {
		t.Errorf("the path, whose errors the Jacobian magnifies, has the tolerance %g", path)
	}
}

// A nudge of ln q or Q must change that alone, in the coordinates of a mixture too.
func TestADisplacementChangesWhatItNames(t *testing.T) {
	for _, mixture := range []*model.Mixture{nil, {Variances: []float64{1, 2, 3}, Weights: []float64{1}, Means: [][]float64{{1, 0.5, -1}}}} {
		e, err := equationsOf(model.Problem{Rule: model.Hebb{}, Policy: model.All{}, Eta: 1, Q0: 1, Mixture: mixture})
		if err != nil {
			t.Fatal(err)
		}
		y := e.start()
		floats.AddConst(0.3, y)
		before, _ := e.measure(1, y)
		e.displace(y, 0, math.Ln2, 0.5)
		after, _ := e.measure(1, y)
		got, want := []float64{after.Norm2, after.Error, after.Queries, after.Mistakes}, []float64{2 * before.Norm2, before.Error, before.Queries + 0.5, before.Mistakes}
		if !floats.EqualApprox(got, want, 1e-12) {
			t.Errorf("q, the error, Q and M are %g, want %g", got, want)
		}
	}
}

func TestTheCovariancesRatesFollowTimeAtOneState(t *testing.T) {
	f, err := newFlow(model.Problem{Rule: model.Hebb{}, Policy: model.PolicyFunc(func(s model.State, _ float64) float64 { return 1 / s.T }), Eta: 1, Q0: 1})
	if err != nil {
		t.Fatal(err)
	}
	s, y := spread{flow: f}, append(f.start(), make([]float64, triangleSize(f.size))...)
	for _, at := range []float64{2, 2, 4} {
		rates := make([]float64, len(y))
		if err := s.rates(at, y, rates); err != nil || !(math.Abs(rates[margin.Queries]-1/at) < 1e-12) {
			t.Errorf("at t = %g the query rate is %g, with the error %v", at, rates[margin.Queries], err)
		}
	}
}
