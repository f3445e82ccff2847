package verify

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory"
)

// Design describes a convergence study.
type Design struct {
	Dims []int // at least two, all different
	// Sim describes the ensemble at each dimension. Its D is ignored.
	Sim sim.Options

	// Resolution is the error in the limit, as a fraction of each quantity's
	// scale, that a pass must be able to detect. 0 means [DefaultResolution].
	Resolution float64
	// Alpha is the false-alarm chance of each check. 0 shares 1e-3 among them.
	Alpha float64

	// If set, these stand in for [theory.Limit], [theory.Fluctuations] and [sim.Each], so that a study can test
	// another formula or simulator. A [model.ErrNoAnswer] from Fluctuations means that no spread is predicted.
	Limit        func(ctx context.Context, p model.Problem, times []float64) (theory.Trajectory, error)
	Fluctuations func(ctx context.Context, p model.Problem, times []float64) ([]theory.Covariance, error)
	Simulate     func(ctx context.Context, p model.Problem, o sim.Options, use func(int, []model.Point) error) error
}

// Converge simulates a problem at each dimension, and has [Judge] compare the runs with the
// limit, for each quantity and time. Under a mixture there is no m, and it has no rows.
//
// A [model.Adaptive] policy has no ODE, so the limits of its error, queries and cost are
// extrapolated. That takes three dimensions, and two get a third between them.
func Converge(ctx context.Context, p model.Problem, design Design) (Study, error) {
	plans, err := design.Plans(p)
	if err != nil {
		return Study{}, err
	}
	design.Dims = design.dims(p)
	var limit *prediction
	if design.predicts(p) {
		if limit, err = design.predict(ctx, p); err != nil {
			return Study{}, err
		}
	}
	runs, err := design.sample(ctx, p, plans)
	if err != nil {
		return Study{}, err
	}
	var all []Series
	var quantities []model.Quantity
	for i, t := range design.Sim.Times {
		if limit == nil {
			all = append(all, runs[i].alone(p, t)...)
			quantities = []model.Quantity{model.Error, model.Queries, model.Cost}
		} else {
			all = append(all, limit.beside(p, t, runs[i])...)
			quantities = limit.quantities(p, runs[i])
		}
	}
	study, err := Judge(all, design.Resolution, design.Alpha)
	if err != nil {
		return Study{}, err
	}
	study.Plans = plans
	for i := range study.Rows {
		study.Rows[i].Quantity = quantities[i/len(plans)%len(quantities)]
	}
	for i := range study.Orders {
		study.Orders[i].Quantity = quantities[i%len(quantities)]
	}
	if limit == nil {
		for i := range study.Orders { // These quantities are never negative.
			o := &study.Orders[i]
			o.Extrapolated, o.ExtrapolatedLow = max(o.Extrapolated, 0), max(o.ExtrapolatedLow, 0)
			o.ExtrapolatedHigh = max(o.ExtrapolatedHigh, 0)
		}
	} else {
		study.Warnings = slices.Concat(limit.Warnings, study.Warnings)
	}
	for i := range study.Checks {
		study.Checks[i].Study = &study
	}
	return study, nil
}

func (d Design) predicts(p model.Problem) bool { return p.Adaptive == nil || d.Limit != nil }

// dims returns the dimensions that run, in increasing order.
func (d Design) dims(p model.Problem) []int {
	dims := slices.Sorted(slices.Values(d.Dims))
	if len(dims) != 2 || d.predicts(p) {
		return dims
	}
	middle := int(math.Ceil(math.Sqrt(float64(dims[0]) * float64(dims[1]))))
	if p.Mixture != nil {
		middle = p.Mixture.Dimension(middle)
	}
	return slices.Compact([]int{dims[0], min(middle, dims[1]), dims[1]})
}

