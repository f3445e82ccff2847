package policies

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/margincheck/margincheck/internal/policy/baseline"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

// counting is the formula abs(margin) < 1/(1 + queries), with its own count of the queries.
type counting struct{ step, queries float64 }

func (counting) Start(d int, _ *rand.Rand) model.Selector { return &counting{step: 1 / float64(d)} }

func (c *counting) Prob(s model.State, margin float64) float64 {
	return model.Inner{K: 1 / (1 + c.queries)}.Prob(s, margin)
}

func (c *counting) Observe(queried, _ bool) {
	if queried {
		c.queries += c.step
	}
}

// An estimator reads a limit, and the tolerance around it, from a study.
type estimator func(o verify.Order, last verify.Row) (value, tolerance float64)

func extrapolationClaim() verify.Claim {
	extrapolated := func(o verify.Order, _ verify.Row) (float64, float64) { return o.Extrapolated, o.Tolerance }
	lastMean := func(_ verify.Order, last verify.Row) (float64, float64) { return last.Mean, 5 * last.SE }
	return claim.New(verify.Claim{
		ID: "formula/extrapolated", Source: claim.Derived,
		Statement: "The interval that is extrapolated in d for a policy with memory holds its limit: " +
			"that of a formula if it counts its own queries, " +
			"and that of all for adaptive-b, whose bias falls as d^(-1/2).",
		Sides: [2]string{"runs at three dimensions, extrapolated", "the ODE of the twin without memory"},
	}, extrapolationTest, extrapolated, map[string]estimator{"the largest d taken for the limit": lastMean})
}

func extrapolationTest(t *claim.T, estimate estimator) {
	s := claim.Study{
		Problem: problem(nil), Times: []float64{1},
		Quick: claim.Size{Dims: []int{50, 200, 800}, Runs: 1500, Resolution: 0.3},
		Full:  claim.Size{Dims: []int{200, 800, 3200}, Runs: 20000, Resolution: 0.08},
	}
	compare := func(name string, with model.Adaptive, without model.Policy) {
		s.Problem.Adaptive = with
		limit, study := t.LimitAt(problem(without), s.Times[0]), t.Converge(s, claim.Fault{})
		for _, q := range []model.Quantity{model.Error, model.Queries, model.Cost} {
			o, rows := study.Order(q.String()), study.RowsOf(q.String())
			value, tolerance := estimate(o, rows[len(rows)-1])
			c := check.Close(fmt.Sprintf("%s of %s", q, name), value, limit.Get(q), tolerance,
				"5 standard errors, plus the distance to the other fits")
			c.Statistical = true
			if c.Verdict == verify.Pass || math.IsNaN(value) {
				c.Verdict, c.Note = o.Verdict, o.Note
			}
			t.Add(c)
		}
	}
	compare("counting", counting{}, compiled("abs(margin) < 1/(1 + queries)"))
	compare("adaptive-b", baseline.AdaptiveB{Beta: 1}, model.All{})
}
