package stream

import (
	"cmp"
	"context"

	"github.com/margincheck/margincheck/internal/fail"
)

// Contest is a comparison of families at one price of a label.
type Contest struct {
	Delta    float64
	Families []Family
}

// Options describes how contests are run.
type Options struct {
	Learner        Learner
	Shuffles       int // passes that are reported, at least 1
	TuningShuffles int // other passes that choose from each grid, at least 1 if any is tuned
	Seed           uint64
	// Budget, if above 0, is the share of the rows whose labels a pass may buy: its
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
	s, err := plan(source, contests, o)
	if err != nil {
		return nil, err
	}
	choices, err := s.tune(ctx, contests)
	if err != nil {
		return nil, err
	}
	records, err := s.measure(ctx, choices)
	if err != nil {
		return nil, err
	}
	results := make([][]Result, len(contests))
	for i, contest := range contests {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		n := len(contest.Families)
		for k := range n {
			results[i] = append(results[i], s.summarise(choices[k], records[k], contest.Delta))
		}
		pair(results[i], records, o.Budget > 0)
		choices, records = choices[n:], records[n:]
	}
	return results, nil
}

// Validate returns the error with which [Compare] would refuse a request, without running it.
func Validate(source Source, contests []Contest, o Options) error {
	_, err := plan(source, contests, o)
	return err
}

const maxShuffles = 100_000

func plan(source Source, contests []Contest, o Options) (*sweep, error) {
	if source == nil {
		return nil, fail.Invalid("a comparison needs a source of rows")
	}
	if o.Shuffles < 1 || o.Shuffles > maxShuffles {
		return nil, fail.Param("shuffles", o.Shuffles, "must be from 1 to %d", maxShuffles)
	}
	if err := validateBudget(source, o.Budget); err != nil {
		return nil, err
	}
	var families []Family
	err := cmp.Or(source.validate(), o.Learner.validate(source))
	for _, contest := range contests {
		if !(0 <= contest.Delta && contest.Delta <= 1e30) {
			return nil, fail.Param("delta", contest.Delta, "must be from 0 to 1e30")
		}
		for _, family := range contest.Families {
			families, err = append(families, family), cmp.Or(err, family.validate(source, o.TuningShuffles))
		}
	}
	if err != nil {
		return nil, err
	}
	return newSweep(source, families, o)
}

func validateBudget(source Source, budget float64) error {
	if budget == 0 {
		return nil
	}
	switch source.(type) {
	case Data, *Data:
		return fail.Param("budget", budget, "ranks by the test error, so it needs rows that are held out")
	}
	if rows, _ := source.Shape(); !(budget <= 1) || labelsWithin(budget, rows) < 1 {
		return fail.Param("budget", budget, "must be a share of the %d rows, at most 1, that allows at least one label", rows)
	}
	return nil
}

// labelsWithin rounds down, but not for the rounding of a product such as 0.29 × 100.
func labelsWithin(budget float64, rows int) int { return int(budget * float64(rows) * (1 + 1e-15)) }

func (f Family) validate(source Source, tuningShuffles int) error {
	if len(f.Grid) == 0 {
		return fail.Invalid("a family needs at least one method")
	}
	if f.tuned() && (tuningShuffles < 1 || tuningShuffles > maxShuffles) {
		return fail.Param("tuning-shuffles", tuningShuffles, "must be from 1 to %d", maxShuffles)
	}
	for _, method := range f.Grid {
		if err := method.validate(source); err != nil {
			return err
		}
	}
	return nil
}
