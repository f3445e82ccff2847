package lineup

import (
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim/stream"
)

// StartsAtZero reports whether a rule's customary start on a stream is w = 0.
func StartsAtZero(rule model.Rule) bool { return model.SameRule(rule, model.Perceptron{}) }

// BlowUp is the growth of q that is called a blow-up. With rows of norm √d and
// η ≤ 2, Adatron's q cannot grow at all.
const BlowUp = 100

// BlewUp reports whether q grew past [BlowUp] times q0 in some shuffle.
func BlewUp(l stream.Learner, r stream.Result) bool {
	return scaleFree(l, r) && r.MaxNorm2 > BlowUp*l.Q0
}

// Collapsed reports whether q fell to a millionth of q0, and so margins to a thousandth.
func Collapsed(l stream.Learner, r stream.Result) bool { return scaleFree(l, r) && r.Norm2 < 1e-6*l.Q0 }

// NeverMoved reports whether the weights started at 0 and stayed there.
func NeverMoved(l stream.Learner, r stream.Result) bool {
	return r.Queries.Mean == 0 && (l.Q0 == 0 || r.Method.SecondOrder())
}

// Starved reports whether a policy bought less than one of the rows' labels in a
// mean pass, though it was neither tuned nor named to buy none, and had weights to start from.
func Starved(l stream.Learner, r stream.Result, rows int) bool {
	return r.Queries.Mean*float64(rows) < 1-1e-9 && !r.Tuned && r.Method.Name != "none" && !NeverMoved(l, r)
}

// scaleFree reports whether a result's q can grow or shrink exponentially.
func scaleFree(l stream.Learner, r stream.Result) bool {
	return model.GainDegree(l.Rule) == 1 && !r.Method.SecondOrder()
}
