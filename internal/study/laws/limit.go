package laws

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
)

const (
	// odeHorizon is the time to which the ODE is solved, unless SGD goes further or q leaves its range.
	odeHorizon = 1e12
	// Near is the relative gap within which the ODE has reached a constant.
	Near = 0.01
)

// solve returns the ODE's curve, with the regret in place of the cost.
func solve(ctx context.Context, p model.Problem, times []float64) ([]model.Point, error) {
	limit, err := theory.Limit(ctx, p, times)
	for i, regret := range limit.Regret {
		limit.Points[i].Cost = regret
	}
	return limit.Points, err
}

// finalNorm2 returns the q at which the ODE ends.
func finalNorm2(ctx context.Context, p model.Problem, t float64) (float64, error) {
	curve, err := solve(ctx, p, []float64{t})
	if errors.Is(err, model.ErrDiverged) {
		return 0, fail.NoAnswer("no law from this start: it needs q to settle, but the error levels off first, and q changes exponentially")
	}
	if err != nil {
		return 0, err
	}
	return curve[0].Norm2, nil
}

// inRangeUntil returns a time up to which a q that changes exponentially, as Adatron's
// does under decay or on a plateau, stays well inside its range.
func inRangeUntil(ctx context.Context, p model.Problem) (float64, error) {
	const clear, share = 10, 0.6 // the change in ln q that shows its rate, and the part of the range to use
	for t := 1.0; t < odeHorizon; t *= 10 {
		curve, err := solve(ctx, p, []float64{t})
		if err != nil {
			return 0, err
		}
		if change := math.Abs(math.Log(curve[0].Norm2 / p.Q0)); change > clear {
			end := t * share * math.Log(model.MaxNorm2) / change
			unit := math.Pow(10, math.Floor(math.Log10(end)))
			return min(unit*math.Floor(end/unit), odeHorizon), nil
		}
	}
	return odeHorizon / 10, nil
}

// Gap returns the distance of the ODE, late, from the closed form, as a fraction of the constant.
func (r Row) Gap() float64 { return r.gap(r.Late) }

func (c Constant) gap(value float64) float64 { return math.Abs(value-c.Value) / c.Scale() }

// Early returns the rows whose constants the ODE has not reached by its last time.
func (s Study) Early() []Row {
	return slices.DeleteFunc(slices.Clone(s.Rows), func(r Row) bool { return s.LimitErr != nil || r.Estimate == nil || r.Gap() <= Near })
}

// arrival returns the power of ten from which the ODE is near every constant, and the last time
// to which it was solved. Past that time it extrapolates a gap that shrinks as a steady power
// of t. It returns NaN for any other.
func (s Study) arrival(ctx context.Context, p model.Problem) (arrives, solvedTo float64) {
	curve, solvedTo := s.Limit, s.Late.To
	last := 1e30
	if p.Noise.Sigma > 0 {
		last = 1e16 // Later, θ² is lost in the rounding of σ².
	}
	if !s.CutShort && last > solvedTo {
		if further, err := solve(ctx, p, decades(last, 4)); err == nil {
			curve, solvedTo = further, last
		}
	}
	gapAt := func(t float64) (widest float64) {
		for _, r := range s.Rows {
			if r.Estimate != nil {
				widest = max(widest, r.gap(r.Over(curve, Span{t * s.Late.From / s.Late.To, t})))
			}
		}
		return widest
	}
	if arrives = solvedTo; gapAt(arrives) <= Near {
		for power := int(math.Log10(solvedTo)); gapAt(math.Pow10(power)) <= Near; power-- {
			arrives = math.Pow10(power)
		}
		return arrives, solvedTo
	}
	const steady = 0.25
	step := math.Pow(10, math.Ceil(math.Log10(solvedTo)/2)/4) // an eighth of the curve, on its grid
	earlier, later := math.Log(gapAt(solvedTo/step/step)/gapAt(solvedTo/step)), math.Log(gapAt(solvedTo/step)/gapAt(solvedTo))
	power := math.Ceil(math.Log10(solvedTo) + math.Log10(step)*math.Log(gapAt(solvedTo)/Near)/later)
	if !(math.Abs(later-earlier) < steady*later && power < 300) {
		return math.NaN(), solvedTo
	}
	return math.Pow10(int(power)), solvedTo
}
