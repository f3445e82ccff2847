package lineup

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/margincheck/margincheck/internal/catalog"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim/stream"
)

// builder returns that of the learner RULE[:ETA], or of the shared one if own is empty.
func (r Request) builder(l *Lineup, own string) (*builder, error) {
	rows, d := r.Source.Shape()
	b := &builder{lineup: l, setting: r.Setting}
	b.setting.Horizon = float64(rows) / float64(d)
	// The catalogue knows no start at w = 0, so thresholds then take the scale of q0 = 1.
	p := r.Problem
	p.Q0 = cmp.Or(p.Q0, 1)
	if own != "" {
		b.suffix, b.setting.Rule = "@"+own, own
	}
	var err error
	b.problem, err = catalog.WithSetting(p, b.setting)
	if colon := strings.LastIndex(own, ":"); err != nil && colon >= 0 { // A formula may end in a colon and a number too.
		if eta, notNumber := strconv.ParseFloat(strings.TrimSpace(own[colon+1:]), 64); notNumber == nil {
			p.Eta, b.setting.Rule = eta, own[:colon]
			b.problem, err = catalog.WithSetting(p, b.setting)
		}
	}
	if err == nil {
		p = b.problem
		b.learner = stream.Learner{Rule: p.Rule, Eta: p.Eta, Q0: r.Problem.Q0, M0: p.M0, Rate: p.Rate, Decay: p.Decay}
		if r.CustomaryStart && startsAtZero(p.Rule) {
			b.learner.Q0 = 0
		}
		err = cmp.Or(stream.Validate(r.Source, nil, stream.Options{Learner: b.learner, Shuffles: 1}), p.ValidateLearner(),
			p.Only("stream", model.Flips|model.Probit|model.VaryingRate|model.Decaying|model.StatefulRule))
	}
	if g, _ := r.Source.(stream.Gaussian); err == nil && p.Noise != g.Noise {
		err = fail.Param("label-noise", p.Noise, "corrupts a teacher's labels, and a file has no teacher: "+
			"its labels are used as they are, with whatever noise they hold")
	}
	if bad, ok := errors.AsType[*model.ParamError](err); ok && own != "" && (bad.Param == "rule" || bad.Param == "eta") {
		err = fail.Param("policy", strconv.Quote("…"+b.suffix), "in NAME@RULE[:ETA], %s %v: %s", strings.ToUpper(bad.Param), bad.Value, bad.Reason)
	}
	return b, err
}

// startsAtZero reports whether a rule's customary start on a stream is w = 0.
func startsAtZero(rule model.Rule) bool { return model.SameRule(rule, model.Perceptron{}) }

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
	return r.Queries.Mean*float64(rows) < 1-1e-9 && !r.Tuned && !strings.HasPrefix(normal(r.Method.Name), "none") && !NeverMoved(l, r)
}

// scaleFree reports whether a result's q can grow or shrink exponentially.
func scaleFree(l stream.Learner, r stream.Result) bool {
	return model.GainDegree(l.Rule) == 1 && !r.Method.SecondOrder()
}
