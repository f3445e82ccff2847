// Package mixture holds the claims about Gaussian mixtures, and about the
// schedules that are tuned on a mixture or a spectrum.
package mixture

import (
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/reference"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

// Claims returns the claims of this area.
func Claims() []verify.Claim {
	return slices.Concat([]verify.Claim{referenceClaim(), engineClaim(), spreadClaim()},
		limitClaims(), scheduleClaims())
}

// onMixture is a problem with Δ = 0.2 and q0 = 1, on two unlike components in three unlike directions.
func onMixture(rule model.Rule, eta float64, policy model.Policy) model.Problem {
	return model.Problem{Rule: rule, Policy: policy, Eta: eta, Delta: 0.2, Q0: 1, Mixture: &model.Mixture{
		Variances: []float64{2, 0.7, 0.2}, Weights: []float64{0.7, 0.3},
		Means: [][]float64{{1.8, 0.9, 0.6}, {0.3, -0.5, 0.9}},
	}}
}

// misread returns a change of a problem that leaves the original's mixture alone.
func misread(change func(*model.Mixture)) claim.Change {
	return func(p *model.Problem) {
		m := *p.Mixture
		change(&m)
		p.Mixture = &m
	}
}

var (
	equalWeights = misread(func(m *model.Mixture) { m.Weights = []float64{0.5, 0.5} })
	rootVariance = misread(func(m *model.Mixture) {
		m.Variances = slices.Clone(m.Variances)
		for i, v := range m.Variances {
			m.Variances[i] = math.Sqrt(v)
		}
	})
)

func referenceClaim() verify.Claim {
	return claim.Reference(verify.Claim{
		ID: "mixture/reference", Source: "golden/reference/structured.json",
		Statement: "The ODE of a mixture matches an independent implementation to 1e-8.",
	}, claim.Limits(func() ([]reference.LimitCase, error) {
		cases, err := reference.Load[[]reference.LimitCase]("structured.json")
		return slices.DeleteFunc(cases, func(c reference.LimitCase) bool { return c.Mixture == nil }), err
	}), 0.0001)
}

func engineClaim() verify.Claim {
	return claim.New(verify.Claim{
		ID: "mixture/engines", Source: claim.Derived,
		Statement: "On a mixture in 3 directions, the reduced and vector engines give one distribution of results " +
			"at d = 3, 6 and 12.",
		Sides: [2]string{"the chain by directions", "SGD on d-dimensional vectors"},
	}, sameLaw, claim.Unchanged, map[string]claim.Change{"√v in place of v": rootVariance})
}

func sameLaw(t *claim.T, slip claim.Change) {
	for _, d := range []int{3, 6, 12} { // A direction has no rest, a rest of one coordinate, or more.
		p := onMixture(model.Logistic{}, 2, model.CesaBianchi{B: 1})
		p.Decay = 0.2
		o := sim.Options{D: d, Runs: check.ByTier(t.Env, 4000, 100000), Times: []float64{2}}
		referee := t.Sample("vector", sim.Vector, sim.Each, p, o)[0]
		slip(&p)
		chain := t.Sample("reduced", sim.Reduced, sim.Each, p, o)[0]
		t.Under("d = %d", d).SameLaw(chain, referee, check.ByTier(t.Env, 0.1, 0.02),
			model.Norm2, model.Error, model.Queries, model.Mistakes)
	}
}

func spreadClaim() verify.Claim {
	p := onMixture(model.Logistic{}, 1.5, model.Inner{K: 1.2})
	p.Decay = 0.2
	return claim.Study{
		Problem: p, Times: []float64{1},
		Quick: claim.Size{Dims: []int{48, 240}, Runs: 5500, Resolution: 0.1},
		Full:  claim.Size{Dims: []int{180, 900}, Runs: 64000, Resolution: 0.03},
	}.SpreadClaim(verify.Claim{
		ID:        "mixture/spread",
		Statement: "On a mixture, the spread of SGD is the predicted one, to 10% (full tier: 3%).",
	}, map[string]claim.Prediction{"√v in place of v": {Change: rootVariance}})
}

func concentration(p model.Problem) claim.Study {
	return claim.Study{
		Problem: p, Times: []float64{3},
		Quick: claim.Size{Dims: []int{60, 240}, Runs: 1800, Resolution: 0.1},
		Full:  claim.Size{Dims: []int{120, 480, 1920}, Runs: 5000, Resolution: 0.03},
	}
}

// thrifty is a blind policy that reads the norm and the queries, and is not even.
type thrifty struct{}

func (thrifty) Prob(s model.State, margin float64) float64 {
	return 1 / (1 + s.Queries*math.Exp(2*margin)/s.Norm2)
}
func (thrifty) Edges(dst []float64, _ model.State) []float64 { return dst }
func (thrifty) NextJump(float64) float64                     { return math.Inf(1) }
func (thrifty) Blind() bool                                  { return true }

func limitClaims() []verify.Claim {
	limit := func(id, setting string, p model.Problem, faults ...claim.Fault) verify.Claim {
		return concentration(p).Claim(verify.Claim{
			ID: "mixture/" + id, Statement: "On a mixture, SGD concentrates on its ODE " + setting + ".",
			Source: claim.Derived,
		}, faults...)
	}
	fromZero := onMixture(model.Perceptron{}, 1, model.KOverT{K: 0.5})
	fromZero.Q0 = 1e-12
	varied := onMixture(model.Hinge{}, 1.5, thrifty{})
	varied.Decay, varied.Rate = 0.3, model.Anneal{Tau: 2, Power: 1}
	return []verify.Claim{
		limit("adatron", "for Adatron with a threshold", onMixture(model.Adatron{}, 1.5, model.Inner{K: 0.7}),
			claim.WrongProblem("equal weights", equalWeights), claim.WrongProblem("√v in place of v", rootVariance)),
		limit("from-zero", "for the perceptron from w = 0, under K/t", fromZero,
			claim.WrongProblem("a start at q0 = 0.1", func(p *model.Problem) { p.Q0 = 0.1 })),
		limit("varied", "with decay, a rate schedule and an uneven policy that reads the state", varied,
			claim.WrongProblem("half the decay", func(p *model.Problem) { p.Decay /= 2 }),
			claim.WrongProblem("a constant rate", func(p *model.Problem) { p.Rate = nil })),
	}
}
