package dynamics

import (
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

// departure is a way to leave the paper's setting, and a slip that an engine could make in it.
type departure struct {
	id, name string
	apply    claim.Change
	slipName string
	slip     claim.Change
}

// smallD is so small that a term of order 1/d is plain to see.
const smallD = 7

// lateRate is a rate that reads the time of the next step.
type lateRate struct{ model.Rate }

func (r lateRate) Factor(t float64) float64 { return r.Rate.Factor(t + 1.0/smallD) }

// adaptingThreshold queries below a threshold that rises after a mistake, and falls after a right prediction.
type adaptingThreshold struct{ alwaysWrong bool }

func (adaptingThreshold) Variables() []model.Variable {
	return []model.Variable{{Name: "s", Start: 0.3}}
}

func (adaptingThreshold) Prob(s model.State, margin float64) float64 {
	return numeric.Indicator(math.Abs(margin) < s.Memory[0])
}

func (p adaptingThreshold) Rates(s model.State, _ float64, queried, wrong bool) model.Memory {
	wrong = wrong || queried && p.alwaysWrong
	return model.Memory{s.Memory[0] * (2*numeric.Indicator(wrong) - numeric.Indicator(queried))}
}

func departures() []departure {
	// At d = 7 the groups get 2, 3 and 2 coordinates, which are not their shares.
	groups := func(middle float64) *model.Spectrum {
		return &model.Spectrum{Groups: []model.Group{
			{Variance: 3, Share: 0.25, Teacher: 0.2}, {Variance: middle, Share: 0.45, Teacher: 1},
			{Variance: 1, Share: 0.3},
		}}
	}
	each := []departure{
		{"flips", "flipped labels", func(p *model.Problem) { p.Noise.Flip = 0.15 },
			"half as many flips", func(p *model.Problem) { p.Noise.Flip /= 2 }},
		{"probit", "probit noise", func(p *model.Problem) { p.Noise.Sigma = 0.5 },
			"σ² in place of σ", func(p *model.Problem) { p.Noise.Sigma *= p.Noise.Sigma }},
		{"rate", "a rate schedule",
			func(p *model.Problem) { p.Eta, p.Rate = 2*p.Eta, model.Anneal{Tau: 0.3, Power: 1} },
			"the rate of the next step", func(p *model.Problem) { p.Rate = lateRate{p.Rate} }},
		{"decay", "weight decay", func(p *model.Problem) { p.Decay = 0.5 },
			"a factor of 1/(1 + γ/d)", func(p *model.Problem) { p.Decay /= 1 + p.Decay/smallD }},
		{"stateful", "a rule that reads the state",
			func(p *model.Problem) { p.Rule = model.KinouchiCaticha{Noise: p.Noise} },
			"the rule of the first state throughout", func(p *model.Problem) { p.Rule = p.RuleAt(p.Start()) }},
		{"spectrum", "a spectrum", func(p *model.Problem) { p.Spectrum = groups(0.25) },
			"√v in place of one variance", func(p *model.Problem) { p.Spectrum = groups(0.5) }},
		{"memory", "a threshold with slow memory", func(p *model.Problem) { p.Policy = adaptingThreshold{} },
			"a rate that takes every query for a mistake", func(p *model.Problem) {
				p.Policy = adaptingThreshold{alwaysWrong: true}
			}},
	}
	return append(each, departure{"together", "all of these departures at once", func(p *model.Problem) {
		for _, d := range each {
			d.apply(p)
		}
	}, "no flips", func(p *model.Problem) { p.Noise.Flip = 0 }})
}

func engineSettingClaims() (claims []verify.Claim) {
	for _, d := range departures() {
		claims = append(claims, claim.New(verify.Claim{
			ID: "engines/" + d.id, Source: claim.Derived,
			Statement: fmt.Sprintf("Under %s, the reduced and event engines give the same distribution "+
				"of results as the vector engine at d = %d.", d.name, smallD),
			Sides: [2]string{"the reduced chain", "SGD on d-dimensional vectors"},
		}, d.sameLaw, claim.Unchanged, map[string]claim.Change{d.slipName: d.slip}))
	}
	return claims
}

func (d departure) sameLaw(t *claim.T, slip claim.Change) {
	// The angle is small and the threshold low, so that the event engine skips where it can.
	p := from(0.9, 1, problem(model.Perceptron{}, 0.5, model.Inner{K: 0.3}))
	d.apply(&p)
	o := sim.Options{D: smallD, Runs: check.ByTier(t.Env, 4000, 100000), Times: []float64{3}}
	referee := t.Sample("vector", sim.Vector, sim.Each, p, o)[0]
	slip(&p)
	for _, engine := range []sim.Engine{sim.Reduced, sim.Event} {
		chain := t.Sample(string(engine), engine, sim.Each, p, o)[0]
		t.Under("%s", engine).SameLaw(chain, referee, check.ByTier(t.Env, 0.1, 0.02), claim.Independent...)
	}
}
