// Package wellformed tests that a policy or a rule keeps the promises of package model.
//
// It probes the states that a few short runs visit, so a policy is not blamed
// for a state that it never meets. A probe can refute a promise, not prove it.
package wellformed

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
)

// Finding is the outcome for one promise.
type Finding struct {
	ID        string
	Statement string
	Err       error // a counter-example, or nil
}

// Check tests each promise that the problem's policy makes, up to a horizon. It
// returns an error if the runs cannot be made, and a [*model.ProbError] if the
// policy gives something that is no probability.
func Check(ctx context.Context, p model.Problem, horizon float64, seed uint64) ([]Finding, error) {
	states, err := visit(ctx, p, horizon, seed)
	if err != nil {
		return nil, err
	}
	findings := []Finding{{ID: "range", Statement: "The probability is from 0 to 1"}}
	if p.Policy == nil {
		return findings, nil
	}
	probes := probersOf(p.Policy, states)
	if err := probes[0].checkRange(); err != nil {
		return nil, err
	}
	add := func(id, statement string, test func(prober) error) {
		var err error
		for i := 0; i < len(probes) && err == nil; i++ {
			err = test(probes[i])
		}
		findings = append(findings, Finding{id, statement, err})
	}
	add("pure", "The same state and margin give the same probability", prober.pure)
	if findings[1].Err != nil {
		return findings, nil // The other probes would only be confused.
	}
	if _, ok := p.Policy.(model.Edged); ok {
		add("edges", "Each jump in the margin is among its edges", prober.edges)
	}
	_, timed := p.Policy.(model.Timed)
	if _, switched := p.Policy.(model.Switched); timed || switched {
		add("jumps", "Each jump in time or state is declared", prober.jumps)
	}
	if bounded, ok := p.Policy.(model.Bounded); ok {
		const statement = "It never queries a margin larger than the bound that it declares"
		findings = append(findings, Finding{"reach", statement, probes[0].reach(bounded, horizon)})
	}
	if model.IsBlind(p.Policy) {
		add("blind", "It does not read the teacher", prober.blind)
	}
	return findings, nil
}

