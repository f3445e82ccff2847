package verify

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/rounding"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory"
)

// Design describes a convergence study. Only Sim.Times is required.
type Design struct {
	Dims []int // at least two, all different; nil leaves them to [Design.Sized]
	// Sim describes the ensemble at each dimension. Its D is ignored, and Runs of 0 are left to [Design.Sized].
	Sim sim.Options
	// MaxWork limits the size that is chosen, in the units of [sim.Plan]. 0 means [DefaultMaxWork].
	MaxWork float64

	// Resolution is the error in the limit, as a fraction of each quantity's
	// scale, that a pass must be able to detect. 0 means [DefaultResolution].
	Resolution float64
	// Alpha is the false-alarm chance of each check. 0 shares 1e-3 among them.
	Alpha float64

	// If set, these stand in for [theory.Limit], [theory.Fluctuations], [theory.Bias] and [sim.Each], so that a
	// study can test another formula or simulator. [model.ErrNoAnswer] means that no spread, or no bias, is
	// predicted. The theory's own bias is used only with the simulator and the Gaussian inputs that it describes.
	Limit        func(ctx context.Context, p model.Problem, times []float64) (theory.Trajectory, error)
	Fluctuations func(ctx context.Context, p model.Problem, times []float64) ([]theory.Covariance, error)
	Bias         func(ctx context.Context, p model.Problem, times []float64) ([]model.Point, error)
	Simulate     func(ctx context.Context, p model.Problem, o sim.Options, use func(int, []model.Point) error) error
}

