// Package laws sets the three sides of a large-time law beside each other:
// its closed form, the ODE, and SGD at several dimensions.
package laws

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/num/timegrid"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory"
)

const (
	// odeHorizon is the time to which the ODE is solved, unless SGD goes further.
	odeHorizon = 1e12
	// LeastHorizon leaves two decades to fit, after t = 10.
	LeastHorizon = 1e3
)

// Size is the number of runs at one dimension.
type Size struct{ D, Runs int }

// Design describes the SGD side. With no Sizes there is none.
type Design struct {
	Sizes []Size // in increasing order of d
	// Horizon is the end of each run. 0 means as far as a few seconds allow.
	Horizon float64
	// Sim supplies the seed, the engine and the like.
	Sim sim.Options
}

// Study holds the three sides.
type Study struct {
	Summary string // the law in words
	Rows    []Row
	// The ODE and the runs are read over these times.
	Late, Window Span
	// Limit is the ODE's curve. LimitErr says why it is missing, if it is.
	Limit     []model.Point
	LimitErr  error
	Ensembles []Ensemble
}

// Span is a range of times.
type Span struct{ From, To float64 }

// Row is one constant on each side. What was not measured is NaN.
type Row struct {
	Constant
	// The ODE's value over Study.Late, over the two decades before, and over Study.Window.
	Late, Earlier, Window float64
	// ByDim has one value for each run that did not stall, so its errors respect
	// the correlation along a run.
	ByDim []stats.Moments
}

// Ensemble describes the runs at one dimension.
type Ensemble struct {
	Size
	Plan    sim.Plan
	Stalled int
	Mean    []model.Point // of the runs that did not stall
}

// Run computes the closed form and the ODE, and simulates.
func Run(ctx context.Context, p model.Problem, design Design) (Study, error) {
	if err := p.Validate(); err != nil {
		return Study{}, err
	}
	var constants []Constant
	l, err := lawOf(p)
	if err == nil && !l.needsODE(p) {
		constants, err = l.constants(p, p.Q0)
	}
	if err != nil {
		return Study{}, err
	}
	if design.Horizon == 0 {
		design.Horizon = design.affordable(p, l)
	}
	if design.Horizon < LeastHorizon {
		return Study{}, fail.Param("horizon", design.Horizon, "must be at least %g, to leave two decades for the fits", LeastHorizon)
	}
	s := Study{Summary: l.summary, Window: l.window(design.Horizon)}
	s.Late.To = max(odeHorizon, design.Horizon)
	s.Late.From = s.Late.To / 100
	design.Sim.Times = l.grid(design.Horizon)

	limitTimes := decades(s.Late.To, 4)
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(limitTimes, design.Sim.Times))))
	if s.Ensembles, err = design.plan(p); err != nil {
		return Study{}, err
	}
	var atRunTimes []model.Point
	limit, err := theory.Limit(ctx, p, all)
	if s.LimitErr = err; err == nil {
		s.Limit, atRunTimes = timegrid.Pick(limit.Points, all, limitTimes), timegrid.Pick(limit.Points, all, design.Sim.Times)
	}
	if l.needsODE(p) {
		if err == nil {
			constants, err = l.constants(p, limit.Points[len(all)-1].Norm2)
		}
		if err != nil {
			return Study{}, err
		}
	}
	for _, c := range constants {
		s.Rows = append(s.Rows, Row{
			Constant: c, Late: c.Over(s.Limit, s.Late), Window: c.Over(atRunTimes, s.Window),
			Earlier: c.Over(s.Limit, Span{s.Late.From / 100, s.Late.From}), ByDim: make([]stats.Moments, len(design.Sizes)),
		})
	}
	return s, cmp.Or(ctx.Err(), s.simulate(ctx, p, design))
}

// Over estimates the constant from the part of a curve within a span, or returns NaN.
func (c Constant) Over(curve []model.Point, span Span) float64 {
	const rounding = 1 + 1e-9
	from := slices.IndexFunc(curve, func(p model.Point) bool { return p.T*rounding >= span.From })
	to := len(curve)
	for to > 0 && curve[to-1].T > span.To*rounding {
		to--
	}
	if c.Estimate == nil || from < 0 || to-from < 3 {
		return math.NaN()
	}
	return c.Estimate(curve[from:to])
}

// window leaves out the start. A logarithm needs many decades, and a power only the last two.
func (l law) window(horizon float64) Span {
	if l.logarithmic {
		return Span{math.Cbrt(horizon), horizon}
	}
	return Span{horizon / 100, horizon}
}

func (l law) grid(horizon float64) []float64 {
	if l.logarithmic {
		return decades(horizon, 4)
	}
	return decades(horizon, 20)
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

// affordable returns the last power of ten, up to the law's own horizon, that takes a few seconds.
func (d Design) affordable(p model.Problem, l law) float64 {
	const budget = 6e8 // in steps of the reduced engine
	horizon := LeastHorizon
	for ; horizon < l.horizon; horizon *= 10 {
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

func (s *Study) simulate(ctx context.Context, p model.Problem, design Design) error {
	for k := range s.Ensembles {
		e := &s.Ensembles[k]
		o := design.options(e.Size)
		if show := design.Sim.Progress; show != nil {
			o.Progress = func(f float64) { show((totalWork(s.Ensembles[:k]) + f*e.Plan.Work) / totalWork(s.Ensembles)) }
		}
		// Each dimension rounds the times to its own steps, so the window goes by index.
		from := slices.IndexFunc(o.Times, func(t float64) bool { return t*(1+1e-9) >= s.Window.From })
		err := sim.Each(ctx, p, o, func(index int, run []model.Point) error {
			if math.IsNaN(run[len(run)-1].Error) {
				e.Stalled++
				return nil
			}
			e.include(run, index+1-e.Stalled)
			for _, row := range s.Rows {
				if row.Estimate != nil {
					row.ByDim[k].Add(row.Estimate(run[from:]))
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

// include adds the nth run to the mean curve.
func (e *Ensemble) include(run []model.Point, n int) {
	if n == 1 {
		e.Mean = slices.Clone(run)
	}
	for _, q := range model.Quantities() {
		for i := range run {
			mean := e.Mean[i].Get(q)
			e.Mean[i].Set(q, mean+(run[i].Get(q)-mean)/float64(n))
		}
	}
}
