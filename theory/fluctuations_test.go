package theory_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mat"

	"github.com/margincheck/margincheck/internal/catalog"
	"github.com/margincheck/margincheck/internal/reference"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
)

func TestRandomCountsAreBinomial(t *testing.T) {
	got, want := spreadAt(t, adatronWith(model.Random{P: 0.3}), 4).SD(model.Queries, 100), math.Sqrt(400*0.3*0.7)/100
	if !(math.Abs(got/want-1) <= 1e-6) {
		t.Errorf("the spread of Q at d = 100 is %.9g, want %.9g", got, want)
	}
}

// With p = a − bQ, d·Var Q solves V′ = −2bV + p(1 − p). The first term is the Jacobian's column for Q.
func TestQueriesThatSlowThemselvesVaryLess(t *testing.T) {
	const a, b, horizon = 0.8, 0.5, 3.0
	got := spreadAt(t, problemOf(t, reference.Setting{Policy: "expr:0.8 - 0.5*queries"}),
		horizon).Of(model.Queries, model.Queries)
	if want := math.Exp(-2*b*horizon) * (a*math.Expm1(b*horizon)/b - a*a*horizon); !(math.Abs(got/want-1) <= 1e-6) {
		t.Errorf("d·Var Q = %.9g, want %.9g", got, want)
	}
}

func TestSpreadWhereAMomentCancels(t *testing.T) {
	for _, s := range []reference.Setting{
		{Rule: "kinouchi-caticha", Eta: 2, M0: 0.5, Policy: "all"}, {Eta: 2 + 1e-11, Policy: "all"},
	} {
		if sd := spreadAt(t, problemOf(t, s), 0.5).SD(model.Error, 1); !(sd > 0) {
			t.Errorf("%+v: the spread of the error is %g", s, sd)
		}
	}
}

// Each policy changes its rate to b when a sum of independent steps first reaches a line, at the time τ.
// A run that gets there late by δ has k·δ more queries at the end, and the later queries are binomial.
func TestVarianceOfQueriesAcrossASwitch(t *testing.T) {
	const horizon, c2 = 2, 2 / math.Pi // Under Hebb's rule a step of m has the mean c and the variance 1 − c².
	for policy, x := range map[string]struct{ b, distance, speed, variance, k float64 }{
		"queries < 0.5 ? 0.4 : 0.9":                   {0.9, 0.5, 0.4, 0.24, -0.9},
		"queries < 1 ? 0.8 : 0.1":                     {0.1, 1, 0.8, 0.16, -0.1},
		"queries < 0.5 ? 0.4 : 0":                     {0, 0.5, 0.4, 0.24, 0},
		"queries < 0.5 + 0.2*t ? 0.8 : 0.5":           {0.5, 0.5, 0.6, 0.16, -0.3},
		"exp(0.5 + 0.2*t) > exp(queries) ? 0.8 : 0.5": {0.5, 0.5, 0.6, 0.16, -0.3},
		"m < 1 ? 1 : 0.3":                             {0.3, 1, math.Sqrt(c2), 1 - c2, 0.7},
	} {
		tau := x.distance / x.speed
		want := x.k*x.k*tau*x.variance/(x.speed*x.speed) + x.b*(1-x.b)*(horizon-tau)
		got := spreadAt(t, problemOf(t, reference.Setting{Rule: "hebb", Policy: "expr:" + policy}),
			horizon).Of(model.Queries, model.Queries)
		if !(math.Abs(got-want) <= 1e-6*want) {
			t.Errorf("%s: d·Var Q = %.9g, want %.9g", policy, got, want)
		}
	}
}

// A run spends 1e-5 in the window, which is narrower than the differences that give the Jacobian.
func TestANarrowWindowBarelyChangesTheSpread(t *testing.T) {
	p := problemOf(t, reference.Setting{Policy: "expr:1 < queries < 1.000002 ? 0.2 : 0.5"})
	if got := spreadAt(t, p, 4).Of(model.Queries, model.Queries); !(math.Abs(got-4*0.25) < 1e-3) {
		t.Errorf("d·Var Q = %.9g, want about 1", got)
	}
}

// Under all, Hebb's student on one component is a normal vector, plus its start in a uniform direction.
// Its q is quadratic in both, so the variance follows from their first two moments.
func TestSpreadOnAMixtureMatchesAnExactSolution(t *testing.T) {
	const eta, q0, horizon = 0.7, 2.0, 1.5
	m := &model.Mixture{Variances: []float64{2, 0.3}, Weights: []float64{1}, Means: [][]float64{{1, -0.5}}}
	var want float64
	for i, v := range m.Variances {
		square := math.Pow(eta*horizon*m.Means[0][i], 2) // this direction's part of q, from the mean
		noise := eta * eta * horizon * v
		want += 4*square*(q0+noise) + (4*q0*noise+2*noise*noise)/float64(len(m.Variances))
	}
	got := spreadAt(t, model.Problem{Rule: model.Hebb{}, Policy: model.All{}, Eta: eta, Q0: q0, Mixture: m}, horizon)
	if variance := got.Of(model.Norm2, model.Norm2); !(math.Abs(variance/want-1) < 1e-6) {
		t.Errorf("d·Var q = %.9g, want %.9g", variance, want)
	}
	if sd := got.SD(model.Overlap, 1); !math.IsNaN(sd) {
		t.Errorf("m does not exist, but has the spread %g", sd)
	}
}

