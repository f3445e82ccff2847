package sim

import (
	"context"

	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/rounding"
	"github.com/margincheck/margincheck/model"
)

// Summary describes an ensemble at each output time. The T of its points is the
// time reached, round(T·d)/d. With one run, SD and SE hold NaN.
type Summary struct {
	Plan Plan
	Mean []model.Point
	SD   []model.Point // the spread of one run
	SE   []model.Point // the standard error of Mean

	// Stalled counts, at each time, the runs that Options.AllowStalls has let the
	// engine give up by then. Mean, SD and SE describe only the others.
	Stalled []int
	// Events is the mean number of samples that a run looked at. The rest were skipped.
	Events float64
}

// Ensemble simulates independent runs and summarises them. If a run diverges, the error is a
// [model.ErrDiverged], and the summary holds the output times before the first divergence.
func Ensemble(ctx context.Context, p model.Problem, o Options) (Summary, error) {
	plan, err := NewPlan(p, o)
	if err != nil {
		return Summary{}, err
	}
	quantities := p.Quantities()
	moments := make([]stats.Moments, len(o.Times)*len(quantities))
	summary := Summary{Plan: plan, Stalled: make([]int, len(o.Times))}
	times := o.Times
	var diverged error
	err = each(ctx, p, o, plan, func(_ int, run outcome) error {
		if run.diverged != nil && run.reached < len(times) {
			times, diverged = times[:run.reached], run.diverged
		}
		if len(times) == 0 {
			return diverged
		}
		summary.Events += float64(run.events)
		for i := run.reached; i < len(times); i++ {
			summary.Stalled[i]++
		}
		for i, point := range run.points[:run.reached] {
			for k, q := range quantities {
				moments[i*len(quantities)+k].Add(point.Get(q))
			}
		}
		return nil
	})
	if err != nil {
		return Summary{}, err
	}
	column := func(statistic func(stats.Moments) float64) []model.Point {
		points := make([]model.Point, len(times))
		for i, t := range times {
			points[i].T = rounding.Time(t, o.D)
			for k, q := range quantities {
				points[i].Set(q, statistic(moments[i*len(quantities)+k]))
			}
		}
		return points
	}
	summary.Mean = column(stats.Moments.Mean)
	summary.SD, summary.SE = column(stats.Moments.SD), column(stats.Moments.SE)
	summary.Events /= float64(o.Runs)
	summary.Stalled = summary.Stalled[:len(times)]
	return summary, diverged
}

// Each simulates independent runs and passes them to use in order, one point
// for each output time. It stops at the first error. The callback may keep its slice.
func Each(ctx context.Context, p model.Problem, o Options, use func(index int, run []model.Point) error) error {
	plan, err := NewPlan(p, o)
	if err != nil {
		return err
	}
	return each(ctx, p, o, plan, func(index int, run outcome) error {
		if run.diverged != nil {
			return run.diverged
		}
		return use(index, run.points)
	})
}
