package formula

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/internal/num/array"
	"github.com/margincheck/margincheck/internal/policy/formula/interval"
	"github.com/margincheck/margincheck/model"
)

// Policy is a formula for the probability of a query. It implements every capability of a [model.Policy].
type Policy struct {
	*Expr
	variables []model.Variable
	rates     []*node    // of each variable
	byOutcome [3][]*node // the same after each [outcome], with numbers in place of queried, wrong and d
}

// outcome numbers what can happen to a sample: 0 without a query, 1 for a right prediction, and 2 for a wrong one.
func outcome(queried, wrong bool) uint64 { return array.Bit(queried) + array.Bit(queried && wrong) }

// Compile returns the policy that text describes. Each parameter must have one value: see [Parse].
// A formula whose rates read d cannot be run as it is: see [Policy.Assign].
func Compile(text string, c Constants) (*Policy, error) { return policySubject.compile(text, c) }

// setDimension sets byOutcome to the rates in dimension d.
func (p *Policy) setDimension(d float64) {
	clear(p.byOutcome[:])
	for _, rate := range p.rates {
		rate = rate.with(dimensionVar, d)
		skipped, queried := rate.with(queriedVar|wrongVar, 0), rate.with(queriedVar, 1)
		for k, n := range []*node{skipped, queried.with(wrongVar, 0), queried.with(wrongVar, 1)} {
			p.byOutcome[k] = append(p.byOutcome[k], n)
		}
	}
}

// Assign gives the problem this policy, or the built-in one that does the same. If a rate
// reads d, its variable does not concentrate, so the problem gets a [model.Adaptive] instead.
func (p *Policy) Assign(problem *model.Problem) {
	problem.Policy, problem.Adaptive = p.Lowered(), nil
	if slices.ContainsFunc(p.rates, func(rate *node) bool { return rate.reads&dimensionVar != 0 }) {
		problem.Policy, problem.Adaptive = nil, adaptive{p}
	}
}

// A value that is outside [0, 1] by less than this counts as the nearer end.
const rounding = 1e-15

// Prob evaluates the formula.
func (p *Policy) Prob(s model.State, margin float64) float64 {
	prob := p.root.eval(s, margin)
	if -rounding < prob && prob < 0 {
		return 0
	}
	if 1 < prob && prob-1 < rounding {
		return 1
	}
	return prob
}

// Variables lists those with memory, in the order of their starts.
func (p *Policy) Variables() []model.Variable { return p.variables }

// Rates evaluates the rate of each variable.
func (p *Policy) Rates(s model.State, margin float64, queried, wrong bool) (rates model.Memory) {
	for i, rate := range p.byOutcome[outcome(queried, wrong)] {
		rates[i] = rate.eval(s, margin)
	}
	return rates
}

// ExplainRate names the term that makes the rate of a variable NaN here, or returns "".
func (p *Policy) ExplainRate(variable int, s model.State, margin float64, queried, wrong bool) string {
	return p.byOutcome[outcome(queried, wrong)][variable].explain(s, margin)
}

// adaptive is a formula whose rates read d.
type adaptive struct{ policy *Policy }

func (a adaptive) Blind() bool    { return a.policy.Blind() }
func (a adaptive) String() string { return a.policy.String() }

func (a adaptive) Start(d int, _ *rand.Rand) model.Selector {
	p := *a.policy
	p.setDimension(float64(d))
	return &selector{policy: &p, d: d, state: model.State{Memory: model.StartMemory(&p)}}
}

// selector is an [adaptive] formula during one run.
type selector struct {
	policy *Policy
	d      int
	state  model.State // before the present sample
	margin float64
	failed error // of a variable. A selector returns no error, so its next probability is NaN.
}

func (s *selector) Prob(state model.State, margin float64) float64 {
	if s.failed != nil {
		return math.NaN()
	}
	state.Memory = s.state.Memory
	s.state, s.margin = state, margin
	return s.policy.Prob(state, margin)
}

func (s *selector) Observe(queried, wrong bool) {
	s.failed = model.Remember(s.policy, s.state, s.margin, queried, wrong, s.d)
}

func (s *selector) Explain(model.State, float64) string {
	if s.failed == nil {
		return s.policy.Explain(s.state, s.margin)
	}
	cause, _, _ := strings.Cut(s.failed.Error(), ": ")
	return cause
}

// Reach returns a size beyond which the formula's bounds are 0, up to the time 2t or the next jump.
func (p *Policy) Reach(s model.State) (margin, until float64) {
	const firstStretch = 1e-3
	b := box{state: s, wide: marginVar}
	until = math.Inf(1)
	if p.root.reads&timeVar != 0 {
		until = max(2*s.T, firstStretch)
		until = min(until, p.jumpBefore(s.T, until))
		b.wide, b.time = marginVar|timeVar, interval.New(s.T, math.Nextafter(until, 0))
	}
	if p.zeroFrom(&b, 0) {
		return 0, until
	}
	// The event engine asks after every event, so a plain threshold is tried before any search.
	if len(p.inMargin) == 1 {
		if threshold := p.inMargin[0].threshold(); threshold != nil {
			if size := threshold.enclose(&b).Hi; size >= 0 && p.zeroFrom(&b, math.Nextafter(size, farthest)) {
				return size, until
			}
		}
	}
	return p.searchReach(&b), until
}

// zeroFrom reports whether the formula is 0 throughout the box, for margins of this size or more.
func (p *Policy) zeroFrom(b *box, size float64) bool {
	for _, sign := range p.signs {
		b.margin = interval.New(min(sign*size, sign*farthest), max(sign*size, sign*farthest))
		if p.root.enclose(b) != interval.Point(0) {
			return false
		}
	}
	return true
}

// searchReach bisects the bit patterns of sizes, for the least from which the formula is known to be 0.
func (p *Policy) searchReach(b *box) float64 {
	const grain = 1 << 48 // 1/16 of an octave
	inside, beyond := uint64(0), math.Float64bits(math.Sqrt(farthest))
	if !p.zeroFrom(b, math.Float64frombits(beyond)) {
		return math.Inf(1)
	}
	for beyond-inside > grain {
		if middle := inside + (beyond-inside)/2; p.zeroFrom(b, math.Float64frombits(middle)) {
			beyond = middle
		} else {
			inside = middle
		}
	}
	return math.Float64frombits(beyond)
}
