package model

import "math/rand/v2"

// Policy decides which labels to buy.
//
// A policy may also implement [Edged], [Timed], [Switched], [Bounded] and
// [Blind], and `Validate() error` for its parameters. Lacking one of these fails safe.
type Policy interface {
	// Prob returns the probability, in [0, 1], of querying a sample with this
	// margin. It must be pure, because goroutines share one value.
	Prob(s State, margin float64) float64
}

// PolicyFunc makes a [Policy] of a pure function.
type PolicyFunc func(s State, margin float64) float64

// Prob calls f.
func (f PolicyFunc) Prob(s State, margin float64) float64 { return f(s, margin) }

// Edged is a policy that says where it changes abruptly with the margin.
// Without it the ODE scans the margins for jumps, and a warning gives the resolution of the scan.
type Edged interface {
	// Edges appends the margins at which Prob jumps, or around which it varies
	// quickly. Their order and signs do not matter, and spare ones are harmless.
	Edges(dst []float64, s State) []float64
}

// CheckEdges returns an [ErrNoAnswer] if the policy or the rule is a formula whose
// jumps in the margin cannot all be found at this state.
func (p Problem) CheckEdges(s State) error {
	for _, part := range [...]any{p.Policy, p.Rule} {
		if f, ok := part.(interface{ CheckEdges(State) error }); ok {
			if err := f.CheckEdges(s); err != nil {
				return err
			}
		}
	}
	return nil
}

// Timed is a policy that jumps at known times. Without it the ODE scans
// the time for jumps, and a warning gives the resolution of the scan.
type Timed interface {
	// NextJump returns the first jump after t, or +Inf.
	NextJump(t float64) float64
}

// Switched is a policy that jumps with the state, as when a budget runs out.
// Without it the ODE finds a jump by shrinking its steps, may step over a short
// window, and predicts no spread from then on.
type Switched interface {
	// Switches appends numbers that are continuous in the state, as many for one
	// state as for another. Prob may jump where one turns negative or ceases to be:
	// a policy that stops unless s.Queries < 2 appends s.Queries − 2. Spare ones
	// are harmless.
	Switches(dst []float64, s State) []float64
}

// Bounded is a policy that says how far from the boundary it can query. The
// event engine needs this to skip samples.
type Bounded interface {
	// Reach promises that Prob is 0 wherever |ω| > margin, at all times from s.T
	// up to but not including until, while the rest of s stays as it is. Either
	// result may be +Inf.
	Reach(s State) (margin, until float64)
}

// Blind is a policy that says whether it does without the teacher, that is
// without State.Overlap and State.Perp. Only a blind policy runs on real data.
type Blind interface {
	// Blind reports whether Prob is the same for every teacher.
	Blind() bool
}

// IsBlind reports whether a policy, an [Adaptive] or a [Stateful] rule declares itself [Blind].
func IsBlind(part any) bool {
	blind, ok := part.(Blind)
	return ok && blind.Blind()
}

// Adaptive is a policy whose memory can change much in one step. It can be simulated, but has no ODE.
// It may have a method `SettlesBy() float64`: the dimension below which its runs say nothing of their limit.
type Adaptive interface {
	// Start returns a fresh selector for one run in dimension d. The selector
	// must draw any randomness of its own from r.
	Start(d int, r *rand.Rand) Selector
}

// Selector is an [Adaptive] rule during one run. For each sample it gets one
// call of Prob and then one of Observe.
type Selector interface {
	// Prob is as in [Policy], but may read and change the selector's memory.
	Prob(s State, margin float64) float64
	// Observe reports whether the label was bought and, only if so, whether
	// the student had it wrong.
	Observe(queried, wrong bool)
}
