package sim

import (
	"context"
	"math"
	"sync"

	"github.com/margincheck/margincheck/internal/num/array"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/parallel"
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
		if run.err != nil && run.reached < len(times) {
			times, diverged = times[:run.reached], run.err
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
		if run.err != nil {
			return run.err
		}
		return use(index, run.points)
	})
}

// each passes every run to use, in order, until that fails. A worker takes a batch of runs at a time.
func each(ctx context.Context, p model.Problem, o Options, plan Plan, use func(int, outcome) error) error {
	size, width := batchSize(p, o, plan)
	advanced := progressMeter(o)
	return parallel.Ordered(ctx, (o.Runs-1)/size+1, workersFor(o),
		func(ctx context.Context, index int) ([]outcome, error) {
			first := index * size
			runs := make([]outcome, min(size, o.Runs-first))
			progress := &progress{advanced, float64(first)}
			done := 0
			if width >= leastPack {
				k := newPack(p, o, plan, width)
				for len(runs)-done >= leastPack {
					end := min(done+width, len(runs))
					if !k.run(ctx, first+done, runs[done:end], progress) {
						break
					}
					done = end
				}
			}
			r := newRunner(p, o, plan, progress)
			for ; done < len(runs); done++ {
				runs[done] = r.run(ctx, first+done)
				if runs[done].fatal() {
					return runs[:done+1], nil
				}
			}
			return runs, nil
		},
		func(index int, runs []outcome) error {
			for i, run := range runs {
				if run.fatal() {
					return run.err
				}
				if err := use(index*size+i, run); err != nil {
					return err
				}
			}
			return nil
		})
}

// leastPack is the number of runs from which a pack is faster than taking them one by one.
const leastPack = 4

// batchSize returns the number of runs in a batch, and how many of them to step together.
func batchSize(p model.Problem, o Options, plan Plan) (size, width int) {
	// This is a few milliseconds of work, which hides the cost of handing it out.
	const batchWork = 2e5
	size = int(math.Ceil(batchWork / (plan.Work / float64(o.Runs))))
	if plan.Engine != Reduced || !runsInLanes(p) {
		return size, 1
	}
	// Batches have room for a few full packs, unless that takes much memory, and leave every worker the same share.
	const mostPoints = 1 << 16
	size = max(size, min(4*array.Width, mostPoints/len(o.Times)))
	share := (o.Runs-1)/workersFor(o) + 1
	size = (share-1)/((share-1)/size+1) + 1
	return size, min(size, array.Width)
}

// progress tells how far a batch has got, in runs since the start of the ensemble. It never goes back.
type progress struct {
	advanced func(runs float64)
	reached  float64
}

func (p *progress) reach(runs float64) {
	if runs > p.reached {
		p.advanced(runs - p.reached)
		p.reached = runs
	}
}

// progressMeter returns the function by which workers report finished shares of a run.
func progressMeter(o Options) func(runs float64) {
	if o.Progress == nil {
		return func(float64) {}
	}
	var mu sync.Mutex
	var done float64
	return func(runs float64) {
		mu.Lock()
		defer mu.Unlock()
		done += runs
		o.Progress(min(done/float64(o.Runs), 1))
	}
}
