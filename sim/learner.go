package sim

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/array"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/policy/formula"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim/internal/kernel"
)

// learner is the part of a run that every engine shares: the counts, the
// random stream, and the decision on each sample.
type learner struct {
	problem  model.Problem
	d        int
	groups   []group
	noise    model.Noise    // what decide adds to a label
	stateful model.Stateful // the rule again, if it reads the state
	keep     float64        // 1 − γ/d
	rate     float64        // η/d

	source      rng.Source
	coins       rng.Source // for the policy, apart from the samples
	policy      model.Policy
	selector    model.Selector    // the policy again, if it is Adaptive
	remembering model.Remembering // the policy again, if it has variables
	state       model.State

	testError func() float64 // nil if the angle gives the error

	step, queries, mistakes int64
}

func newLearner(p model.Problem, d int) *learner {
	groups, _ := roundGroupSizes(p.Spectrum, d) // NewPlan has checked it.
	l := &learner{problem: p, d: d, groups: groups, noise: p.Noise, policy: p.Policy}
	l.keep, l.rate = 1-p.Decay/float64(d), p.Eta/float64(d)
	l.stateful, _ = p.Rule.(model.Stateful)
	if p.Features()&model.SlowMemory != 0 {
		l.remembering = p.Policy.(model.Remembering)
	}
	return l
}

func (l *learner) reset(seed uint64, run int) {
	l.source.Reset(seed, uint64(l.d), uint64(run))
	l.coins.Reset(seed, uint64(l.d), uint64(run), 1)
	l.state = l.problem.Start()
	l.step, l.queries, l.mistakes = 0, 0, 0
	if l.problem.Adaptive != nil {
		l.selector = l.problem.Adaptive.Start(l.d, rand.New(&l.source))
		l.policy = l.selector
	}
}

func (l *learner) time() float64 { return float64(l.step) / float64(l.d) }

// updateCounts brings the state's time and queries up to date.
func (l *learner) updateCounts() {
	l.state.T, l.state.Queries = l.time(), float64(l.queries)/float64(l.d)
}

// decide takes the step of a sample with margin ω and teacher's field λ, and
// counts it. It returns c = η g(yω) y/d, or 0 without a query: the caller must
// then let the student decay, and add c √d x to it.
func (l *learner) decide(margin, field float64) (c float64, _ error) {
	l.updateCounts()
	// Copying the state whole would load two fresh stores at once, and stall the CPU.
	s := &l.state
	prob := l.policy.Prob(model.State{
		T: s.T, Norm2: s.Norm2, Queries: s.Queries, Overlap: s.Overlap, Perp: s.Perp, Memory: s.Memory,
	}, margin)
	if !(0 <= prob && prob <= 1) {
		return 0, model.NewProbError(l.policy, l.state, margin, prob)
	}
	if l.problem.Rate != nil {
		eta, err := l.problem.EtaAt(s.T)
		if err != nil {
			return 0, err
		}
		l.rate = eta / float64(l.d)
	}
	l.step++
	if l.noise != (model.Noise{}) {
		field = l.addLabelNoise(field)
	}
	label := math.Copysign(1, field)
	h := label * margin
	wrong := (margin > 0) != (label > 0) // A network's output can be exactly 0, which predicts −1.
	queried := prob == 1 || prob > 0 && kernel.Heads(l.coins.Uint64(), prob)
	if l.selector != nil {
		l.selector.Observe(queried, queried && wrong)
	}
	if l.remembering != nil {
		if err := model.Remember(l.remembering, l.state, margin, queried, queried && wrong, l.d); err != nil {
			return 0, err
		}
	}
	if !queried {
		l.mistakes += count(wrong)
		return 0, nil
	}
	l.queries++
	rule := l.problem.Rule
	if l.stateful != nil {
		rule = l.stateful.At(l.state)
	}
	gain := rule.Gain(h)
	if !(math.Abs(gain) <= math.MaxFloat64) {
		return 0, l.gainError(gain, h)
	}
	return l.rate * gain * label, nil
}

func (l *learner) gainError(gain, h float64) error {
	err := fail.Invalid("the rule's gain is %g at t = %.6g and h = %.6g: it must be finite", gain, l.state.T, h)
	if f := formula.OfRule(l.problem.Rule); f != nil && math.IsNaN(gain) {
		return fmt.Errorf("%w: %s", err, f.Explain(l.state, h))
	}
	return err
}

// addLabelNoise returns a number with the sign of y, for a sample with the teacher's field λ.
func (l *learner) addLabelNoise(field float64) float64 {
	noise := &l.noise
	if noise.Sigma > 0 {
		field += float64(noise.Sigma * l.source.Normal())
	}
	if noise.Flip > 0 && l.source.Float64() < noise.Flip {
		field = -field
	}
	return field
}

func (l *learner) point() model.Point {
	l.updateCounts()
	point := l.problem.Measure(l.state, float64(l.mistakes)/float64(l.d))
	if l.testError != nil {
		point.Error = l.testError()
	}
	return point
}

func count(holds bool) int64 { return int64(array.Bit(holds)) }
