package formula

import (
	"slices"

	"github.com/margincheck/margincheck/model"
)

// rate is a formula for the learning rate. It is [model.Timed].
type rate struct {
	*Expr
	eta float64
}

// CompileRate returns the schedule whose learning rate, at this η, is the formula.
func CompileRate(text string, c Constants) (model.Rate, error) {
	f, err := rateSubject.compile(text, c)
	if err != nil {
		return nil, err
	}
	// A rate has no switches, so its bends in time are announced as jumps.
	f.inTime, f.inState = slices.Concat(f.inTime, f.inState), nil
	return &rate{f.Expr, c.Eta}, nil
}

func (r *rate) Factor(t float64) float64 { return r.root.eval(model.State{T: t}, 0) / r.eta }
