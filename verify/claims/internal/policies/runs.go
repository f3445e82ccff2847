package policies

import (
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/policy/formula"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

func convergenceClaim() verify.Claim {
	const text = "queries < %g ? abs(margin) < 3/(1+t) : exp(-abs(margin))"
	wrongSwitch := underFormula(fmt.Sprintf(text, 1.25))
	return claim.Study{
		Problem: problem(compiled(fmt.Sprintf(text, 1.0))), Times: []float64{2.5},
		Quick: claim.Size{Dims: []int{40, 160, 640}, Runs: 1000, Resolution: 0.1},
		Full:  claim.Size{Dims: []int{100, 400, 1600}, Runs: 20000, Resolution: 0.02},
	}.Claim(verify.Claim{
		ID:        "formula/converges",
		Statement: "SGD concentrates on the ODE of a formula that jumps in the margin and in the state.",
		Source:    claim.Derived,
	}, claim.WrongProblem("the switch at 1.25 for 1", wrongSwitch), claim.WrongEta(10))
}

func spreadClaim() verify.Claim {
	return claim.Study{
		// Queries speed up at Q = 0.5, so a run that gets there early gains on the rest.
		Problem: problem(compiled("queries < 0.5 ? 0.4 : 0.9")), Times: []float64{2},
		Quick: claim.Size{Dims: []int{60, 300}, Runs: 4000, Resolution: 0.15},
		Full:  claim.Size{Dims: []int{200, 1000}, Runs: 50000, Resolution: 0.04},
	}.SpreadClaim(verify.Claim{
		ID:        "formula/spread",
		Statement: "After a jump in the state the spread of SGD is the predicted one, to 15% (full tier: 4%).",
		Sides:     [2]string{"the covariance equation, with a saltation matrix", "the standard deviation of SGD"},
	}, map[string]claim.Prediction{
		// This has the same limit, but every run switches at once.
		"no saltation matrix": {Change: underFormula("t < 1.25 ? 0.4 : 0.9")},
	})
}

// clipped is a formula as an engine would run it that kept the reach of t = 25 for ever.
type clipped struct{ *formula.Policy }

func (p clipped) Reach(model.State) (margin, until float64) { return 0.012, math.Inf(1) }

func (p clipped) Prob(s model.State, margin float64) float64 {
	if reach, _ := p.Reach(s); math.Abs(margin) > reach {
		return 0
	}
	return p.Policy.Prob(s, margin)
}

func reachClaim() verify.Claim {
	return claim.New(verify.Claim{
		ID: "formula/reach", Source: claim.Derived,
		Statement: "Skipping the samples beyond a formula's reach does not change the distribution of a run.",
		Sides:     [2]string{"the event engine, with the reach from interval arithmetic", "the reduced engine"},
	}, reachTest, intact, map[string]spoiler{
		"a reach that is never renewed": func(p *formula.Policy) model.Policy { return clipped{p} },
	})
}

// reachTest starts near the teacher, so that nearly every sample is skipped. The
// band widens with time, which a reach that held too long would miss.
func reachTest(t *claim.T, spoil spoiler) {
	policy := compiled("abs(margin - 0.002) < 0.0002*t")
	p := problem(policy)
	p.M0 = 0.9999
	o := sim.Options{D: 20, Runs: check.ByTier(t.Env, 700, 10000), Times: []float64{100}}
	stepping := t.Sample("reduced", sim.Reduced, sim.Each, p, o)[0]
	p.Policy = spoil(policy)
	skipping := t.Sample("event", sim.Event, sim.Each, p, o)[0]
	t.SameLaw(skipping, stepping, check.ByTier(t.Env, 0.3, 0.08), model.Queries)
}
