// Package laws sets the three sides of a large-time law beside each other:
// its closed form, the ODE, and SGD at several dimensions.
package laws

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/margincheck/margincheck/asymptotics"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/num/timegrid"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/verify"
)

// LeastHorizon leaves two decades to fit, after t = 10.
const LeastHorizon = 1e3

// Size is the number of runs at one dimension.
type Size struct{ D, Runs int }

// Design describes the SGD side. With no Sizes there is none.
type Design struct {
	Sizes []Size // in increasing order of d
	// Horizon is the end of each run. 0 means as far as a few seconds allow.
	Horizon float64
	// Sim supplies the seed, the engine and the like.
	Sim sim.Options
	// Approach asks for [Row.Approach].
	Approach bool
}

// Study holds the three sides.
type Study struct {
	Summary string // the law in words
	Rows    []Row
	// The ODE and the runs are read over these times.
	Late, Window Span
	// Limit is the ODE's curve, with the regret for its cost. LimitErr says why it is missing, if it is.
	Limit    []model.Point
	LimitErr error
	// CutShort says that both sides end early, because q would leave its range.
	CutShort bool
	// If the ODE has not reached the law, it was solved up to SolvedTo, and reaches it by
	// Arrives. That is extrapolated if it is the later, and NaN if it is unknown or needless.
	Arrives, SolvedTo float64
	Ensembles         []Ensemble
}

// Span is a range of times.
type Span struct{ From, To float64 }

// Row is one constant on each side. What was not measured is NaN.
type Row struct {
	Constant
	// Times is Study.Window, or an earlier span if the constant cannot be read so late.
	Times Span
	// The ODE's value over Study.Late, over as long a span before it, and over Times.
	Late, Earlier, Window float64
	// ByDim has one value for each run that did not stall, so its errors respect
	// the correlation along a run.
	ByDim []stats.Moments
	// SGD carries them to d = ∞, and compares that with Window. If it has no
	// Verdict, there was nothing to compare, and it holds the mean at the largest d.
	SGD verify.Order
	// Approach is like ByDim, for the decade before each of several times.
	Approach []Decade
}

// Decade holds a constant as the runs show it over the decade up to a time.
type Decade struct {
	Span
	ByDim []stats.Moments
}

// Ensemble describes the runs at one dimension.
type Ensemble struct {
	Size
	Plan    sim.Plan
	Stalled int
}

// Run computes the closed form and the ODE, and simulates.
func Run(ctx context.Context, p model.Problem, design Design) (Study, error) {
	if design.Horizon != 0 && design.Horizon < LeastHorizon {
		return Study{}, fail.Param("horizon", design.Horizon,
			"must be at least %g, to leave two decades for the fits", LeastHorizon)
	}
	end := max(odeHorizon, design.Horizon)
	law, err := asymptotics.Of(p, func() (float64, error) { return finalNorm2(ctx, p, end) })
	if err != nil {
		return Study{}, err
	}
	chosen := design.Horizon == 0
	if chosen {
		design.Horizon = design.affordable(p, law)
	}
	s, err := design.prepare(ctx, p, law, Span{end / 100, end})
	if errors.Is(s.LimitErr, model.ErrDiverged) {
		if end, rangeErr := inRangeUntil(ctx, p); rangeErr == nil && end >= 10 {
			design.Horizon = min(design.Horizon, end)
			s, err = design.prepare(ctx, p, law, Span{end / math.Sqrt(10), end})
			s.CutShort = true
		} else {
			s.Ensembles = nil // The runs would end as the ODE did.
		}
	}
	if err != nil {
		return Study{}, err
	}
	if len(s.Early()) > 0 {
		if err := s.findArrival(ctx, p, law); err != nil {
			return Study{}, err
		}
	}
	err = cmp.Or(ctx.Err(), s.simulate(ctx, p, design, law))
	if chosen && design.Horizon > LeastHorizon && errors.Is(err, model.ErrDiverged) {
		design.Horizon = LeastHorizon // At finite d, q can drift where the ODE's rests.
		return Run(ctx, p, design)
	}
	return s, cmp.Or(err, s.Judge())
}

// Distance returns the root-mean-square distance of the runs at the kth dimension from the ODE over the same times.
func (r Row) Distance(k int) stats.Estimate {
	rms := r.ByDim[k].RMS(r.Window)
	return stats.Estimate{Value: rms, SE: rms * r.ByDim[k].LogRMSError(r.Window)}
}

