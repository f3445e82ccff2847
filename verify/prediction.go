package verify

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/rounding"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory"
)

// prediction is the theory's side, at every time that some dimension reaches.
type prediction struct {
	theory.Trajectory
	times []float64
	// These are nil if the theory has none for this problem.
	spreads []theory.Covariance
	biases  []model.Point

	// rounded holds the limit, at each dimension, of the spectrum that runs there.
	rounded map[int][]model.Point
	// fromLongerStart shows how much the limit depends on a start that one update overwrites. It may be nil or NaN.
	fromLongerStart []model.Point
}

// predict solves the theory, unless an earlier prediction has the same times.
func (d Design) predict(ctx context.Context, p model.Problem, earlier *prediction) (l *prediction, err error) {
	l = &prediction{times: slices.Clone(d.Sim.Times)}
	for _, t := range d.Sim.Times {
		for _, dim := range d.Dims {
			l.times = append(l.times, rounding.Time(t, dim))
		}
	}
	slices.Sort(l.times)
	l.times = slices.Compact(l.times)
	if earlier != nil && slices.Equal(earlier.times, l.times) {
		l = earlier
	} else if err := l.solve(ctx, p, d); err != nil {
		return nil, err
	}
	if l.rounded, err = d.solveRounded(ctx, p, l.times); err != nil {
		return nil, err
	}
	l.fromLongerStart = d.solveFromLongerStart(ctx, p, l.times)
	return l, ctx.Err()
}

func noBias(context.Context, model.Problem, []float64) ([]model.Point, error) {
	return nil, model.ErrNoAnswer
}

func (l *prediction) solve(ctx context.Context, p model.Problem, d Design) (err error) {
	if l.Trajectory, err = d.limit(ctx, p, l.times); err != nil {
		return err
	}
	if d.Fluctuations == nil {
		d.Fluctuations = theory.Fluctuations
	}
	switch {
	case d.Bias != nil:
	case d.Simulate == nil && cmp.Or(d.Sim.Inputs, sim.Gaussian) == sim.Gaussian:
		d.Bias = theory.Bias
	default:
		d.Bias = noBias
	}
	if l.spreads, err = optional(ctx, "Fluctuations", d.Fluctuations, p, l.times); err != nil {
		return err
	}
	l.biases, err = optional(ctx, "Bias", d.Bias, p, l.times)
	return err
}

// optional returns what a solver gives for each time, or nil if it has no answer.
func optional[T any](
	ctx context.Context, field string, solve func(context.Context, model.Problem, []float64) ([]T, error),
	p model.Problem, times []float64,
) ([]T, error) {
	values, err := solve(ctx, p, times)
	switch {
	case errors.Is(err, model.ErrNoAnswer):
		return nil, nil
	case err == nil && len(values) != len(times):
		return nil, fail.Invalid("Design.%s must return one value for each of its %d times", field, len(times))
	}
	return values, err
}

func (d Design) limit(ctx context.Context, p model.Problem, times []float64) (theory.Trajectory, error) {
	if d.Limit == nil {
		d.Limit = theory.Limit
	}
	limit, err := d.Limit(ctx, p, times)
	if n := len(times); err == nil && (len(limit.Points) != n || len(limit.Errors) != n) {
		err = fail.Invalid("Design.Limit must return one point and one error for each of its %d times", n)
	}
	return limit, err
}

// solveRounded covers the dimensions at which a spectrum's groups are not whole.
// Their rounding is a bias of order 1/d that is not smooth in d, so no fit would remove it.
func (d Design) solveRounded(ctx context.Context, p model.Problem, times []float64) (map[int][]model.Point, error) {
	if p.Spectrum == nil {
		return nil, nil
	}
	asked, rounded := *p.Spectrum, map[int][]model.Point{}
	for _, dim := range d.Dims {
		reached, err := rounding.Spectrum(asked, dim)
		if err != nil {
			return nil, err
		}
		sameShare := func(a, b model.Group) bool { return math.Abs(a.Share-b.Share) < 1e-12 }
		if slices.EqualFunc(reached.Groups, asked.Normalised(), sameShare) {
			continue
		}
		p.Spectrum = &reached
		limit, err := d.limit(ctx, p, times)
		if err != nil {
			return nil, err
		}
		rounded[dim] = limit.Points
	}
	return rounded, nil
}

func (l *prediction) index(t float64) int {
	i, _ := slices.BinarySearch(l.times, t)
	return i
}

