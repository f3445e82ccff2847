package network

import (
	"fmt"
	"math"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

func limitClaims() []verify.Claim {
	concentration := func(id, statement string, p model.Problem, fullOnly bool, faults ...claim.Fault) verify.Claim {
		c := claim.Study{
			Problem: p, Times: []float64{3},
			Quick: claim.Size{Dims: []int{32, 64, 256}, Runs: 700, Resolution: 0.1},
			Full:  claim.Size{Dims: []int{32, 128, 512}, Runs: 2000, Resolution: 0.03},
		}
		return c.Claim(verify.Claim{
			ID: "network/" + id, Statement: statement, Source: claim.Derived, FullOnly: fullOnly,
		}, faults...)
	}
	flipped := problem(model.Hinge{}, model.KOverT{K: 1}, model.ReLU, 1, -1)
	flipped.Noise.Flip = 0.1
	annealed := problem(model.Perceptron{}, model.CesaBianchi{B: 0.5}, model.Tanh, 1, -0.5, 0.5)
	annealed.Rate = model.Anneal{Tau: 2, Power: 1}
	return []verify.Claim{
		concentration("gelu-myopic", "Two GeLU units under the myopic policy concentrate on their ODE as d grows.",
			problem(model.Logistic{}, model.MyopicCost(0.35, model.Noise{}), model.GeLU, 1, 1), false,
			claim.WrongEta(10), claim.WrongProblem("ReLU units in the ODE", withActivation(model.ReLU))),
		concentration("relu-flips",
			"Two ReLU units under the threshold K/t, with flipped labels, concentrate on their ODE as d grows.",
			flipped, true,
			claim.WrongProblem("no flips in the ODE", func(p *model.Problem) { p.Noise.Flip = 0 })),
		concentration("three-units",
			"Three tanh units, under a randomised policy and a falling rate, concentrate on their ODE as d grows.",
			annealed, true, claim.WrongEta(5)),
	}
}

func chainClaim() verify.Claim {
	return claim.New(verify.Claim{
		ID: "network/chain", Source: claim.Derived,
		Statement: "For a network, the reduced and vector engines give one distribution of results, down to d = K + 2.",
		Sides:     [2]string{"the chain of the order parameters", "SGD on d-dimensional vectors"},
	}, chainTest, sim.Each, claim.WrongChains)
}

func chainTest(t *claim.T, chain claim.Simulator) {
	correlated := problem(model.Hebb{}, model.Inner{K: 1}, model.Erf, 1, 0.5)
	correlated.Network.Overlaps, correlated.Network.Gram = []float64{0.3, -0.2}, [][]float64{{1, 0.4}, {0.4, 2}}
	oracle := problem(model.Logistic{}, model.MyopicCost(0.2, model.Noise{}), model.GeLU, 1, -1, 2)
	correlated.Eta, oracle.Eta = 6, 3
	for _, p := range []model.Problem{correlated, oracle} {
		o := sim.Options{D: p.Network.Units() + 2, Runs: check.ByTier(t.Env, 5000, 30000), Times: []float64{2}}
		label := fmt.Sprintf("K = %d", p.Network.Units())
		got := t.Sample(label+" reduced", sim.Reduced, chain, p, o)[0]
		want := t.Sample(label+" vector", sim.Vector, sim.Each, p, o)[0]
		t.Under("%s", label).SameLaw(got, want, check.ByTier(t.Env, 0.09, 0.04), claim.Independent...)
	}
}

// A run's test error and the ODE's both average P(mistake | h). Counted mistakes use no such formula.
func errorClaim() verify.Claim {
	return claim.New(verify.Claim{
		ID: "network/test-error", Source: claim.Derived,
		Statement: "The test error in a network's limit is the share of samples that it gets wrong.",
		Sides:     [2]string{"the quadrature", "mistakes counted on d-dimensional inputs, with no learning"},
	}, errorTest, claim.Unchanged, map[string]claim.Change{
		"linear units in the quadrature": withActivation(model.Linear),
	})
}

func errorTest(t *claim.T, wrong claim.Change) {
	const horizon = 100
	for _, activation := range []model.Activation{model.GeLU, model.ReLU} {
		p := problem(model.Logistic{}, model.None{}, activation, 1, 0.5)
		p.Network.Overlaps = []float64{0.7, 0.4}
		o := sim.Options{
			D: 10, Runs: check.ByTier(t.Env, 200, 2000), Times: []float64{horizon},
			Engine: sim.Vector, Seed: check.Seed(t.Env, string(activation)),
		}
		runs := t.Ensemble(p, o)
		wrong(&p)
		limit := t.Limit(p, 0)
		share := check.Sampled{
			Value: runs.Mean[0].Mistakes / horizon, SE: runs.SE[0].Mistakes / horizon, Runs: o.Runs,
			Systematic: limit.Errors[0].Error,
		}
		// The standard error of n samples is at most 1/(2√n), so this leaves room for ten of them.
		resolution := 5 / math.Sqrt(float64(o.Runs*o.D*horizon))
		t.Add(share.Agrees(string(activation)+" units", limit.Points[0].Error, resolution))
	}
}
