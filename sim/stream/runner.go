package stream

import (
	"cmp"
	"context"
	"reflect"
	"runtime"

	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/parallel"
)

// curvePoints is the most times at which a reported epoch records its counts.
const curvePoints = 200

// runner runs the epochs of a comparison.
type runner struct {
	epochs
	source      Source
	options     Options
	work, spent float64 // in multiply-adds
}

// cellsOf returns the size of a method's state, which it reads for each row.
func (r *runner) cellsOf(m Method) int {
	if m.SecondOrder() {
		return r.d * (r.d + 1) / 2
	}
	return r.d
}

// workOf estimates the multiply-adds of one epoch of a method.
func (r *runner) workOf(m Method) float64 {
	const perDecision, readsPerRow = 100, 2
	return float64(r.rows) * float64(perDecision+readsPerRow*r.cellsOf(m))
}

// measure runs the chosen methods on the reported shuffles.
func (r *runner) measure(ctx context.Context, choices []Choice) ([]*record, error) {
	n := min(r.rows, curvePoints)
	r.finalError, r.marks = r.source.testError, make([]int, n)
	for i := range r.marks {
		r.marks[i] = r.rows/n*(i+1) + r.rows%n*(i+1)/n // rows·(i + 1)/n, without overflow
	}
	var distinct methodSet[record]
	var records []*record
	for _, choice := range choices {
		rec := distinct.add(choice.Method)
		rec.sums, records = make([]sums, n), append(records, rec)
	}
	return records, r.each(ctx, "reported", r.options.Shuffles, distinct.methods, func(k int, run Run) error {
		distinct.values[k].add(run, float64(r.rows))
		return run.failure
	})
}

// each runs every method on the n shuffles of a phase, and hands over the runs in the order of the shuffles.
func (r *runner) each(ctx context.Context, phase string, n int, methods []Method, use func(int, Run) error) error {
	starts, workers := r.batches(methods)
	batches := len(starts) - 1
	return parallel.Ordered(ctx, n*batches, workers,
		func(ctx context.Context, job int) ([]Run, error) {
			seed := rng.New(r.options.Seed, rng.Key(phase), uint64(job/batches)).Uint64()
			batch := methods[starts[job%batches]:starts[job%batches+1]]
			return r.run(ctx, r.source.shuffle(rng.New(seed, rowsKey)), batch, seed)
		},
		func(job int, runs []Run) (err error) {
			for i, run := range runs {
				k := starts[job%batches] + i
				err = cmp.Or(err, use(k, run))
				r.spent += r.workOf(methods[k])
			}
			if r.options.Progress != nil {
				r.options.Progress(min(r.spent/r.work, 1))
			}
			return err
		})
}

// batches splits the methods into groups that share one reading of a shuffle. It returns
// where each starts, followed by the end, and how many may run at once.
func (r *runner) batches(methods []Method) (starts []int, workers int) {
	const (
		batchCells = 1 << 18 // so that a group's state fits in a cache
		allCells   = 1 << 28 // so that the matrices of all workers fit in 2 GiB
	)
	workers = cmp.Or(r.options.Workers, runtime.GOMAXPROCS(0))
	cells := batchCells
	for k, m := range methods {
		cells += r.cellsOf(m)
		if cells > batchCells {
			starts, cells = append(starts, k), r.cellsOf(m)
		}
		workers = min(workers, allCells/r.cellsOf(m))
	}
	return append(starts, len(methods)), workers
}

// methodSet keeps a value for each distinct method. A method that holds
// a function equals no other, so at worst it runs twice.
type methodSet[T any] struct {
	methods []Method
	values  []*T
	latest  map[string]int // by name
}

// add returns the value of a method, which is new unless it equals the latest of its name.
func (s *methodSet[T]) add(m Method) *T {
	if k, named := s.latest[m.Name]; named && reflect.DeepEqual(s.methods[k], m) {
		return s.values[k]
	}
	if s.latest == nil {
		s.latest = map[string]int{}
	}
	s.latest[m.Name] = len(s.methods)
	s.methods, s.values = append(s.methods, m), append(s.values, new(T))
	return s.values[len(s.values)-1]
}