// Under all, Hebb's student is a normal vector, with the mean u = w0 + ηct Cβ and the
// covariance η²t (C − c² CββᵀC/d), where c² = 2/π. Then m is linear in it, and q quadratic.
func TestSpreadUnderASpectrumMatchesAnExactSolution(t *testing.T) {
	const horizon, c2 = 1.5, 2 / math.Pi
	p := problemOf(t, reference.Setting{
		Rule: "hebb", Policy: "all", Eta: 0.7, M0: 0.4, Q0: 2, Spectrum: "3:1:2,1:2,0.3:3:0.5",
	})
	power := meanVariance(p.Spectrum.Normalised())
	var bb, bu, uu, b, u, trace float64 // βᵀC³β, βᵀC³u, uᵀC³u, βᵀC²β, βᵀC²u and tr C⁴, over d
	for _, g := range p.Spectrum.Normalised() {
		v := g.Variance
		r, weight := p.M0+p.Eta*math.Sqrt(c2)*v*horizon, g.Share*v*v*g.Teacher
		b, u, bb, bu = b+weight, u+weight*r, bb+weight*v, bu+weight*v*r
		uu += weight*v*r*r + g.Share*v*v*v*(p.Q0-p.M0*p.M0)/power
		trace += g.Share * v * v * v * v
	}
	c, s := spreadAt(t, p, horizon), p.Eta*p.Eta*horizon
	for pair, want := range map[[2]model.Quantity]float64{
		{model.Overlap, model.Overlap}: s * (bb - c2*b*b),
		{model.Overlap, model.Norm2}:   2 * s * (bu - c2*b*u),
		{model.Norm2, model.Norm2}:     4*s*(uu-c2*u*u) + 2*s*s*trace,
	} {
		if got := c.Of(pair[0], pair[1]); !(math.Abs(got/want-1) <= 1e-6) {
			t.Errorf("d·Cov%v = %.9g, want %.9g", pair, got, want)
		}
	}
}

// The gain −h gives w ← w − ηω x/√d. Each group's part S of q then follows dS/dt = LS, which is
// −2ηv S + η²fv² q. So a step at time s moves the final q by Σ α δS, with α = 1ᵀexp(L(t − s)).
// That is −2ηωX + η²aω², for a = Σ αfv² and a normal X with Var X = Σ α²v²S and Cov(X, ω) = Σ αvS.
func TestSpreadUnderASpectrumFeelsTheStudentsOwnShape(t *testing.T) {
	const eta, horizon = 0.3, 1.5
	p := problemOf(t, reference.Setting{
		Rule: "expr:-h", Policy: "all", Eta: eta, M0: 0.8, Q0: 2, Spectrum: "3:1:2,1:2,0.3:3:0.5",
	})
	groups, l, start := p.Spectrum.Normalised(), mat.NewDense(3, 3, nil), mat.NewVecDense(3, nil)
	for j, g := range groups {
		l.SetRow(j, slices.Repeat([]float64{eta * eta * g.Share * g.Variance * g.Variance}, 3))
		l.Set(j, j, l.At(j, j)-2*eta*g.Variance)
		start.SetVec(j, g.Share*g.Variance*(g.Teacher*p.M0*p.M0+(p.Q0-p.M0*p.M0)/meanVariance(groups)))
	}
	after := func(time float64) *mat.Dense {
		var scaled, flow mat.Dense
		scaled.Scale(time, l)
		flow.Exp(&scaled)
		return &flow
	}
	want := quad.Fixed(func(s float64) float64 {
		var parts mat.VecDense
		parts.MulVec(after(s), start)
		q, a, variance, covariance := mat.Sum(&parts), 0.0, 0.0, 0.0
		for j, g := range groups {
			weight := g.Variance * mat.Sum(after(horizon-s).ColView(j))
			a, variance, covariance = a+weight*g.Share*g.Variance, variance+weight*weight*parts.AtVec(j), covariance+weight*parts.AtVec(j)
		}
		return eta * eta * (4*(q*variance+covariance*covariance) + 2*eta*eta*a*a*q*q - 8*eta*a*q*covariance)
	}, 0, horizon, 12, nil, 0)
	if got := spreadAt(t, p, horizon).Of(model.Norm2, model.Norm2); !(math.Abs(got/want-1) <= 1e-6) {
		t.Errorf("d·Var q = %.9g, want %.9g", got, want)
	}
}

func meanVariance(groups []model.Group) (sum float64) {
	for _, g := range groups {
		sum += g.Share * g.Variance
	}
	return sum
}

// Under all, Hebb's rule with decay has dm = (ηc − γm) dt plus noise of variance η²(1 − c²).
func TestDecayDampsTheSpread(t *testing.T) {
	const decay, horizon = 0.3, 2.0
	got := spreadAt(t, problemOf(t, reference.Setting{Rule: "hebb", Policy: "all", Decay: decay}),
		horizon).Of(model.Overlap, model.Overlap)
	if want := (1 - 2/math.Pi) * -math.Expm1(-2*decay*horizon) / (2 * decay); !(math.Abs(got/want-1) <= 1e-6) {
		t.Errorf("d·Var m = %.9g, want %.9g", got, want)
	}
}

func TestNoSpreadIsPredictedOnceTheMyopicBandHasClosed(t *testing.T) {
	for _, rate := range []string{"0.05", "0.1", "0.2", "0.3"} {
		learner := model.Problem{Rule: model.Adatron{}, Eta: 0.5, Q0: 0.15}
		p, _, err := catalog.WithPolicy(t.Context(), learner, "myopic-budget:"+rate, 20)
		if err != nil {
			t.Fatal(err)
		}
		spreads, err := theory.Fluctuations(t.Context(), p, []float64{1, 20})
		if err != nil {
			t.Fatal(err)
		}
		open, closed := spreads[0].SD(model.Error, 1), spreads[1].SD(model.Error, 1)
		if !(open > 0) || !math.IsNaN(closed) {
			t.Errorf("rate %s: the spread is %g while the band is open, and %g after", rate, open, closed)
		}
	}
}
