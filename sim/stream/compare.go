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

// Contest is a comparison of families at one price of a label.
type Contest struct {
	Delta    float64
	Families []Family
}

// Options describes how contests are run.
type Options struct {
	Learner        Learner
	Shuffles       int // epochs that are reported, at least 1
	TuningShuffles int // other epochs that tune each family, at least 1 if any is tuned
	Seed           uint64
	// Budget, if above 0, is the share of the rows whose labels an epoch may buy: its
	// policy is then cut off. The objective becomes the error of the final weights.
	// Tuning reads that on the streamed rows, and the results on the test rows of a [Split].
	Budget float64

	Workers int  // goroutines; 0 means one for each core
	Force   bool // go past the limit on work
	// Progress, if set, receives the fraction of the work done. Calls do not overlap.
	Progress func(fraction float64)
}

// Compare returns, for each contest, a [Result] for each of its families.
//
// It picks from each family the method of least mean cost (or error) on the tuning shuffles,
// and measures that one on other shuffles. Every method sees the same shuffles,
// starting weights and coin flips, which depend only on the seed. So a family's
// result, apart from its Excess, depends neither on the others nor on the
// workers. A method that several contests share is run once.
func Compare(ctx context.Context, source Source, contests []Contest, o Options) ([][]Result, error) {
	r, err := plan(source, contests, o)
	if err != nil {
		return nil, err
	}
	choices, err := r.tune(ctx, contests)
	if err != nil {
		return nil, err
	}
	records, err := r.measure(ctx, choices)
	if err != nil {
		return nil, err
	}
	results := make([][]Result, len(contests))
	for i := 0; i < len(contests) && ctx.Err() == nil; i++ {
		objectives := make([][]float64, len(contests[i].Families))
		for k := range objectives {
			results[i] = append(results[i], r.summarise(choices[k], *records[k], contests[i].Delta))
			objectives[k] = results[i][k].Costs
			if o.Budget > 0 {
				objectives[k] = records[k].errors
			}
		}
		rank(results[i], objectives)
		choices, records = choices[len(objectives):], records[len(objectives):]
	}
	return results, ctx.Err()
}

// Validate returns the error with which [Compare] would refuse a request, without running it.
func Validate(source Source, contests []Contest, o Options) error {
	_, err := plan(source, contests, o)
	return err
}

// The limits on a comparison. Options.Force lifts the last two.
const (
	maxShuffles = 100_000
	maxWork     = 1e13 // multiply-adds, or something like an hour of one core
	maxBytes    = 1e9  // of results
)

func plan(source Source, contests []Contest, o Options) (*runner, error) {
	if source == nil {
		return nil, fail.Invalid("a comparison needs a source of rows")
	}
	err := cmp.Or(validateShuffles("shuffles", o.Shuffles), source.validate(), o.Learner.validate(source))
	if err != nil {
		return nil, err
	}
	r := &runner{source: source, options: o, epochs: epochs{learner: o.Learner}}
	r.rows, r.d = source.Shape()
	// It rounds down, but not for the rounding error of a product such as 0.29 × 100.
	r.allowed = int(cmp.Or(o.Budget, 1) * float64(r.rows) * (1 + 1e-15))
	switch source.(type) {
	case Data, *Data:
		if o.Budget != 0 {
			return nil, fail.Param("budget", o.Budget, "ranks by the test error, so it needs rows that are held out")
		}
	}
	if !(o.Budget <= 1) || r.allowed < 1 {
		return nil, fail.Param("budget", o.Budget,
			"must be a share of the %d rows, at most 1, that allows at least one label", r.rows)
	}
	var tuned methodSet[bool] // Prices that have a family in common share its tuning epochs.
	results := 0
	for _, contest := range contests {
		if !(0 <= contest.Delta && contest.Delta <= 1e30) {
			return nil, fail.Param("delta", contest.Delta, "must be from 0 to 1e30")
		}
		for _, family := range contest.Families {
			err := family.Method.validate(source)
			if family.At != nil {
				err = cmp.Or(validateShuffles("tuning-shuffles", o.TuningShuffles), err)
			}
			if err != nil {
				return nil, err
			}
			runs, counted := o.Shuffles, tuned.add(family.Method)
			if family.At != nil && !*counted {
				runs += o.TuningShuffles * search.Size(family.Parameters)
				*counted = true
			}
			r.work += float64(runs) * r.workOf(family.Method)
			results++
		}
	}
	// A result holds two curves, and up to five numbers for each shuffle.
	switch bytes := float64(results) * float64(64*curvePoints+40*o.Shuffles); {
	case bytes > maxBytes && !o.Force:
		return nil, fail.TooMuchWork(fail.Invalid("%d results of %d shuffles each may take %.3g GB, past the limit "+
			"of %g GB; ask for fewer prices, policies or shuffles", results, o.Shuffles, bytes/1e9, maxBytes/1e9))
	case r.work > maxWork && !o.Force:
		return nil, fail.TooMuchWork(fail.Invalid("with %d rows of %d features this is %.1e multiply-adds, past the "+
			"limit of %.0e; give the policies their parameters, ask for fewer policies or shuffles",
			r.rows, r.d, r.work, maxWork))
	}
	return r, nil
}

func validateShuffles(param string, n int) error {
	if n < 1 || n > maxShuffles {
		return fail.Param(param, n, "must be from 1 to %d", maxShuffles)
	}
	return nil
}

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
		rec.sums = make([]sums, n)
		records = append(records, rec)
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
