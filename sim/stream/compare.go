package stream

import (
	"cmp"
	"context"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/search"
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
	TuningShuffles int // other epochs that choose from each grid, at least 1 if any is tuned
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
// It picks from each grid the method of least mean cost (or error) on the tuning shuffles,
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
			if err := family.validate(source, o.TuningShuffles); err != nil {
				return nil, err
			}
			runs := o.Shuffles
			if counted := tuned.add(family.Grid[0]); family.tuned() && !*counted {
				runs, *counted = runs+o.TuningShuffles*search.Size(family.searchable().Parameters), true
			}
			r.work += float64(runs) * r.workOf(family.Grid[0])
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

func (f Family) validate(source Source, tuningShuffles int) (err error) {
	if len(f.Grid) == 0 {
		return fail.Invalid("a family needs at least one method")
	}
	if f.tuned() {
		err = validateShuffles("tuning-shuffles", tuningShuffles)
	}
	for _, method := range f.Grid {
		err = cmp.Or(err, method.validate(source))
	}
	return err
}
