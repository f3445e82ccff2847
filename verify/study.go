package verify

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/evidence"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory"
)

// DefaultResolution is the default of Design.Resolution.
const DefaultResolution = 0.05

// Design describes a convergence study.
type Design struct {
	Dims []int // at least two, all different
	// Sim describes the ensemble at each dimension. Its D is ignored.
	Sim sim.Options

	// Resolution is the error in the limit, as a fraction of each quantity's
	// scale, that a pass must be able to see. 0 means [DefaultResolution].
	Resolution float64
	// Alpha is the false-alarm chance of each check. 0 shares 1e-3 among them.
	Alpha float64

	// Limit and Simulate, if set, stand in for [theory.Limit] and [sim.Each], so
	// that a study can test another formula or another simulator.
	Limit    func(ctx context.Context, p model.Problem, times []float64) (theory.Trajectory, error)
	Simulate func(ctx context.Context, p model.Problem, o sim.Options, use func(index int, run []model.Point) error) error
	// Fluctuations likewise stands in for [theory.Fluctuations]. A [model.ErrNoAnswer] means that no spread is predicted.
	Fluctuations func(ctx context.Context, p model.Problem, times []float64) ([]theory.Covariance, error)
}

// Row compares the runs at one dimension with the limit, for one quantity and time.
type Row struct {
	D        int
	T        float64 // as asked for; the values are those at round(T·D)/D
	Quantity model.Quantity

	Limit       float64 // with a spectrum, for the groups as they round at this D
	Mean, SE    float64
	Bias        float64 // Mean − Limit
	SD, RMS     float64 // the spread of a run, and its distance from the limit
	PredictedSD float64 // NaN where the theory predicts none
	// The standard errors of SD and RMS.
	SDError, RMSError float64
}

// Order sums up one quantity at one time, over the dimensions.
type Order struct {
	T        float64
	Quantity model.Quantity
	// Exact means that every run equals the limit.
	Exact bool
	// Slope is that of ln RMS against ln d, with a 95% interval from Low to High.
	// They are NaN if the quantity is exact or nearly never varies.
	Slope, Low, High float64
	// Extrapolated is the mean of the runs, carried to d = ∞.
	Limit, Extrapolated, ExtrapolatedSE float64

	Verdict Verdict
	Note    string // why the verdict is not a pass
}

// Study is the result of [Converge].
type Study struct {
	Rows     []Row // by time, then quantity, then dimension
	Orders   []Order
	Checks   []Check
	Verdict  Verdict
	Plans    []sim.Plan // for each dimension, in increasing order
	Warnings []string
}

// Converge tests whether runs concentrate on the limit as d grows. Each
// quantity must extrapolate to its limit, and its distance from the limit must
// fall at least as fast as d^(−1/2):
//
//	mean(d) − limit = a + b/d + c/d²,   with a = 0 within its error;
//	ln RMS(d) = k + s ln d,             with s ≤ −½ within its error.
//
// With two dimensions the term in c is left out. Runs that are not yet in the
// regime of these laws, as when they hold few updates or approach the limit
// slowly, are [Unresolved]. Under a mixture there is no m, and it has no rows.
func Converge(ctx context.Context, p model.Problem, design Design) (Study, error) {
	design.Dims = slices.Sorted(slices.Values(design.Dims))
	plans, err := design.Plans(p)
	if err != nil {
		return Study{}, err
	}
	limit, err := design.predict(ctx, p)
	if err != nil {
		return Study{}, err
	}
	samples, err := design.sample(ctx, p, plans)
	if err != nil {
		return Study{}, err
	}

	study := Study{Plans: plans, Warnings: limit.Warnings}
	quantities := model.Quantities()
	if p.Mixture != nil { // It has no teacher, and so no m.
		quantities = slices.DeleteFunc(quantities, func(q model.Quantity) bool { return q == model.Overlap })
	}
	const checksPerQuantity = 2
	alpha := cmp.Or(design.Alpha, evidence.RunAlpha/float64(checksPerQuantity*len(quantities)*len(design.Sim.Times)))
	for i, t := range design.Sim.Times {
		var all []series
		straddles := onSwitch(p, limit.Points[limit.index(t)], func(q model.Quantity) float64 { return samples[0][i][q].SD() })
		for _, q := range quantities {
			s := newSeries(p, q, limit, t)
			s.onSwitch = straddles
			s.runs, s.z = design.Sim.Runs, stats.Critical(alpha, design.Sim.Runs)
			for k, d := range design.Dims {
				s.rows = append(s.rows, limit.row(d, t, q, samples[k][i][q]))
			}
			all = append(all, s)
		}
		doubt := cmp.Or(doubtAbout(all), coarseStart(p, all[0].judgedRows()[0].D))
		for _, s := range all {
			order, checks := s.judge(cmp.Or(design.Resolution, DefaultResolution), doubt)
			study.Rows = append(study.Rows, s.rows...)
			study.Orders = append(study.Orders, order)
			study.Checks = append(study.Checks, checks...)
		}
	}
	study.Verdict = Overall(study.Checks)
	if design.Dims[0] < minDim {
		study.Warnings = append(study.Warnings,
			fmt.Sprintf("dimensions below %d are shown but not judged: the expansion in 1/d is poor there", minDim))
	}
	for i := range study.Checks {
		study.Checks[i].Study = &study
	}
	return study, nil
}

