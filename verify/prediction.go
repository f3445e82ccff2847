package verify

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/stats"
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

func (d Design) predict(ctx context.Context, p model.Problem) (result prediction, err error) {
	for _, t := range d.Sim.Times {
		result.times = append(result.times, t)
		for _, dim := range d.Dims {
			result.times = append(result.times, sim.ReachedTime(t, dim))
		}
	}
	slices.Sort(result.times)
	result.times = slices.Compact(result.times)
	if result.Trajectory, err = d.solve(ctx, p, result.times); err != nil {
		return result, err
	}
	if result.rounded, err = d.solveRounded(ctx, p, result.times); err != nil {
		return result, err
	}
	if d.Fluctuations == nil {
		d.Fluctuations = theory.Fluctuations
	}
	switch result.spreads, err = d.Fluctuations(ctx, p, result.times); {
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
		if slices.EqualFunc(reached.Groups, asked.Normalised(), func(a, b model.Group) bool { return math.Abs(a.Share-b.Share) < 1e-12 }) {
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

func (p prediction) index(t float64) int {
	i, _ := slices.BinarySearch(p.times, t)
	return i
}

func (p prediction) row(d int, t float64, q model.Quantity, m stats.Moments) Row {
	i := p.index(sim.ReachedTime(t, d))
	limit := p.Points[i].Get(q)
	if points, ok := p.rounded[d]; ok {
		limit = points[i].Get(q)
	}
	row := Row{
		D: d, T: t, Quantity: q, Limit: limit, PredictedSD: math.NaN(),
		Mean: m.Mean(), SE: m.SE(), Bias: m.Mean() - limit, SD: m.SD(), RMS: m.RMS(limit),
	}
	if p.spreads != nil {
		row.PredictedSD = p.spreads[i].SD(q, d)
	}
	row.SDError, row.RMSError = row.SD*m.LogSDError(), row.RMS*m.LogRMSError(limit)
	if row.SD == 0 {
		row.SDError, row.RMSError = 0, 0
	}
	return row
}