// of returns the prediction of one quantity at time t, from these points.
func (l *prediction) of(points []model.Point, t float64, q model.Quantity) *Prediction {
	i := l.index(t)
	predicted := &Prediction{Value: points[i].Get(q), Error: l.Errors[i].Get(q)}
	if l.spreads != nil {
		predicted.Spread = new(l.spreads[i].SD(q, 1))
	}
	if l.biases != nil {
		predicted.Bias = new(l.biases[i].Get(q))
	}
	return predicted
}

func (l *prediction) slid(t float64) bool { return l.Slid != nil && l.Slid[l.index(t)] }

// isComplete reports whether every quantity has a predicted spread and bias, up to the last time.
func (l *prediction) isComplete(p model.Problem) bool {
	last := len(l.times) - 1
	return l.spreads != nil && l.biases != nil && !slices.ContainsFunc(p.Quantities(), func(q model.Quantity) bool {
		return math.IsNaN(l.spreads[last].SD(q, 1) + l.biases[last].Get(q))
	})
}

func (l *prediction) judge(p model.Problem, all []Series, design Design) (Study, error) {
	for _, s := range all {
		hasOverlap := s.Limit == nil && s.Name == model.Overlap.String() && !math.IsNaN(s.Samples[0].Runs.Mean())
		if hasOverlap && math.IsNaN(l.Points[0].Overlap) {
			return Study{}, fail.Invalid("the runs have an overlap m, but this problem has none")
		}
	}
	study, err := Judge(l.attach(p, all), design.Resolution, design.Alpha)
	study.Warnings = slices.Concat(l.Warnings, study.Warnings)
	return study, err
}

// attach adds the predictions to each series that has no limit yet. It drops m if the problem has none.
func (l *prediction) attach(p model.Problem, all []Series) (attached []Series) {
	at := map[float64]snapshot{}
	for _, s := range all {
		if q, _ := quantityNamed(p, s.Name); s.Limit == nil && len(s.Samples) > 0 {
			if at[s.T] == nil {
				at[s.T] = snapshot{}
			}
			at[s.T][q] = slices.SortedFunc(slices.Values(s.Samples), func(a, b Sample) int { return a.D - b.D })
		}
	}
	for _, s := range all {
		switch q, _ := quantityNamed(p, s.Name); {
		case s.Limit != nil:
			attached = append(attached, s)
		case q != model.Overlap || !math.IsNaN(l.Points[0].Overlap):
			attached = append(attached, l.attachTo(s, p, q, at[s.T]))
		}
	}
	return attached
}

func (l *prediction) attachTo(s Series, p model.Problem, q model.Quantity, runs snapshot) Series {
	point := l.Points[l.index(s.T)]
	point.T = s.T
	s.Limit, s.Samples = l.of(l.Points, s.T, q), slices.Clone(s.Samples)
	for k, sample := range s.Samples {
		points, ok := l.rounded[sample.D]
		if !ok {
			points = l.Points
		}
		if reached := rounding.Time(s.T, sample.D); slices.Contains(l.times, reached) { // A pilot's may be missing.
			s.Samples[k].Limit = l.of(points, reached, q)
		}
	}
	scale, event := scaleOf(p, q, point)
	s.Scale, s.Event = cmp.Or(s.Scale, scale), event
	if runs != nil {
		s.Caveat = cmp.Or(s.Caveat, l.caveat(p, point, q, runs))
	}
	switch {
	case s.Caveat == onSwitchNote: // The bias there has another cause, which no allowance for rounding may hide.
	case !jumpsBefore(p, point) && !l.slid(s.T):
	case q == model.Queries || q == model.Cost:
		s.Rounding += event
	default:
		s.Rounding += cmp.Or(scale, math.Abs(s.Limit.Value))
	}
	return s
}

func quantityNamed(p model.Problem, name string) (model.Quantity, bool) {
	i := slices.IndexFunc(p.Quantities(), func(q model.Quantity) bool { return p.QuantityName(q) == name })
	return model.Quantity(i), i >= 0
}

// scaleOf returns the Scale and the Event of a quantity's series, at this point.
// For a variable of the policy both are 0, which leaves its scale to the judge.
func scaleOf(p model.Problem, q model.Quantity, at model.Point) (scale, event float64) {
	switch q {
	case model.Overlap: // m may pass through 0.
		return math.Sqrt(at.Norm2), 0
	case model.Norm2, model.Error:
		return at.Get(q), 0
	case model.Queries, model.Mistakes:
		event = 1
	case model.Cost:
		event = max(1, p.Delta)
	default:
		return 0, 0
	}
	return max(at.Get(q), event*min(at.T, 1)/10), event // A count may be too rare to have a relative error.
}
