package stream

import (
	"cmp"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/model"
)

// Method is a query rule with its parameters fixed. Set exactly one of Policy
// and Adaptive, or get a method from [BBQ], [DogmaBBQ], [DGS] or [OriginalDGS].
// On a [Data], the rule must declare itself [model.Blind].
type Method struct {
	Name     string
	Policy   model.Policy
	Adaptive model.Adaptive
	// Learner, if set, takes the place of the one that the methods share.
	Learner *Learner

	ridge ridgeRule
}

// SecondOrder reports whether the method learns by ridge regression, and so
// ignores the [Learner].
func (m Method) SecondOrder() bool { return m.ridge != ridgeRule{} }

func (m Method) validate(source Source) error {
	switch _, d := source.Shape(); {
	case m.SecondOrder() && d > maxRidgeFeatures:
		return fail.Param("policy", m.Name, "keeps a d × d matrix, so d may be at most %d, not %d", maxRidgeFeatures, d)
	case m.SecondOrder() && m.Learner != nil:
		return fail.Param("policy", m.Name, "learns by ridge regression, and takes no other learner")
	case m.ridge.isBBQ() && !(0 < m.ridge.parameter && m.ridge.parameter <= 1):
		return fail.Param("policy", m.Name, "KAPPA must be above 0 and at most 1")
	case m.SecondOrder() && !(0 < m.ridge.parameter && m.ridge.parameter <= 1e30):
		return fail.Param("policy", m.Name, "ALPHA must be above 0 and at most 1e30")
	case m.SecondOrder():
		return nil
	}
	err := model.Problem{Rule: model.Adatron{}, Eta: 1, Q0: 1, Policy: m.Policy, Adaptive: m.Adaptive}.Validate()
	if m.Learner != nil {
		err = cmp.Or(m.Learner.validate(source), err)
	}
	if err == nil && !hasTeacher(source) && !m.blind() {
		return fail.NoAnswer("the policy %s %s; k-over-t:myopic can stand in for the myopic policy", m.Name, oracle)
	}
	return err
}

const oracle = "is an oracle: it may read m or the error, and real data have no teacher to give them. " +
	"It runs under limit, simulate, and stream without a file"

func (m Method) blind() bool { return model.IsBlind(m.Policy) || model.IsBlind(m.Adaptive) }

func hasTeacher(source Source) bool {
	switch source.(type) {
	case Gaussian, *Gaussian:
		return true
	}
	return false
}

// Learner says how first-order methods learn, and where they start.
type Learner struct {
	Rule model.Rule
	Eta  float64 // learning rate η > 0
	Q0   float64 // |w|²/d at the start, in a random direction; 0 starts at w = 0
	M0   float64 // overlap with the teacher at the start; only for a Gaussian stream

	Rate  model.Rate // nil for a constant η
	Decay float64    // γ, below d: w ← (1 − γ/d) w at every row, once its margin is read
}

func (l Learner) String() string {
	text := fmt.Sprintf("%v, η = %g, q0 = %g", l.Rule, l.Eta, l.Q0)
	if l.M0 != 0 {
		text += fmt.Sprintf(", m0 = %g", l.M0)
	}
	if l.Rate != nil {
		text += fmt.Sprintf(", rate %v", l.Rate)
	}
	if l.Decay != 0 {
		text += fmt.Sprintf(", decay %g", l.Decay)
	}
	return text
}

// Problem returns the learner as a problem. A problem cannot start at w = 0, so such a start becomes this q0.
func (l Learner) Problem(q0 float64) model.Problem {
	return model.Problem{Rule: l.Rule, Eta: l.Eta, M0: l.M0, Q0: cmp.Or(l.Q0, q0), Rate: l.Rate, Decay: l.Decay}
}

// LearnerOf returns the learner of a problem.
func LearnerOf(p model.Problem) Learner {
	return Learner{Rule: p.Rule, Eta: p.Eta, Q0: p.Q0, M0: p.M0, Rate: p.Rate, Decay: p.Decay}
}

func (l Learner) readsTeacher() bool {
	_, stateful := l.Rule.(model.Stateful)
	return stateful && !model.IsBlind(l.Rule)
}

func (l Learner) validate(source Source) error {
	switch _, d := source.Shape(); {
	case l.readsTeacher() && !hasTeacher(source):
		return fail.NoAnswer("the rule %v %s", l.Rule, oracle)
	case l.Decay >= float64(d):
		return fail.Param("decay", l.Decay, "must be below d = %d, since each row multiplies w by 1 − γ/d", d)
	case l.M0 != 0 && !hasTeacher(source):
		return fail.Param("m0", l.M0, "real data have no teacher to overlap with")
	case l.Q0 == 0 && model.GainDegree(l.Rule) > 0:
		return fail.Param("q0", l.Q0, "%v never leaves w = 0, so it needs q0 above 0", l.Rule)
	case l.Q0 == 0 && l.M0 != 0:
		return fail.Suggest(fail.Param("m0", l.M0, "must be 0 for a start at w = 0"), "for another start", "q0")
	}
	return l.Problem(1).ValidateLearner()
}

// weights draws the starting weights. With a teacher, their overlap is exactly M0.
func (l Learner) weights(d int, teacher []float64, random *rng.Source) []float64 {
	w := make([]float64, d)
	random.FillNormal(w)
	if teacher != nil {
		floats.AddScaled(w, -floats.Dot(w, teacher)/float64(d), teacher)
	}
	setLength(w, math.Sqrt(float64(d)*(l.Q0-l.M0*l.M0)))
	if teacher != nil {
		floats.AddScaled(w, l.M0, teacher)
	}
	return w
}
