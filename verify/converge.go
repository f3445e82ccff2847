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
	if design.predicts(p) { // It comes first, so that a problem with no answer costs no runs.
		if limit, err = design.predict(ctx, p); err != nil {
			return Study{}, err
		}
	}
	all, err := design.sample(ctx, p, plans)
	if err != nil {
		return Study{}, err
	}
	var study Study
	if limit == nil {
		study, err = design.extrapolate(p, all)
	} else {
		study, err = limit.judge(p, all, design)
	}
	study.Plans = plans
	return study.linked(), err
}

// JudgeProblem is [Judge] for runs of a problem that another program made. The ODE
// supplies the limit of each series that has none, whose name must be that of a quantity.
func JudgeProblem(ctx context.Context, p model.Problem, all []Series, resolution, alpha float64) (Study, error) {
	design := Design{Resolution: resolution, Alpha: alpha}
	for _, s := range all {
		if err := s.validate(); err != nil {
			return Study{}, err
		}
		if _, known := quantityNamed(p, s.Name); !known && s.Limit == nil {
			return Study{}, fail.Invalid("the ODE gives no limit for %q", s.Name)
		}
		design.Sim.Times = append(design.Sim.Times, s.T)
		for _, sample := range s.Samples {
			if !slices.Contains(design.Dims, sample.D) {
				design.Dims = append(design.Dims, sample.D)
			}
		}
	}
	limit, err := design.predict(ctx, p)
	if err != nil {
		return Study{}, err
	}
	return limit.judge(p, all, design)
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

// sample simulates the design, and returns a series with no limit for each time and quantity.
func (d Design) sample(ctx context.Context, p model.Problem, plans []sim.Plan) ([]Series, error) {
	if d.Simulate == nil {
		d.Simulate = sim.Each
	}
	var total, done float64
	for _, plan := range plans {
		total += plan.Work
	}
	quantities := p.Quantities()
	var all []Series
	for _, t := range d.Sim.Times {
		for _, q := range quantities {
			all = append(all, Series{Name: p.QuantityName(q), T: t})
		}
	}
	for k, dim := range d.Dims {
		o := d.Sim
		o.D = dim
		if d.Sim.Progress != nil {
			o.Progress = func(f float64) { d.Sim.Progress(math.Min((done+f*plans[k].Work)/total, 1)) }
		}
		for i := range all {
			all[i].Samples = append(all[i].Samples, Sample{D: dim})
		}
		err := d.Simulate(ctx, p, o, func(_ int, run []model.Point) error {
			if len(run) != len(o.Times) {
				return fail.Invalid("a run has %d points for %d output times", len(run), len(o.Times))
			}
			for i := range run {
				for _, q := range quantities {
					all[i*len(quantities)+int(q)].Samples[k].Runs.Add(run[i].Get(q))
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		if n := all[0].Samples[k].Runs.N(); n != o.Runs {
			return nil, fmt.Errorf("%d of %d runs arrived at d = %d", n, o.Runs, dim)
		}
		done += plans[k].Work
	}
	return all, nil
}

// extrapolate judges the error, the queries and the cost of a problem that has no ODE.
func (d Design) extrapolate(p model.Problem, all []Series) (Study, error) {
	var chosen []Series
	for _, s := range all {
		q, _ := quantityNamed(p, s.Name)
		if q != model.Error && q != model.Queries && q != model.Cost {
			continue
		}
		mean := model.Point{T: s.T}
		mean.Set(q, s.Samples[len(s.Samples)-1].Runs.Mean())
		s.Scale, s.Event = scaleOf(p, q, mean)
		if slices.ContainsFunc(d.Dims, func(dim int) bool { return sim.ReachedTime(s.T, dim) != s.T }) {
			s.Rounding = mean.Get(q) / s.T / 2 // A run ends at a whole step, up to half a step from t.
		}
		chosen = append(chosen, s)
	}
	study, err := Judge(chosen, d.Resolution, d.Alpha)
	for i := range study.Orders { // These quantities are never negative.
		o := &study.Orders[i]
		o.Extrapolated = max(o.Extrapolated, 0)
		o.ExtrapolatedLow, o.ExtrapolatedHigh = max(o.ExtrapolatedLow, 0), max(o.ExtrapolatedHigh, 0)
	}
	return study, err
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
