package model

import (
	"cmp"
	"fmt"
	"math"
)

// MaxNorm2 bounds q. A computation in which q rises past it, or falls below
// its inverse, ends with [ErrDiverged]; squares of q then still fit a float64.
const MaxNorm2 = 1e100

// maxScale bounds η, Δ, q0, 1/q0 and t, so that their products stay finite.
const maxScale = 1e30

// Problem is one learning problem. Set exactly one of Policy and Adaptive.
type Problem struct {
	Rule     Rule
	Policy   Policy
	Adaptive Adaptive

	Eta   float64 // learning rate η > 0
	Delta float64 // price of a label Δ ≥ 0, where a mistake costs 1
	M0    float64 // overlap at t = 0, with M0² < Q0
	Q0    float64 // squared norm at t = 0

	// The zero values of the rest give the paper's setting. See [Problem.Only].
	Noise    Noise
	Rate     Rate    // nil for a constant η
	Decay    float64 // γ from 0 to 1e6: w ← (1 − γ/d) w at every sample, once its margin is read
	Spectrum *Spectrum
	Mixture  *Mixture // in place of the teacher, so with no Noise, Spectrum or M0
	Network  *Network // in place of the linear student, with its own start in place of M0 and Q0
}

// Validate returns a [*ParamError] for the first parameter out of range.
func (p Problem) Validate() error {
	return cmp.Or(
		p.ValidateLearner(),
		require((p.Policy == nil) != (p.Adaptive == nil), "policy", "(unset or set twice)",
			"set exactly one of Policy and Adaptive"),
		validateOwn(p.Policy),
		validateOwn(p.Adaptive),
		validateVariables(p.Policy),
		p.needsNoTeacher("policy", p.Policy, p.Adaptive),
		p.validateNetworkPolicy(),
	)
}

// ValidateLearner is [Problem.Validate] for a problem whose policy is still to be chosen.
func (p Problem) ValidateLearner() error {
	stateful, _ := p.Rule.(Stateful)
	return cmp.Or(
		require(p.Rule != nil, "rule", "(unset)", "a problem needs a rule"),
		validateOwn(p.Rule),
		validateDegree(p.Rule),
		require(0 < p.Eta && p.Eta <= maxScale, "eta", p.Eta, "must be above 0 and at most 1e30"),
		validateDelta(p.Delta),
		p.validateStudent(),
		p.validateSetting(),
		p.needsNoTeacher("rule", stateful),
	)
}

func (p Problem) validateStudent() error {
	if p.Network != nil {
		return p.validateNetwork()
	}
	return cmp.Or(
		require(1/maxScale <= p.Q0 && p.Q0 <= maxScale, "q0", p.Q0, "must be from 1e-30 to 1e30"),
		require(p.M0*p.M0 < p.Q0, "m0", p.M0, fmt.Sprintf("must have m0² < q0, and q0 is %g", p.Q0)),
	)
}

func (p Problem) validateSetting() error {
	_, needsOverlap := p.Rule.(KinouchiCaticha)
	err := cmp.Or(
		p.Noise.Validate(),
		validateOwn(p.Rate),
		require(0 <= p.Decay && p.Decay <= 1e6, "decay", p.Decay, "must be from 0 to 1e6"),
	)
	if p.Spectrum != nil {
		err = cmp.Or(err, p.Spectrum.Validate())
	}
	if p.Mixture != nil {
		noTeacher := p.Noise == Noise{} && p.Spectrum == nil && p.M0 == 0
		err = cmp.Or(err, p.Mixture.Validate(), require(noTeacher, "mixture", p.Mixture,
			"it takes the place of the teacher, so it cannot go with label noise, a spectrum or m0"))
	}
	return cmp.Or(err, require(p.M0 > 0 || !needsOverlap || p.Mixture != nil, "m0", p.M0,
		"must be above 0 for kinouchi-caticha, whose gain is infinite at m = 0"))
}

func validateDelta(delta float64) error {
	return require(0 <= delta && delta <= maxScale, "delta", delta, "must be from 0 to 1e30")
}

func validateOwn(part any) error {
	if v, ok := part.(interface{ Validate() error }); ok {
		return v.Validate()
	}
	return nil
}

// Start returns the state at t = 0: m = M0, q = Q0, no queries, and a fresh memory if the policy has one.
func (p Problem) Start() State {
	if p.Network != nil {
		return p.Network.state(StartMemory(p.Policy))
	}
	perp := math.Sqrt(math.FMA(-p.M0, p.M0, p.Q0))
	return State{Norm2: p.Q0, Overlap: p.M0, Perp: perp, Memory: StartMemory(p.Policy)}
}

// Measure returns the quantities of a state that has made this many mistakes (over d):
// the error is θ/π, and the cost is mistakes + Δ·queries.
func (p Problem) Measure(s State, mistakes float64) Point {
	point := Point{
		T: s.T, Overlap: s.Overlap, Norm2: s.Norm2, Error: s.Angle() / math.Pi,
		Queries: s.Queries, Mistakes: mistakes, Cost: mistakes + p.Delta*s.Queries,
	}
	if s.Memory != nil {
		point.Memory = *s.Memory
	}
	return point
}

// ValidateTimes returns a [*ParamError] unless there is at least one output
// time, all lie from 0 to 1e30, and none comes before the one ahead of it.
func ValidateTimes(times []float64) error {
	if len(times) == 0 {
		return &ParamError{Param: "times", Value: "(empty)", Reason: "needs at least one time"}
	}
	previous := 0.0
	for _, t := range times {
		if err := cmp.Or(
			require(0 <= t && t <= maxScale, "times", t, "must be from 0 to 1e30"),
			require(t >= previous, "times", t, "must be in increasing order"),
		); err != nil {
			return err
		}
		previous = t
	}
	return nil
}
