// Package mixture holds the claims about Gaussian mixtures, and about the
// schedules that are tuned on a mixture or a spectrum.
package mixture

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/reference"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/study"
)

const derived = "derived here"

// Claims returns the claims of this area.
func Claims() []verify.Claim {
	return slices.Concat([]verify.Claim{referenceClaim(), engineClaim(), spreadClaim()},
		limitClaims(), scheduleClaims())
}

// quantities are those that a mixture has, but for the cost, which follows from them.
var quantities = []model.Quantity{model.Norm2, model.Error, model.Queries, model.Mistakes}

// onMixture is a problem with Δ = 0.2 and q0 = 1, on two unlike components in three unlike directions.
func onMixture(rule model.Rule, eta float64, policy model.Policy) model.Problem {
	return model.Problem{Rule: rule, Policy: policy, Eta: eta, Delta: 0.2, Q0: 1, Mixture: &model.Mixture{
		Variances: []float64{2, 0.7, 0.2}, Weights: []float64{0.7, 0.3},
		Means: [][]float64{{1.8, 0.9, 0.6}, {0.3, -0.5, 0.9}},
	}}
}

// misread returns a change of a problem that leaves the original's mixture alone.
func misread(change func(*model.Mixture)) func(*model.Problem) {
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
	return study.ReferenceClaim("mixture/reference",
		"The ODE of a mixture matches an independent implementation to 1e-8.",
		"structured.json", func(c reference.LimitCase) bool { return c.Mixture != nil })
}

func engineClaim() verify.Claim {
	test := func(slip func(*model.Problem)) verify.Test {
		return func(ctx context.Context, env verify.Env) (checks []verify.Check, _ error) {
			for _, d := range []int{3, 6, 12} { // A direction has no rest, a rest of one coordinate, or more.
				p := onMixture(model.Logistic{}, 2, model.CesaBianchi{B: 1})
				p.Decay = 0.2
				o := sim.Options{D: d, Runs: check.ByTier(env, 4000, 100000), Times: []float64{2}, Workers: env.Workers}
				o.Engine, o.Seed = sim.Vector, check.Seed(env, "vector")
				referee, err := study.Sample(ctx, sim.Each, p, o)
				if err != nil {
					return nil, err
				}
				slip(&p)
				o.Engine, o.Seed = sim.Reduced, check.Seed(env, "reduced")
				chain, err := study.Sample(ctx, sim.Each, p, o)
				if err != nil {
					return nil, err
				}
				for _, q := range quantities {
					name, resolution := fmt.Sprintf("d = %d: law of %v", d, q), check.ByTier(env, 0.1, 0.02)
					checks = append(checks, check.SameLaw(name, chain[0][q], referee[0][q], resolution))
				}
			}
			return checks, nil
		}
	}
	return verify.Claim{
		ID: "mixture/engines",
		Statement: "On a mixture in 3 directions, the reduced and vector engines give one distribution of results " +
			"at d = 3, 6 and 12.",
		Source: derived, Sides: [2]string{"the chain by directions", "SGD on d-dimensional vectors"},
		Test:   test(func(*model.Problem) {}),
		Faults: []verify.Fault{{Name: "√v in place of v", Test: test(rootVariance)}},
	}
}

func spreadClaim() verify.Claim {
	p := onMixture(model.Logistic{}, 1.5, model.Inner{K: 1.2})
	p.Decay = 0.2
	test := func(slip func(*model.Problem)) verify.Test {
		return func(ctx context.Context, env verify.Env) ([]verify.Check, error) {
			o := sim.Options{
				D: check.ByTier(env, 240, 900), Runs: check.ByTier(env, 5500, 64000),
				Times: []float64{1}, Seed: env.Seed, Workers: env.Workers,
			}
			assumed := p
			slip(&assumed)
			predicted, err := theory.Fluctuations(ctx, assumed, o.Times)
			if err != nil {
				return nil, err
			}
			spread := study.Spread{Problem: p, Sim: o, Smaller: 5, Resolution: check.ByTier(env, 0.1, 0.03)}
			return spread.Against(ctx, predicted[0], 1)
		}
	}
	return verify.Claim{
		ID:        "mixture/spread",
		Statement: "On a mixture, the spread of SGD is the predicted one, to 10% (full tier: 3%).",
		Source:    derived, Sides: [2]string{"the covariance equation", "the standard deviation of SGD"},
		Test:   test(func(*model.Problem) {}),
		Faults: []verify.Fault{{Name: "√v in place of v", Test: test(rootVariance)}},
	}
}

func concentration(p model.Problem) study.Case {
	return study.Case{
		Problem: p, Times: []float64{3},
		Quick: study.Size{Dims: []int{60, 240}, Runs: 1800, Resolution: 0.1},
		Full:  study.Size{Dims: []int{120, 480, 1920}, Runs: 5000, Resolution: 0.03},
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
	claim := func(id, setting string, p model.Problem, faults ...study.Fault) verify.Claim {
		return concentration(p).Claim(verify.Claim{
			ID: "mixture/" + id, Statement: "On a mixture, SGD concentrates on its ODE " + setting + ".",
			Source: derived,
		}, faults...)
	}
	fromZero := onMixture(model.Perceptron{}, 1, model.KOverT{K: 0.5})
	fromZero.Q0 = 1e-12
	varied := onMixture(model.Hinge{}, 1.5, thrifty{})
	varied.Decay, varied.Rate = 0.3, model.Anneal{Tau: 2, Power: 1}
	return []verify.Claim{
		claim("adatron", "for Adatron with a threshold", onMixture(model.Adatron{}, 1.5, model.Inner{K: 0.7}),
			study.WrongProblem("equal weights", equalWeights), study.WrongProblem("√v in place of v", rootVariance)),
		claim("from-zero", "for the perceptron from w = 0, under K/t", fromZero,
			study.WrongProblem("a start at q0 = 0.1", func(p *model.Problem) { p.Q0 = 0.1 })),
		claim("varied", "with decay, a rate schedule and an uneven policy that reads the state", varied,
			study.WrongProblem("half the decay", func(p *model.Problem) { p.Decay /= 2 }),
			study.WrongProblem("a constant rate", func(p *model.Problem) { p.Rate = nil })),
	}
}
