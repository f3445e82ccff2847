package laws

import (
	"cmp"
	"fmt"
	"math"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

// A slip gives the event engine another policy, or replaces that engine. It is tried on the first case only.
type slip struct {
	policy model.Policy
	engine sim.Engine
}

func engineClaim() verify.Claim {
	return claim.New(verify.Claim{
		ID: "laws/event-engine", Source: claim.Derived,
		Statement: "The event engine skips steps, yet has the vector engine's law, for policies of the state, " +
			"time and chance.",
		Sides: [2]string{"the event engine", "the vector engine"},
	}, sameLawAsVector, slip{}, map[string]slip{
		"a threshold 10% too narrow": {policy: model.MyopicCost(0.124, model.Noise{})},
		"no step skipped":            {engine: sim.Reduced},
	})
}

// coin queries with probability 0.6 inside |ω| < 6/t.
type coin struct{ model.KOverT }

func (c coin) Prob(s model.State, margin float64) float64 { return 0.6 * c.KOverT.Prob(s, margin) }

// lopsided reads its own queries, favours positive margins, and widens at t = 30.
type lopsided struct{}

func (p lopsided) Prob(s model.State, margin float64) float64 {
	if reach, _ := p.Reach(s); -reach/3 < margin && margin < reach {
		return 1
	}
	return 0
}

func (lopsided) Reach(s model.State) (margin, until float64) {
	if s.T < 30 {
		return 0.2 / (1 + s.Queries), 30
	}
	return 0.8 / (1 + s.Queries), math.Inf(1)
}

type engineCase struct {
	name     string
	problem  model.Problem
	fullOnly bool
}

func engineCases() []engineCase {
	ahead := func(p model.Problem) model.Problem {
		p.M0 = 0.8
		return p
	}
	return []engineCase{
		{"myopic-cost", myopic(model.Adatron{}, 1.5, 0.1), false},
		{"0.6 inside 6/t", ahead(problem(model.Adatron{}, coin{model.KOverT{K: 6}}, 2, 0.1)), false},
		{"lopsided", ahead(problem(model.Perceptron{}, lopsided{}, 0.5, 0.1)), false},
		{"k-over-t:9", problem(model.Adatron{}, model.KOverT{K: 9}, 2, 0.1), true},
		{"logistic myopic-cost", myopic(model.Logistic{}, 1, 0.2), true},
	}
}

func sameLawAsVector(t *claim.T, wrong slip) {
	cases := engineCases()
	if wrong != (slip{}) {
		cases = cases[:1]
	}
	for _, d := range check.ByTier(t.Env, []int{6}, []int{2, 8}) {
		for _, c := range cases {
			if !c.fullOnly || t.Full && d > 2 {
				c.compare(t, d, wrong)
			}
		}
	}
}

func (c engineCase) compare(t *claim.T, d int, wrong slip) {
	label, resolution := fmt.Sprintf("%s, d = %d", c.name, d), check.ByTier(t.Env, 0.17, 0.06)
	t = t.Under("%s", label)
	o := sim.Options{D: d, Runs: check.ByTier(t.Env, 2000, 15000), Times: []float64{8, 60}}
	p, engine := c.problem, cmp.Or(wrong.engine, sim.Event)
	vector := t.Sample(label+" vector", sim.Vector, sim.Each, p, o)
	p.Policy = cmp.Or(wrong.policy, p.Policy)
	event := t.Sample(label+" event", engine, sim.Each, p, o)
	for i, time := range o.Times {
		t.Under("t = %g", time).SameLaw(event[i], vector[i], resolution,
			model.Norm2, model.Error, model.Queries, model.Mistakes)
	}
	// A shift shows sooner in a mean than in the distance between two laws.
	for _, q := range []model.Quantity{model.Queries, model.Mistakes} {
		name := fmt.Sprintf("mean of %s at t = %g", q, o.Times[1])
		t.Add(check.SameMean(name, event[1][q], vector[1][q], 2.5*resolution))
	}

	// The comparison must not be one of ordinary steps alone.
	o.Runs, o.Engine, o.Seed = 400, engine, check.Seed(t.Env, label+" event")
	share := check.Sampled{
		Value: t.Ensemble(p, o).Events / (o.Times[1] * float64(d)),
		SE:    0.5 / math.Sqrt(float64(o.Runs)), Runs: o.Runs, // the most that a share can vary
	}
	t.Add(share.Below("share of the steps that were looked at", 0.75))
}