// prepare plans the runs and solves the ODE. It sets the design's times.
func (d *Design) prepare(ctx context.Context, p model.Problem, law asymptotics.Law, late Span) (s Study, err error) {
	s = Study{Summary: law.Summary, Late: late, Arrives: math.NaN()}
	d.Sim.Times, s.Window = runTimes(law, d.Horizon)
	s.Ensembles, err = d.plan(p)
	if err != nil {
		return Study{}, err
	}
	limitTimes := decades(late.To, 4)
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(limitTimes, d.Sim.Times))))
	var atRunTimes []model.Point
	curve, err := solve(ctx, p, all)
	s.LimitErr = err
	if err == nil {
		s.Limit, atRunTimes = timegrid.Pick(curve, all, limitTimes), timegrid.Pick(curve, all, d.Sim.Times)
	}
	for _, c := range constantsOf(p, law) {
		row := Row{Constant: c, Times: s.Window, ByDim: make([]stats.Moments, len(d.Sizes))}
		if c.Until < s.Window.To {
			row.Times = Span{c.Until / 100, c.Until}
		}
		row.Late, row.Window = c.Over(s.Limit, late), c.Over(atRunTimes, row.Times)
		row.Earlier = c.Over(s.Limit, Span{late.From * late.From / late.To, late.From})
		for _, t := range decades(row.Times.To, 4) {
			if d.Approach && t >= 10 {
				row.Approach = append(row.Approach, Decade{Span{t / 10, t}, make([]stats.Moments, len(d.Sizes))})
			}
		}
		s.Rows = append(s.Rows, row)
	}
	return s, nil
}

// Over estimates the constant from the part of a curve within a span, or returns NaN.
func (c Constant) Over(curve []model.Point, span Span) float64 {
	if part := within(curve, timesOf(curve), span); c.Estimate != nil && len(part) >= 3 {
		return c.Estimate(part)
	}
	return math.NaN()
}

// within returns the points of a curve whose times, as they were asked for, lie in a span.
func within(curve []model.Point, times []float64, span Span) []model.Point {
	const rounding = 1 + 1e-9
	return curve[sort.SearchFloat64s(times, span.From/rounding):sort.SearchFloat64s(times, span.To*rounding)]
}

// runTimes returns the times at which runs are recorded, and the window in which they are
// read, which leaves out the start. A logarithm needs many decades, and a power only the last two.
func runTimes(law asymptotics.Law, horizon float64) ([]float64, Span) {
	if law.Value("queries_per_log_t") > 0 {
		return decades(horizon, 4), Span{math.Cbrt(horizon), horizon}
	}
	return decades(horizon, 20), Span{horizon / 100, horizon}
}

// decades returns times from about 1 to the horizon, in a geometric progression.
func decades(horizon, perDecade float64) (times []float64) {
	for k := math.Round(perDecade * math.Log10(horizon)); k >= 0; k-- {
		times = append(times, horizon/math.Pow(10, k/perDecade))
	}
	return times
}

func (d Design) options(size Size) sim.Options {
	o := d.Sim
	o.D, o.Runs, o.AllowStalls = size.D, size.Runs, true
	return o
}

// affordable returns the last power of ten that takes a few seconds, up to a limit that is
// later if the queries thin out faster.
func (d Design) affordable(p model.Problem, law asymptotics.Law) float64 {
	latest := 1e4
	if law.Value("queries_per_log_t") > 0 {
		latest = 1e12
	} else if law.Value("queries_coefficient") > 0 {
		latest = 1e6
	}
	budget := 6e8 // in steps of the reduced engine
	if p.Features() != 0 {
		budget /= 5 // Such steps take longer.
	}
	horizon := LeastHorizon
	for ; horizon < latest; horizon *= 10 {
		d.Sim.Times = []float64{10 * horizon}
		if ensembles, err := d.plan(p); err != nil || totalWork(ensembles) > budget {
			break
		}
	}
	return horizon
}

func (d Design) plan(p model.Problem) (ensembles []Ensemble, _ error) {
	for k, size := range d.Sizes {
		if k > 0 && size.D <= d.Sizes[k-1].D {
			return nil, fail.Param("dims", size.D, "the dimensions must all be different, and in increasing order")
		}
		plan, err := sim.NewPlan(p, d.options(size))
		if err != nil {
			return nil, fail.Rename(err, "d", "dims")
		}
		ensembles = append(ensembles, Ensemble{Size: size, Plan: plan})
	}
	return ensembles, nil
}

func totalWork(ensembles []Ensemble) (work float64) {
	for _, e := range ensembles {
		work += e.Plan.Work
	}
	return work
}

func (s *Study) simulate(ctx context.Context, p model.Problem, design Design, law asymptotics.Law) error {
	var bayes float64
	if p.Noise != (model.Noise{}) {
		bayes = law.Value("bayes_rate")
	}
	for k := range s.Ensembles {
		e := &s.Ensembles[k]
		o := design.options(e.Size)
		if show := design.Sim.Progress; show != nil {
			done, total := totalWork(s.Ensembles[:k]), totalWork(s.Ensembles)
			o.Progress = func(share float64) { show((done + share*e.Plan.Work) / total) }
		}
		err := sim.Each(ctx, p, o, func(_ int, run []model.Point) error {
			if math.IsNaN(run[len(run)-1].Error) {
				e.Stalled++
				return nil
			}
			for i := range run {
				run[i].Cost -= bayes * run[i].T
			}
			// Each dimension rounds the times to its own steps, so a span goes by index.
			for _, row := range s.Rows {
				if row.Until > 0 {
					row.ByDim[k].Add(row.Estimate(within(run, o.Times, row.Times)))
				}
				for _, decade := range row.Approach {
					decade.ByDim[k].Add(row.Estimate(within(run, o.Times, decade.Span)))
				}
			}
			return nil
		})
		if err != nil {
			return fmt.Errorf("SGD: %w", err)
		}
	}
	return nil
}
