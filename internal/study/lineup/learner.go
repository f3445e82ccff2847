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
	b := &builder{lineup: l, horizon: float64(cmp.Or(r.Rows, rows)) / float64(d)}
	p, setting := r.Problem, r.Setting
	p.Q0 = cmp.Or(p.Q0, 1) // A problem cannot start at w = 0.
	setting.Horizon, setting.Rule = b.horizon, cmp.Or(own, setting.Rule)
	var err error
	b.problem, err = catalog.WithSetting(p, setting)
	if colon := strings.LastIndex(own, ":"); err != nil && colon >= 0 { // A formula may itself end in :NUMBER.
		if eta, notNumber := strconv.ParseFloat(strings.TrimSpace(own[colon+1:]), 64); notNumber == nil {
			p.Eta, setting.Rule = eta, own[:colon]
			b.problem, err = catalog.WithSetting(p, setting)
		}
	}
	if err == nil {
		err = r.setLearner(b)
	}
	if own == "" {
		return b, err
	}
	b.suffix = "@" + own
	if bad, ok := errors.AsType[*model.ParamError](err); ok && (bad.Param == "rule" || bad.Param == "eta") {
		err = fail.Param("policy", strconv.Quote("…"+b.suffix), "in NAME@RULE[:ETA], %s %v: %s",
			strings.ToUpper(bad.Param), bad.Value, bad.Reason)
	}
	return b, err
}

func (r Request) setLearner(b *builder) error {
	p := b.problem
	b.learner = stream.LearnerOf(p)
	if r.Problem.Q0 == 0 || r.CustomaryStart && model.SameRule(p.Rule, model.Perceptron{}) {
		b.learner.Q0 = 0
	}
	if g, _ := r.Source.(stream.Gaussian); p.Noise != g.Noise {
		return fail.Param("label-noise", p.Noise, "corrupts a teacher's labels, and a file has no teacher: "+
			"its labels are used as they are, with whatever noise they hold")
	}
	return cmp.Or(stream.Validate(r.Source, nil, stream.Options{Learner: b.learner, Shuffles: 1}), p.ValidateLearner(),
		p.Only("stream", model.Flips|model.Probit|model.VaryingRate|model.Decaying|model.StatefulRule))
}
