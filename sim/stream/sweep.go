package stream

import (
	"cmp"
	"context"
	"reflect"
	"runtime"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/num/search"
	"github.com/margincheck/margincheck/internal/parallel"
)

// MaxWork limits the multiply-adds of a comparison, to something like an hour
// of one core. Options.Force lifts it.
const MaxWork = 1e13

const (
	// maxRidgeBytes limits the matrices that all workers hold at once, by using fewer workers.
	maxRidgeBytes = 2 << 30
	// maxBytes limits the results. Each takes resultBytes for its curves, and up to shuffleBytes for a shuffle.
	maxBytes, resultBytes, shuffleBytes = 1e9, 64 * curvePoints, 40
	// batchCells limits the state of the methods that share one reading of a shuffle.
	batchCells = 1 << 18
	// curvePoints is the most times at which a reported pass records its counts.
	curvePoints = 200
)

// sweep runs the passes of a comparison.
type sweep struct {
	passes
	options     Options
	work, spent float64
}

func newSweep(source Source, families []Family, o Options) (*sweep, error) {
	s := &sweep{passes: passes{source: source, learner: o.Learner}, options: o}
	rows, d := source.Shape()
	s.allowed = labelsWithin(cmp.Or(o.Budget, 1), rows)
	var distinct roster
	for _, family := range families {
		known := len(distinct.methods)
		distinct.add(family.Grid[:1])
		epochs := float64(o.Shuffles)
		if family.tuned() && len(distinct.methods) > known { // Otherwise another price has the same trials.
			epochs += float64(o.TuningShuffles * search.Size(family.searchable().Parameters))
		}
		s.work += epochs * s.workOf(family.Grid[:1])
	}
	if size := float64(len(families)) * float64(resultBytes+shuffleBytes*o.Shuffles); size > maxBytes && !o.Force {
		return nil, fail.TooMuchWork(fail.Invalid("%d results of %d shuffles each may take %.3g GB, past the limit "+
			"of %g GB; ask for fewer prices, policies or shuffles", len(families), o.Shuffles, size/1e9, maxBytes/1e9))
	}
	if s.work > MaxWork && !o.Force {
		return nil, fail.TooMuchWork(fail.Invalid("with %d rows of %d features this is %.1e multiply-adds, past the limit of %.0e; "+
			"give the policies their parameters, ask for fewer policies or shuffles", rows, d, s.work, MaxWork))
	}
	return s, nil
}

// cellsOf returns the size of a method's state, which it reads for each row.
func (s *sweep) cellsOf(m Method) int {
	_, d := s.source.Shape()
	if m.SecondOrder() {
		return d * (d + 1) / 2
	}
	return d
}

// workOf estimates the multiply-adds of one pass of each method.
func (s *sweep) workOf(methods []Method) (work float64) {
	const perDecision, readsPerRow = 100, 2
	rows, _ := s.source.Shape()
	for _, m := range methods {
		work += float64(rows) * float64(perDecision+readsPerRow*s.cellsOf(m))
	}
	return work
}

// record is what the reported passes of one method left.
type record struct {
	finals []tally   // for each shuffle
	norms  []float64 // for each shuffle
	errors []float64 // for each shuffle
	sums   []spread  // for each mark, over the shuffles
}

// measure runs the methods on the reported shuffles.
func (s *sweep) measure(ctx context.Context, choices []Choice) ([]record, error) {
	rows, _ := s.source.Shape()
	s.examine = s.source.testError
	s.marks = make([]int, min(rows, curvePoints))
	for i := range s.marks {
		n := len(s.marks)
		s.marks[i] = rows/n*(i+1) + rows%n*(i+1)/n
	}
	var distinct roster
	var places []int
	for _, choice := range choices {
		places = append(places, distinct.add([]Method{choice.Method})...)
	}
	records := make([]record, len(distinct.methods))
	for k := range records {
		records[k].sums = make([]spread, len(s.marks))
	}
	err := s.each(ctx, "reported", s.options.Shuffles, distinct.methods, func(k int, run Run) error {
		r := &records[k]
		r.finals, r.norms = append(r.finals, tally{run.Queries, run.Mistakes}), append(r.norms, run.Norm2)
		r.errors = append(r.errors, run.error)
		for i, count := range run.history {
			r.sums[i].include(count)
		}
		return run.failure
	})
	return pick(records, places), err
}

// each runs every method on every shuffle of a phase, and hands over the runs in the order of the shuffles.
func (s *sweep) each(ctx context.Context, phase string, shuffles int, methods []Method, use func(k int, run Run) error) error {
	starts, workers := s.batches(methods)
	batches := len(starts) - 1
	batch := func(job int) []Method { return methods[starts[job%batches]:starts[job%batches+1]] }
	return parallel.Ordered(ctx, shuffles*batches, workers,
		func(ctx context.Context, job int) ([]Run, error) {
			seed := rng.New(s.options.Seed, rng.Key(phase), uint64(job/batches)).Uint64()
			return s.run(ctx, s.source.shuffle(rng.New(seed, rowsKey)), batch(job), seed)
		},
		func(job int, runs []Run) error {
			for k, run := range runs {
				if err := use(starts[job%batches]+k, run); err != nil {
					return err
				}
			}
			if s.spent += s.workOf(batch(job)); s.options.Progress != nil {
				s.options.Progress(min(s.spent/s.work, 1))
			}
			return nil
		})
}

// batches splits the methods into groups whose state fits in a cache. It returns
// where each starts, followed by the end, and how many may run at once.
func (s *sweep) batches(methods []Method) (starts []int, workers int) {
	workers = cmp.Or(s.options.Workers, runtime.GOMAXPROCS(0))
	cells := batchCells
	for k, m := range methods {
		if cells += s.cellsOf(m); cells > batchCells {
			starts, cells = append(starts, k), s.cellsOf(m)
		}
		workers = min(workers, maxRidgeBytes/8/s.cellsOf(m))
	}
	return append(starts, len(methods)), workers
}

func pick[T any](values []T, places []int) []T {
	picked := make([]T, len(places))
	for i, place := range places {
		picked[i] = values[place]
	}
	return picked
}

// roster is a list of methods in which a repeat shares the place of the first with its name.
// A method that holds a function equals no other, so at worst it runs twice.
type roster struct {
	methods []Method
	first   map[string]int
}

// add includes the methods, and returns the place of each.
func (r *roster) add(methods []Method) (places []int) {
	if r.first == nil {
		r.first = map[string]int{}
	}
	for _, m := range methods {
		place, named := r.first[m.Name]
		if !named {
			r.first[m.Name] = len(r.methods)
		}
		if !named || !reflect.DeepEqual(r.methods[place], m) {
			place, r.methods = len(r.methods), append(r.methods, m)
		}
		places = append(places, place)
	}
	return places
}
