package stream

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim/stream"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

func ridgeClaim() verify.Claim {
	return claim.New(verify.Claim{
		ID:     "stream/ridge-state",
		Source: "Cesa-Bianchi, Gentile and Orabona (2009); Dekel, Gentile and Sridharan (2010)",
		Statement: "BBQ and DGS, updated by Sherman–Morrison, make the queries, mistakes and weights " +
			"of a direct ridge solve.",
		Sides: [2]string{"rank-one updates of A⁻¹", "a Cholesky solve for each row"},
	}, ridgeTest, func(*directRidge) {}, map[string]func(*directRidge){
		"a ridge of 1.02":            func(r *directRidge) { r.ridge = 1.02 },
		"DGS without its projection": func(r *directRidge) { r.projects = false },
		"v in place of v/(1 + v)":    func(r *directRidge) { r.plainLeverage = true },
	})
}

// directRidge keeps A and b = Aw, and solves afresh for each row.
type directRidge struct {
	method stream.Method
	// queries is given v = uᵀA⁻¹u, r = uᵀ(A + uuᵀ)⁻¹u and the sum of r over past queries.
	queries       func(i, margin, v, r, sum float64) bool
	projects      bool
	ridge         float64
	plainLeverage bool
}

func ridgeTest(t *claim.T, spoil func(*directRidge)) {
	const kappa, alpha = 0.55, 2e-4
	for _, direct := range []directRidge{
		{method: stream.BBQ(kappa), queries: func(i, _, _, r, _ float64) bool {
			return math.Log(r) > -kappa*math.Log(i)
		}},
		{method: stream.OriginalDGS(), projects: true, queries: func(i, margin, v, _, sum float64) bool {
			return math.Abs(margin) <= math.Sqrt(v*(1+4*sum+36*math.Log(10*i)))
		}},
		{method: stream.DGS(alpha), projects: true, queries: func(i, margin, v, _, sum float64) bool {
			return math.Abs(margin) <= math.Sqrt(alpha*v*(4*sum+36*math.Log(10*i))*math.Log(i))
		}},
	} {
		rows, d, steps := check.ByTier(t.Env, 400, 3000), check.ByTier(t.Env, 9, 33), "standardise"
		if direct.method == stream.OriginalDGS() { // It skips labels only on many bounded rows.
			rows, d, steps = 3000, 2, unitRows
		}
		data := claim.Must(stream.Prepare(awkwardData(t.Seed, rows, d), steps))
		direct.ridge = 1
		spoil(&direct)
		got := claim.Must(stream.Epoch(t.Ctx, data, direct.method, stream.Learner{Rule: model.Perceptron{}, Eta: 1}, 0))
		want := direct.epoch(data)
		// The condition number of A is at most its trace, and each row adds roundings.
		tolerance := float64(rows*d) * float64(rows+d) * 0x1p-52
		t.Under("%s", direct.method.Name).Add(
			check.Close("queries", float64(got.Queries), float64(want.Queries), 0, "a count"),
			check.Below("queries, against the rows", float64(got.Queries), float64(rows), 0,
				"a rule that buys every label is not tested"),
			check.Close("mistakes", float64(got.Mistakes), float64(want.Mistakes), 0, "a count"),
			check.Close("distance between the weights", floats.Distance(got.Weights, want.Weights, 2), 0,
				tolerance, "roundings, times the condition number of A"))
	}
}

func (r directRidge) epoch(data stream.Data) (run stream.Run) {
	d := data.Features
	a, b, u := mat.NewSymDense(d, nil), mat.NewVecDense(d, nil), mat.NewVecDense(d, nil)
	for j := range d {
		a.SetSym(j, j, r.ridge)
	}
	solve := func(a *mat.SymDense, b *mat.VecDense) *mat.VecDense {
		var factor mat.Cholesky
		x := mat.NewVecDense(d, nil)
		if !factor.Factorize(a) || factor.SolveVecTo(x, b) != nil {
			claim.Require(errors.New("the ridge matrix is not positive definite"))
		}
		return x
	}
	var sum float64
	for i, positive := range data.Positive {
		u.ScaleVec(1/math.Sqrt(float64(d)), mat.NewVecDense(d, data.X[i*d:(i+1)*d]))
		label := -1.0
		if positive {
			label = 1
		}
		grown := mat.NewSymDense(d, nil)
		grown.SymRankOne(a, 1, u)
		margin, v, leverage := mat.Dot(solve(a, b), u), mat.Dot(solve(a, u), u), mat.Dot(solve(grown, u), u)
		if r.plainLeverage {
			leverage = v
		}
		if !r.queries(float64(i+1), margin, v, leverage, sum) {
			if label*margin <= 0 {
				run.Mistakes++
			}
			continue
		}
		if r.projects { // A step of w along A⁻¹u is a step of b along u.
			b.AddScaledVec(b, (min(max(margin, -1), 1)-margin)/v, u)
		}
		b.AddScaledVec(b, label, u)
		a, sum = grown, sum+leverage
		run.Queries++
	}
	run.Weights = solve(a, b).RawVector().Data
	return run
}
