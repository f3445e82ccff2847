package sim

import (
	"context"
	"math"
	"sync"

	"github.com/margincheck/margincheck/internal/num/array"
	"github.com/margincheck/margincheck/internal/parallel"
	"github.com/margincheck/margincheck/model"
)

// batch is the runs that a worker takes at one time, up to the first that failed.
type batch struct {
	runs []outcome
	err  error
}

// each passes every run to use, in order, until one fails.
func each(ctx context.Context, p model.Problem, o Options, plan Plan, use func(int, outcome) error) error {
	size, width := batchSize(p, o, plan)
	advanced := progressMeter(o)
	return parallel.Ordered(ctx, (o.Runs-1)/size+1, workersFor(o),
		func(ctx context.Context, index int) (batch, error) {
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
			for r := newRunner(p, o, plan, progress); done < len(runs); done++ {
				var err error
				if runs[done], err = r.run(ctx, first+done); err != nil {
					return batch{runs[:done], err}, nil
				}
			}
			return batch{runs: runs}, nil
		},
		func(index int, b batch) error {
			for i, run := range b.runs {
				if err := use(index*size+i, run); err != nil {
					return err
				}
			}
			return b.err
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
