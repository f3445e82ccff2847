package stream

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/num/search"
)

// Family is one query rule with the values of its parameters from which tuning may choose.
type Family struct {
	Method Method // if the family is tuned, an example that is checked before any work

	// At, if set, returns the method for values of the Parameters, and tuning searches those.
	At         func(values []float64) (Method, error)
	Parameters []Parameter
	Complete   bool // no useful value lies outside the Parameters, so no choice is at an edge
}

// Parameter is a list of Values or, if Range is set, anything between its two Values.
type Parameter = search.Parameter

// Choice is the method that a family is reported with.
type Choice struct {
	Method Method
	Tuned  bool
	AtEdge bool // it ends a range, or a grid of three or more, so a better one may lie outside
	// LeftOut holds the error of each method that tuning could not run.
	LeftOut []error
}

// Loss is what tuning minimises, or the reason why a method has none.
type Loss struct {
	Value float64
	Err   error
}

// Tune returns the method of least loss. It asks for the losses of several methods
// at a time, and fails only if that call does, or if no method has a loss.
func (f Family) Tune(losses func([]Method) ([]Loss, error)) (Choice, error) {
	const resolution = 0.1 // of a parameter, relatively
	if f.At == nil {
		return Choice{Method: f.Method}, nil
	}
	choice := Choice{Tuned: true}
	trials, err := search.Scan(f.Parameters, resolution, func(points [][]float64) ([]float64, error) {
		values := slices.Repeat([]float64{math.NaN()}, len(points))
		var methods []Method
		var places []int
		for i, x := range points {
			if method, err := f.At(x); err != nil {
				choice.LeftOut = append(choice.LeftOut, err)
			} else {
				methods, places = append(methods, method), append(places, i)
			}
		}
		found, err := losses(methods)
		for k, loss := range found {
			if loss.Err != nil {
				choice.LeftOut = append(choice.LeftOut, loss.Err)
			} else {
				values[places[k]] = loss.Value
			}
		}
		return values, err
	})
	if err != nil {
		return Choice{}, err
	}
	best := trials[0]
	if math.IsNaN(best.Value) {
		return Choice{}, cmp.Or(choice.LeftOut...)
	}
	for i, p := range f.Parameters {
		choice.AtEdge = choice.AtEdge || p.AtEdge(best.X[i]) && !f.Complete
	}
	choice.Method, err = f.At(best.X)
	return choice, err
}

// total sums the tuning epochs of one method.
type total struct {
	queries, mistakes, finalError float64
	failure                       error
}

// tune returns the choice of each family of each contest. The searches are coroutines that
// advance in step, so that one reading of the shuffles serves them all, and no method runs twice.
func (r *runner) tune(ctx context.Context, contests []Contest) (choices []Choice, failure error) {
	r.marks = []int{r.rows}
	if r.options.Budget > 0 {
		r.finalError = r.source.trainingError
	}
	var tried methodSet[total]
	var searches []func() (struct{}, bool)
	for _, contest := range contests {
		for _, family := range contest.Families {
			k := len(choices)
			resume, stop := iter.Pull(func(yield func(struct{}) bool) {
				choice, err := family.Tune(func(methods []Method) ([]Loss, error) {
					totals := make([]*total, len(methods))
					for i, method := range methods {
						totals[i] = tried.add(method)
					}
					if !yield(struct{}{}) { // The totals are filled before this resumes.
						return nil, context.Canceled
					}
					return r.losses(totals, contest.Delta), nil
				})
				choices[k], failure = choice, cmp.Or(failure, err)
			})
			defer stop()
			choices, searches = append(choices, Choice{}), append(searches, resume)
		}
	}
	for len(searches) > 0 && failure == nil {
		done := len(tried.methods)
		searches = slices.DeleteFunc(searches, func(resume func() (struct{}, bool)) (finished bool) {
			if ctx.Err() != nil {
				return true
			}
			_, waiting := resume()
			return !waiting
		})
		err := r.each(ctx, "tuning", r.options.TuningShuffles, tried.methods[done:], func(k int, run Run) error {
			t := tried.values[done+k]
			t.queries += float64(run.Queries)
			t.mistakes += float64(run.Mistakes)
			t.finalError += run.finalError
			t.failure = cmp.Or(t.failure, run.failure)
			return nil
		})
		failure = cmp.Or(failure, err, ctx.Err())
	}
	return choices, failure
}

func (r *runner) losses(totals []*total, delta float64) (losses []Loss) {
	for _, t := range totals {
		loss := Loss{t.mistakes + delta*t.queries, t.failure}
		if r.options.Budget > 0 {
			loss.Value = t.finalError
		}
		losses = append(losses, loss)
	}
	return losses
}