// Plans checks a design without running it, and returns how each dimension would run, in increasing order.
func (d Design) Plans(p model.Problem) ([]sim.Plan, error) {
	switch {
	case len(d.Dims) < 2 || len(slices.Compact(slices.Sorted(slices.Values(d.Dims)))) < len(d.Dims):
		return nil, fail.Param("dims", d.Dims, "needs at least two dimensions, all different")
	case slices.Min(d.Dims) < 2:
		return nil, fail.Param("dims", slices.Min(d.Dims), "each must be at least 2")
	}
	if err := cmp.Or(validateLevels(d.Resolution, d.Alpha), p.Validate()); err != nil {
		return nil, err
	}
	var plans []sim.Plan
	for _, d.Sim.D = range d.dims(p) {
		plan, err := sim.NewPlan(p, d.Sim)
		if err != nil {
			return nil, fail.Rename(err, "d", "dims")
		}
		plans = append(plans, plan)
	}
	if horizon, least := slices.Max(d.Sim.Times), slices.Min(d.Dims); sim.ReachedTime(horizon, least) == 0 {
		return nil, fail.Param("dims", least, "a run to t = %g takes no step at this dimension", horizon)
	}
	return plans, nil
}

// snapshot holds the runs at one time: for each quantity, a sample at each dimension.
type snapshot [][]Sample

// sample simulates the design, and returns a snapshot for each time.
func (d Design) sample(ctx context.Context, p model.Problem, plans []sim.Plan) ([]snapshot, error) {
	if d.Simulate == nil {
		d.Simulate = sim.Each
	}
	var total, done float64
	for _, plan := range plans {
		total += plan.Work
	}
	quantities := p.Quantities()
	runs := make([]snapshot, len(d.Sim.Times))
	for i := range runs {
		runs[i] = make(snapshot, len(quantities))
	}
	for k, dim := range d.Dims {
		o := d.Sim
		o.D = dim
		if d.Sim.Progress != nil {
			o.Progress = func(f float64) { d.Sim.Progress(math.Min((done+f*plans[k].Work)/total, 1)) }
		}
		for _, at := range runs {
			for q := range at {
				at[q] = append(at[q], Sample{D: dim})
			}
		}
		err := d.Simulate(ctx, p, o, func(_ int, run []model.Point) error {
			if len(run) != len(o.Times) {
				return fail.Invalid("a run has %d points for %d output times", len(run), len(o.Times))
			}
			for i := range run {
				for _, q := range quantities {
					runs[i][q][k].Runs.Add(run[i].Get(q))
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		if n := runs[0][0][k].Runs.N(); n != o.Runs {
			return nil, fmt.Errorf("%d of %d runs arrived at d = %d", n, o.Runs, dim)
		}
		done += plans[k].Work
	}
	return runs, nil
}

// alone returns the series at time t of a problem that has no ODE.
func (runs snapshot) alone(p model.Problem, t float64) (all []Series) {
	for _, q := range []model.Quantity{model.Error, model.Queries, model.Cost} {
		samples, mean := runs[q], model.Point{T: t}
		mean.Set(q, samples[len(samples)-1].Runs.Mean())
		s := seriesOf(p, q, mean, samples)
		if slices.ContainsFunc(samples, func(s Sample) bool { return sim.ReachedTime(t, s.D) != t }) {
			s.Rounding = mean.Get(q) / t / 2 // A run ends at a whole step, up to half a step from t.
		}
		all = append(all, s)
	}
	return all
}

// seriesOf returns one quantity's series, on the scale that it has at this point.
func seriesOf(p model.Problem, q model.Quantity, at model.Point, samples []Sample) Series {
	s := Series{Name: p.QuantityName(q), T: at.T, Samples: samples}
	switch q {
	case model.Overlap: // m may pass through 0.
		s.Scale = math.Sqrt(at.Norm2)
	case model.Norm2, model.Error:
		s.Scale = at.Get(q)
	case model.Queries, model.Mistakes, model.Cost:
		s.Event = 1
		if q == model.Cost {
			s.Event = max(1, p.Delta)
		}
		s.Scale = max(at.Get(q), s.Event*min(at.T, 1)/10) // A count may be too rare to have a relative error.
	}
	return s
}