// visit returns the states of one run at a small d, from t = 0 to the horizon.
func visit(ctx context.Context, p model.Problem, horizon float64, seed uint64) ([]model.State, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	const steps, even, halvings = 1e6, 32, 40
	times := []float64{0}
	for i := range even {
		times = append(times, horizon*float64(i+1)/even)
	}
	for i := range halvings {
		times = append(times, math.Ldexp(horizon/even, -i-1))
	}
	slices.Sort(times)
	var states []model.State
	// One worker, since an impure policy may not survive more.
	d := dimensionFor(p, min(max(steps/horizon, 32), 1000))
	o := sim.Options{D: d, Runs: 1, Times: times, Seed: seed, Workers: 1}
	if horizon <= steps && p.Mixture == nil { // This engine does not rely on the reach, which is yet to be tested.
		o.Engine = sim.Reduced
	}
	err := sim.Each(ctx, p, o, func(_ int, run []model.Point) error {
		for _, x := range run {
			states = append(states, x.State())
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	start := p.Start() // Its m and q have not been rounded.
	start.Memory = states[0].Memory
	states[0] = start
	return slices.CompactFunc(states, func(a, b model.State) bool { return a.T == b.T }), nil
}

// dimensionFor returns a dimension, of at least d, in which the problem's setting can run.
func dimensionFor(p model.Problem, d float64) int {
	d = max(d, 2*p.Decay)
	if p.Spectrum != nil {
		for _, g := range p.Spectrum.Normalised() {
			d = max(d, 3/g.Share)
		}
	}
	if p.Mixture != nil {
		return p.Mixture.Dimension(int(math.Ceil(d)))
	}
	return int(d)
}

// withAngle returns s with the student at this angle from the teacher.
func withAngle(s model.State, angle float64) model.State {
	sin, cos := math.Sincos(angle)
	s.Overlap, s.Perp = math.Sqrt(s.Norm2)*cos, math.Sqrt(s.Norm2)*sin
	return s
}

// prober tests one function of a policy: its probability, or the rate of a variable after one outcome.
type prober struct {
	policy model.Policy
	states []model.State
	name   string
	eval   func(s model.State, margin float64) float64
}

// probersOf returns the prober of the probability, and then one for each variable and outcome.
func probersOf(policy model.Policy, states []model.State) []prober {
	probes := []prober{{policy, states, "Prob", policy.Prob}}
	for i, v := range model.Variables(policy) {
		for k, outcome := range []string{"no query", "a right prediction", "a wrong prediction"} {
			rate := func(s model.State, margin float64) float64 {
				return policy.(model.Remembering).Rates(s, margin, k > 0, k > 1)[i]
			}
			probes = append(probes, prober{policy, states, "the rate of " + v.Name + " after " + outcome, rate})
		}
	}
	return probes
}

// sizes returns increasing values of |ω|/√q: from 1e-12, each half as large again
// as the last but at most spacing further, to 12, where the ODE's integrals stop.
func sizes(spacing float64) (u []float64) {
	for x := 1e-12; x < 12; x += min(x/2, spacing) {
		u = append(u, x)
	}
	return u
}

var coarseSizes, fineSizes = sizes(0.1), sizes(0.005)

// margins returns the coarse probes of a state, with both signs.
func margins(s model.State) (all []float64) {
	for _, u := range coarseSizes {
		all = append(all, u*math.Sqrt(s.Norm2), -u*math.Sqrt(s.Norm2))
	}
	return all
}

func (p prober) checkRange() error {
	for _, s := range p.states {
		for _, margin := range margins(s) {
			if prob := p.eval(s, margin); !(0 <= prob && prob <= 1) {
				return model.NewProbError(p.policy, s, margin, prob)
			}
		}
	}
	return nil
}

// same counts two NaNs as equal, since a rate may be NaN after an outcome that cannot occur.
func same(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }

// pure makes each call twice, in opposite orders.
func (p prober) pure() error {
	type call struct {
		state          model.State
		margin, result float64
	}
	var calls []call
	for _, s := range p.states {
		for _, margin := range margins(s) {
			calls = append(calls, call{s, margin, p.eval(s, margin)})
		}
	}
	for _, c := range slices.Backward(calls) {
		if again := p.eval(c.state, c.margin); !same(again, c.result) {
			return fmt.Errorf("at t = %.6g and margin = %.6g, %s gave %g and later %g; a policy with memory must be "+
				"a model.Adaptive or a model.Remembering", c.state.T, c.margin, p.name, c.result, again)
		}
	}
	return nil
}

func (p prober) blind() error {
	for _, s := range p.states {
		for _, angle := range []float64{1e-6, 0.1, 1, 2.5} {
			other := withAngle(s, angle)
			for _, margin := range margins(s) {
				if a, b := p.eval(s, margin), p.eval(other, margin); !same(a, b) {
					return fmt.Errorf("at t = %.6g and margin = %.6g, %s is %g if m = %.6g but %g if m = %.6g",
						s.T, margin, p.name, a, s.Overlap, b, other.Overlap)
				}
			}
		}
	}
	return nil
}

func (p prober) reach(bounded model.Bounded, horizon float64) error {
	for _, s := range p.states {
		reach, until := bounded.Reach(s)
		if !(reach >= 0 && until >= s.T) {
			return fmt.Errorf("at t = %.6g, Reach gave the margin %g until %g", s.T, reach, until)
		}
		if until == s.T || math.IsInf(reach, 1) {
			continue
		}
		beyond := slices.DeleteFunc(margins(s), func(margin float64) bool { return math.Abs(margin) <= reach })
		edge := reach*(1+1e-12) + 1e-50
		beyond = append(beyond, edge, -edge)
		last, later := max(min(math.Nextafter(until, 0), horizon), s.T), s
		for _, share := range []float64{0, 0.1, 0.3, 0.5, 0.8, 1} {
			later.T = min(s.T+share*(last-s.T), last)
			for _, margin := range beyond {
				if prob := p.policy.Prob(later, margin); prob != 0 {
					return fmt.Errorf("at t = %.6g, Reach promised 0 beyond %.6g until %.6g, "+
						"but Prob is %g at t = %.6g and margin = %.6g", s.T, reach, until, prob, later.T, margin)
				}
			}
		}
	}
	return nil
}
