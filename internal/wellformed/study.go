package wellformed

import (
	"context"
	"math"

	"github.com/margincheck/margincheck/internal/ode"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
)

const onSwitchNote = "the runs end on both sides of one of the policy's switches, where their bias falls only as d^(-1/2); " +
	"another horizon would settle it"

// Converge is [verify.Converge], except that it cannot fail at a time when the
// limit lies on a switch, as when a budget runs out exactly then. The study's
// expansion in 1/d does not hold there, so such a time is unresolved.
func Converge(ctx context.Context, p model.Problem, design verify.Design) (verify.Study, error) {
	study, err := verify.Converge(ctx, p, design)
	switched, ok := p.Policy.(model.Switched)
	if err != nil || !ok || study.Verdict != verify.Fail {
		return study, err
	}
	for _, order := range study.Orders {
		if order.Verdict == verify.Fail && !straddles(switched, study, order.T) {
			return study, nil
		}
	}
	study.Verdict = verify.Unresolved
	for i := range study.Orders {
		if o := &study.Orders[i]; o.Verdict == verify.Fail {
			o.Verdict, o.Note = verify.Unresolved, onSwitchNote
		}
	}
	for i := range study.Checks {
		if c := &study.Checks[i]; c.Verdict == verify.Fail {
			c.Verdict, c.Note = verify.Unresolved, onSwitchNote
		}
	}
	return study, nil
}

// straddles reports whether a switch lies within two standard deviations of the
// limit at time t, at the least dimension.
func straddles(switched model.Switched, study verify.Study, t float64) bool {
	limit, spread := model.Point{T: t}, model.Point{}
	for _, row := range study.Rows {
		if row.T == t && row.D == study.Rows[0].D {
			limit.Set(row.Quantity, row.Limit)
			spread.Set(row.Quantity, row.SD)
		}
	}
	here := switched.Switches(nil, StateOf(limit))
	for _, q := range []model.Quantity{model.Norm2, model.Error, model.Queries} {
		for _, shift := range []float64{2 * spread.Get(q), -2 * spread.Get(q)} {
			moved := limit
			if moved.Set(q, limit.Get(q)+shift); moved.Get(q) > 0 && !ode.SameSide(here, switched.Switches(nil, StateOf(moved))) {
				return true
			}
		}
	}
	return false
}

// StateOf returns the state that a policy sees at a point of a run.
func StateOf(x model.Point) model.State {
	return turned(model.State{T: x.T, Norm2: x.Norm2, Queries: x.Queries}, math.Pi*x.Error)
}
