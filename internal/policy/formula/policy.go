package formula

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/model"
)

// Policy is a formula for the probability of a query. It implements every capability of a [model.Policy].
type Policy struct {
	*Expr
	variables []model.Variable
	rates     []*node           // of each variable
	byOutcome [outcomes][]*node // the same, with numbers in place of queried and wrong
}

// The outcomes of a sample.
const (
	skipped = iota
	queriedRight
	queriedWrong
	outcomes
)

func outcome(queried, wrong bool) int {
	switch {
	case !queried:
		return skipped
	case wrong:
		return queriedWrong
	}
	return queriedRight
}

// Compile returns the policy that text describes. Each parameter must have one value: see [Parse].
// A formula whose rates read d cannot be run as it is: see [Policy.Assign].
func Compile(text string, c Constants) (*Policy, error) {
	t, err := policySubject.compile(text, c)
	if err != nil {
		return nil, err
	}
	for _, v := range t.variables {
		if model.Overflowed(v.Start) {
			return nil, fail.Invalid("the variable %s starts at %g, and must start within ±1e100", v.Name, v.Start)
		}
	}
	byOutcome := ratesByOutcome(t.rates, math.NaN())
	return &Policy{newExpr(text, t.root, slices.Concat(byOutcome[:]...)...), t.variables, t.rates, byOutcome}, nil
}

// ratesByOutcome returns the rates in dimension d, after each outcome.
func ratesByOutcome(rates []*node, d float64) (byOutcome [outcomes][]*node) {
	for _, rate := range rates {
		rate = rate.with(dimensionVar, d)
		queried := rate.with(queriedVar, 1)
		byOutcome[skipped] = append(byOutcome[skipped], rate.with(queriedVar|wrongVar, 0))
		byOutcome[queriedRight] = append(byOutcome[queriedRight], queried.with(wrongVar, 0))
		byOutcome[queriedWrong] = append(byOutcome[queriedWrong], queried.with(wrongVar, 1))
	}
	return byOutcome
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
	p.byOutcome = ratesByOutcome(p.rates, float64(d))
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