// Plans checks a design without running it, and returns how each dimension would run, in increasing order.
func (d Design) Plans(p model.Problem) ([]sim.Plan, error) {
	d.Dims = slices.Sorted(slices.Values(d.Dims))
	switch {
	case len(d.Dims) < 2 || len(slices.Compact(slices.Clone(d.Dims))) < len(d.Dims):
		return nil, fail.Param("dims", d.Dims, "needs at least two dimensions, all different")
	case d.Dims[0] < 2:
		return nil, fail.Param("dims", d.Dims[0], "each must be at least 2")
	case !(0 <= d.Resolution && d.Resolution < 1):
		return nil, fail.Param("resolution", d.Resolution, "must be a fraction between 0 and 1")
	case !(0 <= d.Alpha && d.Alpha < 1):
		return nil, fail.Param("alpha", d.Alpha, "must be a probability between 0 and 1")
	}
	plans := make([]sim.Plan, len(d.Dims))
	for k, dim := range d.Dims {
		var err error
		d.Sim.D = dim
		if plans[k], err = sim.NewPlan(p, d.Sim); err != nil {
			return nil, fail.Rename(err, "d", "dims")
		}
	}
	if horizon := slices.Max(d.Sim.Times); sim.ReachedTime(horizon, d.Dims[0]) == 0 {
		return nil, fail.Param("dims", d.Dims[0], "a run to t = %g takes no step at this dimension", horizon)
	}
	return plans, nil
}

// sample returns the moments of the runs, by dimension, time and quantity.
func (d Design) sample(ctx context.Context, p model.Problem, plans []sim.Plan) ([][][]stats.Moments, error) {
	if d.Simulate == nil {
		d.Simulate = sim.Each
	}
	var total, done float64
	for _, plan := range plans {
		total += plan.Work
	}
	quantities := model.Quantities()
	samples := make([][][]stats.Moments, len(d.Dims))
	for k, dim := range d.Dims {
		o := d.Sim
		o.D = dim
		if d.Sim.Progress != nil {
			o.Progress = func(f float64) { d.Sim.Progress(math.Min((done+f*plans[k].Work)/total, 1)) }
		}
		for range o.Times {
			samples[k] = append(samples[k], make([]stats.Moments, len(quantities)))
		}
		err := d.Simulate(ctx, p, o, func(_ int, run []model.Point) error {
			if len(run) != len(o.Times) {
				return fail.Invalid("a run has %d points for %d output times", len(run), len(o.Times))
			}
			for i, point := range run {
				for _, q := range quantities {
					samples[k][i][q].Add(point.Get(q))
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		if n := samples[k][0][0].N(); n != o.Runs {
			return nil, fmt.Errorf("%d of %d runs arrived at d = %d", n, o.Runs, dim)
		}
		done += plans[k].Work
	}
	return samples, nil
}
