package sim

import (
	"math"
	"math/rand/v2"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/model"
)

// learner is the part of a run that every engine shares: the counts, the
// random stream, and the decision on each sample.
type learner struct {
	problem model.Problem
	d       int
	rate    float64 // η/d

	source   rng.Source
	policy   model.Policy
	selector model.Selector // the policy again, if it has memory
	state    model.State

	step, queries, mistakes int64
}

func newLearner(p model.Problem, d int) *learner {
	return &learner{problem: p, d: d, rate: p.Eta / float64(d), policy: p.Policy}
}

func (l *learner) reset(seed uint64, run int) {
	l.source.Reset(seed, uint64(l.d), uint64(run))
	l.state = l.problem.Start()
	l.step, l.queries, l.mistakes = 0, 0, 0
	if l.problem.Adaptive != nil {
		l.selector = l.problem.Adaptive.Start(l.d, rand.New(&l.source))
		l.policy = l.selector
	}
}

func (l *learner) time() float64 { return float64(l.step) / float64(l.d) }

// stamp brings the state's time and queries up to date.
func (l *learner) stamp() { l.state.T, l.state.Queries = l.time(), float64(l.queries)/float64(l.d) }

// decide takes the step of a sample with margin ω and teacher's field λ, and
// counts it. It returns c = η g(yω) y/d, or 0 without a query: the caller must
// then add c √d x to the student.
func (l *learner) decide(margin, field float64) (c float64, err error) {
	l.stamp()
	// Copying the state whole would load two fresh stores at once, and stall the CPU.
	s := &l.state
	prob := l.policy.Prob(model.State{T: s.T, Norm2: s.Norm2, Queries: s.Queries, Overlap: s.Overlap, Perp: s.Perp}, margin)
	if !(0 <= prob && prob <= 1) {
		return 0, &model.ProbError{T: l.state.T, Margin: margin, Prob: prob}
	}
	l.step++
	label := math.Copysign(1, field)
	h := label * margin
	queried := prob == 1 || prob > 0 && l.source.Float64() < prob
	if l.selector != nil {
		l.selector.Observe(queried, queried && h < 0)
	}
	if !queried {
		l.mistakes += count(h < 0)
		return 0, nil
	}
	l.queries++
	gain := l.problem.Rule.Gain(h)
	if math.IsNaN(gain) {
		return 0, fail.Invalid("the rule's gain is NaN at h = %g", h)
	}
	return l.rate * gain * label, nil
}

// update applies m ← m + cλ and b² ← (b + cn)² + c² χ², given a draw of χ²(d − 2).
func (l *learner) update(c, field, across, rest float64) {
	s := &l.state
	inPlane := s.Perp + c*across
	perp2 := inPlane*inPlane + c*c*rest
	s.Overlap += c * field
	s.Perp = math.Sqrt(perp2)
	s.Norm2 = s.Overlap*s.Overlap + perp2
}

func (l *learner) point() model.Point {
	l.stamp()
	return l.problem.Measure(l.state, float64(l.mistakes)/float64(l.d))
}

// count compiles to a flag move, where a branch on noise would be mispredicted.
func count(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}
