package stream

import (
	"cmp"
	"context"
	"fmt"

	"github.com/margincheck/margincheck/internal/num/rng"
)

// Run is the outcome of one epoch, in which a method sees each row once.
type Run struct {
	Queries  int // labels bought
	Mistakes int // wrong predictions on the other rows
	// Norm2 is the final q = |w|²/d. Past the range of float64 it is 0 or +Inf.
	Norm2 float64
	// Weights is the final w, with Data.Positive on its positive side. If q has
	// left the range from 1e-200 to 1e200, only its direction is right.
	Weights []float64

	history    []tally // at each mark
	finalError float64 // of the weights, if it was asked for
	failure    error   // what stopped the epoch, if anything
}

type tally struct{ queries, mistakes int }

// Epoch runs a method once over the rows, in their order. The seed decides the
// starting weights and any random queries.
func Epoch(ctx context.Context, data Data, method Method, learner Learner, seed uint64) (Run, error) {
	if err := cmp.Or(data.validate(), learner.validate(data), method.validate(data)); err != nil {
		return Run{}, err
	}
	rows, d := data.Shape()
	e := epochs{rows: rows, d: d, learner: learner, allowed: rows, marks: []int{rows}}
	runs, err := e.run(ctx, data.feed(func(i int) int { return i }, true), []Method{method}, seed)
	if err != nil {
		return Run{}, err
	}
	return runs[0], runs[0].failure
}

// sample is one row as every method sees it.
type sample struct {
	index int // from 0
	x     []float64
	label float64 // ±1
	coin  float64 // uniform on [0, 1); a rule queries if its probability is greater
}

// student is a method during one epoch.
type student interface {
	// see predicts each sample, and buys and learns from its label or not, up to the labels allowed.
	see(block []sample, run *Run, allowed int) error
	final() (weights []float64, norm2 float64)
}

// epochs runs methods side by side over the same rows.
type epochs struct {
	rows, d int
	learner Learner
	allowed int   // the most labels that an epoch may buy
	marks   []int // increasing numbers of rows at which to record the counts; the last is all of them
	// finalError, if set, returns the error of an epoch's final weights.
	finalError func(rows feed, w []float64) float64
}

// The random streams of an epoch. Each is the same for every method.
const (
	rowsKey = iota
	weightsKey
	coinsKey
	selectorKey
)

// run fails only if it is cancelled. A method that fails keeps its error, and the others go on.
func (e epochs) run(ctx context.Context, rows feed, methods []Method, seed uint64) ([]Run, error) {
	const blockCells = 1 << 14 // so that a block of rows stays in the cache while every method reads it
	var students []student
	for _, method := range methods {
		if method.SecondOrder() {
			students = append(students, newRidge(method.ridge, e.d))
		} else {
			students = append(students, newSGD(method, *cmp.Or(method.Learner, &e.learner), e.d, rows.teacher, seed))
		}
	}
	runs := make([]Run, len(methods))
	coins := rng.New(seed, coinsKey)
	block := make([]sample, min(1+blockCells/e.d, 256))
	spare := make([]float64, len(block)*e.d)
	seen := 0
	for _, mark := range e.marks {
		for seen < mark && ctx.Err() == nil {
			size := min(len(block), mark-seen)
			for i := range size {
				x, label := rows.next(seen+i, spare[i*e.d:(i+1)*e.d])
				block[i] = sample{seen + i, x, label, coins.Float64()}
			}
			seen += size
			for k, s := range students {
				if runs[k].failure != nil {
					continue
				}
				if err := s.see(block[:size], &runs[k], e.allowed); err != nil {
					runs[k].failure = fmt.Errorf("%s: %w", methods[k].Name, err)
				}
			}
		}
		for k, run := range runs {
			runs[k].history = append(run.history, tally{run.Queries, run.Mistakes})
		}
	}
	for k, s := range students {
		runs[k].Weights, runs[k].Norm2 = s.final()
		if e.finalError != nil {
			runs[k].finalError = e.finalError(rows, runs[k].Weights)
		}
	}
	return runs, ctx.Err()
}