// Converge simulates a problem at each dimension, and has [Judge] compare the runs with the
// limit, for each quantity and time. Under a mixture there is no m, and it has no rows.
//
// A [model.Adaptive] policy has no ODE, so the limits of its error, queries and
// cost are extrapolated, with the help of a few more runs at a far larger dimension.
func Converge(ctx context.Context, p model.Problem, design Design) (Study, error) {
	if _, err := design.Plans(p); err != nil {
		return Study{}, err
	}
	design, limit, err := design.size(ctx, p)
	if err != nil {
		return Study{}, err
	}
	plans, err := design.plans(p)
	if err == nil && design.predicts(p) { // It comes first, so that a problem with no answer costs no runs.
		limit, err = design.predict(ctx, p, limit)
	}
	if err != nil {
		return Study{}, err
	}
	all, err := design.sample(ctx, p, design.ensembles(p))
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
// No bias is predicted, since that depends on details such as how a run starts.
func JudgeProblem(ctx context.Context, p model.Problem, all []Series, resolution, alpha float64) (Study, error) {
	design := Design{Resolution: resolution, Alpha: alpha, Bias: noBias}
	if len(all) == 0 {
		return Judge(all, resolution, alpha)
	}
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
	limit, err := design.predict(ctx, p, nil)
	if err != nil {
		return Study{}, err
	}
	return limit.judge(p, all, design)
}

func (d Design) predicts(p model.Problem) bool { return p.Adaptive == nil || d.Limit != nil }

// Plans checks a design without running it, and returns how each dimension would run, in increasing order.
// If the design leaves its size open, they are the plans of the smallest study that it could become.
func (d Design) Plans(p model.Problem) ([]sim.Plan, error) {
	switch distinct := slices.Compact(slices.Sorted(slices.Values(d.Dims))); {
	case d.Dims != nil && len(distinct) < max(len(d.Dims), 2):
		return nil, fail.Param("dims", d.Dims, "needs at least two dimensions, all different")
	case d.Dims != nil && distinct[0] < 2:
		return nil, fail.Param("dims", distinct[0], "each must be at least 2")
	case !(d.MaxWork >= 0):
		return nil, fail.Param("max-work", d.MaxWork, "must not be negative")
	}
	if err := cmp.Or(validateLevels(d.Resolution, d.Alpha), p.Validate()); err != nil {
		return nil, err
	}
	return d.smallest(p).plans(p)
}

func (d Design) plans(p model.Problem) (plans []sim.Plan, _ error) {
	for _, e := range d.ensembles(p) {
		plan, err := sim.NewPlan(p, d.options(e))
		if err != nil {
			return nil, fail.Rename(err, "d", "dims")
		}
		plans = append(plans, plan)
	}
	if horizon, least := slices.Max(d.Sim.Times), slices.Min(d.Dims); rounding.Time(horizon, least) == 0 {
		return nil, fail.Param("dims", least, "a run to t = %g takes no step at this dimension", horizon)
	}
	return plans, nil
}

// emptySeries returns one for each time and quantity.
func (d Design) emptySeries(p model.Problem) (all []Series) {
	for _, t := range d.Sim.Times {
		for _, q := range p.Quantities() {
			all = append(all, Series{Name: p.QuantityName(q), T: t})
		}
	}
	return all
}

// sample simulates the ensembles, and returns a series with no limit for each time and quantity.
func (d Design) sample(ctx context.Context, p model.Problem, ensembles []ensemble) ([]Series, error) {
	if d.Simulate == nil {
		d.Simulate = sim.Each
	}
	var total, done float64
	work := make([]float64, len(ensembles))
	for k, e := range ensembles {
		plan, _ := sim.NewPlan(p, d.options(e)) // It has been checked.
		work[k], total = plan.Work, total+plan.Work
	}
	all, quantities := d.emptySeries(p), p.Quantities()
	for k, e := range ensembles {
		o := d.options(e)
		if d.Sim.Progress != nil {
			o.Progress = func(f float64) { d.Sim.Progress(math.Min((done+f*work[k])/total, 1)) }
		}
		for i := range all {
			all[i].Samples = append(all[i].Samples, Sample{D: e.d})
		}
		err := d.Simulate(ctx, p, o, func(_ int, run []model.Point) error {
			if len(run) != len(o.Times) {
				return fail.Invalid("a run has %d points for %d output times", len(run), len(o.Times))
			}
			for i := range run {
				for j, q := range quantities {
					all[i*len(quantities)+j].Samples[k].Runs.Add(run[i].Get(q))
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		if n := all[0].Samples[k].Runs.N(); n != e.runs {
			return nil, fmt.Errorf("%d of %d runs arrived at d = %d", n, e.runs, e.d)
		}
		done += work[k]
	}
	return all, nil
}

// withoutLimits prepares the series of the error, the queries and the cost of a problem that has no ODE.
func (d Design) withoutLimits(p model.Problem, all []Series) (chosen []Series) {
	for _, s := range all {
		q, _ := quantityNamed(p, s.Name)
		if q != model.Error && q != model.Queries && q != model.Cost {
			continue
		}
		last, mean := s.Samples[len(s.Samples)-1], model.Point{T: s.T}
		mean.Set(q, last.Runs.Mean())
		s.Scale, s.Event = scaleOf(p, q, mean)
		s.Rounding = s.Event // A policy that counts may stop one label early at one d, and one late at another.
		if slices.ContainsFunc(d.Dims, func(dim int) bool { return rounding.Time(s.T, dim) != s.T }) {
			s.Rounding += mean.Get(q) / s.T / 2 // A run ends at a whole step, up to half a step from t.
		}
		if slow, ok := p.Adaptive.(interface{ SettlesBy() float64 }); ok && slow.SettlesBy() > float64(last.D) {
			s.Caveat = fmt.Sprintf("the policy approaches its limit only from about d = %.1g, "+
				"so these runs say nothing of it", slow.SettlesBy())
		}
		chosen = append(chosen, s)
	}
	return chosen
}

func (d Design) extrapolate(p model.Problem, all []Series) (Study, error) {
	study, err := Judge(d.withoutLimits(p, all), d.Resolution, d.Alpha)
	for i := range study.Orders { // These quantities are never negative.
		o := &study.Orders[i]
		o.Extrapolated = max(o.Extrapolated, 0)
		o.ExtrapolatedLow, o.ExtrapolatedHigh = max(o.ExtrapolatedLow, 0), max(o.ExtrapolatedHigh, 0)
	}
	return study, err
}
