package laws

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/margincheck/margincheck/asymptotics"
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
		return 0, fail.NoAnswer("no law from this start: it needs q to settle, but the error levels off first, " +
			"and q changes exponentially")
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
	return slices.DeleteFunc(slices.Clone(s.Rows), func(r Row) bool {
		return s.LimitErr != nil || r.Estimate == nil || r.Gap() <= Near
	})
}

// findArrival solves the ODE on, and sets Arrives and SolvedTo. It refuses a law
// in which the error falls if the ODE shows that, from this start, it does not.
func (s *Study) findArrival(ctx context.Context, p model.Problem, law asymptotics.Law) error {
	curve, last := s.Limit, 1e30
	if p.Noise.Sigma > 0 {
		last = 1e16 // Later, θ² is lost in the rounding of σ².
	}
	s.SolvedTo = s.Late.To
	if !s.CutShort && last > s.SolvedTo {
		if further, err := solve(ctx, p, decades(last, 4)); err == nil {
			curve, s.SolvedTo = further, last
		}
	}
	spanTo := func(t float64) Span { return Span{t * s.Late.From / s.Late.To, t} }
	s.Arrives = arrival(s.SolvedTo, func(t float64) (widest float64) {
		for _, r := range s.Rows {
			if r.Estimate != nil {
				widest = max(widest, r.gap(r.Over(curve, spanTo(t))))
			}
		}
		return widest
	})
	falls := Constant{Estimate: ErrorExponent}.Over(curve, spanTo(s.SolvedTo)) < -Near
	if math.IsNaN(s.Arrives) && law.Value("error_exponent") < 0 && !falls {
		return fail.NoAnswer("no law from this start: learning stalls before the law sets in, and at t = %.3g "+
			"the error is still %.3g", s.SolvedTo, curve[len(curve)-1].Error)
	}
	return nil
}

// arrival returns the power of ten from which a gap, known up to the end, stays within [Near]. Past
// the end it extrapolates a gap that shrinks as a steady power of t. It returns NaN for any other.
func arrival(end float64, gapAt func(t float64) float64) float64 {
	if gapAt(end) <= Near {
		arrives := end
		for power := int(math.Log10(end)); gapAt(math.Pow10(power)) <= Near; power-- {
			arrives = math.Pow10(power)
		}
		return arrives
	}
	const steady = 0.25
	step := math.Pow(10, math.Ceil(math.Log10(end)/2)/4) // an eighth of the curve, on its grid
	earlier, later := math.Log(gapAt(end/step/step)/gapAt(end/step)), math.Log(gapAt(end/step)/gapAt(end))
	power := math.Ceil(math.Log10(end) + math.Log10(step)*math.Log(gapAt(end)/Near)/later)
	if !(math.Abs(later-earlier) < steady*later && power < 300) {
		return math.NaN()
	}
	return math.Pow10(int(power))
}
