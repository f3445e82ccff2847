package verify

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory"
)

// prediction is the theory's side, at every time that some dimension reaches.
type prediction struct {
	theory.Trajectory
	// rounded holds the limit, at each dimension, of the spectrum that runs there.
	rounded map[int][]model.Point
	times   []float64
	spreads []theory.Covariance // nil if the theory has none for this problem
}

func (d Design) predict(ctx context.Context, p model.Problem) (result *prediction, err error) {
	result = new(prediction)
	for _, t := range d.Sim.Times {
		result.times = append(result.times, t)
		for _, dim := range d.Dims {
			result.times = append(result.times, sim.ReachedTime(t, dim))
		}
	}
	slices.Sort(result.times)
	result.times = slices.Compact(result.times)
	if result.Trajectory, err = d.solve(ctx, p, result.times); err != nil {
		return nil, err
	}
	if result.rounded, err = d.solveRounded(ctx, p, result.times); err != nil {
		return nil, err
	}
	if d.Fluctuations == nil {
		d.Fluctuations = theory.Fluctuations
	}
	result.spreads, err = d.Fluctuations(ctx, p, result.times)
	switch {
	case errors.Is(err, model.ErrNoAnswer):
		result.spreads, err = nil, nil
	case err == nil && len(result.spreads) != len(result.times):
		err = fail.Invalid("Design.Fluctuations must return one covariance for each of its %d times", len(result.times))
	}
	return result, err
}

func (d Design) solve(ctx context.Context, p model.Problem, times []float64) (theory.Trajectory, error) {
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
		reached, err := sim.ReachedSpectrum(asked, dim)
		if err != nil {
			return nil, err
		}
		sameShare := func(a, b model.Group) bool { return math.Abs(a.Share-b.Share) < 1e-12 }
		if slices.EqualFunc(reached.Groups, asked.Normalised(), sameShare) {
			continue
		}
		p.Spectrum = &reached
		limit, err := d.solve(ctx, p, times)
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
	return predicted
}

// judge gives each series that has no limit the one that is predicted, and judges them all.
func (l *prediction) judge(p model.Problem, all []Series, design Design) (Study, error) {
	at := map[float64]snapshot{}
	for _, s := range all {
		if q, known := quantityNamed(p, s.Name); known && s.Limit == nil {
			if at[s.T] == nil {
				at[s.T] = snapshot{}
			}
			at[s.T][q] = slices.SortedFunc(slices.Values(s.Samples), func(a, b Sample) int { return a.D - b.D })
		}
	}
	var predicted []Series
	for _, s := range all {
		if q, _ := quantityNamed(p, s.Name); s.Limit == nil {
			s = l.complete(p, q, s, at[s.T])
		}
		switch {
		case s.Name != model.Overlap.String() || !math.IsNaN(s.Limit.Value):
			predicted = append(predicted, s)
		case !math.IsNaN(s.Samples[0].Runs.Mean()):
			return Study{}, fail.Invalid("the runs have an overlap m, but this problem has none")
		}
	}
	study, err := Judge(predicted, design.Resolution, design.Alpha)
	study.Warnings = slices.Concat(l.Warnings, study.Warnings)
	return study, err
}

// complete returns the series of a quantity with all that the theory knows of it.
func (l *prediction) complete(p model.Problem, q model.Quantity, s Series, runs snapshot) Series {
	point := l.Points[l.index(s.T)]
	point.T = s.T
	s.Limit, s.Samples = l.of(l.Points, s.T, q), slices.Clone(s.Samples)
	for k, sample := range s.Samples {
		points, ok := l.rounded[sample.D]
		if !ok {
			points = l.Points
		}
		s.Samples[k].Limit = l.of(points, sim.ReachedTime(s.T, sample.D), q)
	}
	scale, event := scaleOf(p, q, point)
	s.Scale, s.Event = cmp.Or(s.Scale, scale), event
	s.Caveat = cmp.Or(s.Caveat, runs.caveat(p, point, q, l.spreads != nil))
	switch {
	case runs.onSwitch(p, point): // The bias there has another cause, which no allowance for rounding may hide.
		s.Caveat = onSwitchNote
	case !jumpsBefore(p, point):
	case q == model.Queries || q == model.Cost:
		s.Rounding += event
	default:
		s.Rounding += cmp.Or(scale, math.Abs(s.Limit.Value))
	}
	return s
}
