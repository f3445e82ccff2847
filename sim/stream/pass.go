package stream

import (
	"cmp"
	"context"
	"slices"

	"github.com/margincheck/margincheck/internal/num/rng"
)

// Run is the outcome of one pass.
type Run struct {
	Queries  int // labels bought
	Mistakes int // wrong predictions on the other rows
	// Norm2 is the final q = |w|²/d. Past the range of float64 it is 0 or +Inf.
	Norm2 float64
	// Weights is the final w, with Data.Positive on its positive side. If q has
	// left the range from 1e-200 to 1e200, only its direction is right.
	Weights []float64

	history []tally // at each mark
	error   float64 // of the final weights, if the pass was examined
	failure error   // what stopped it, if anything
}

type tally struct{ queries, mistakes int }

func (t *tally) add(other tally) {
	t.queries += other.queries
	t.mistakes += other.mistakes
}

func (t tally) cost(delta float64) float64 { return float64(t.mistakes) + delta*float64(t.queries) }

// Pass runs a method once over the rows, in their order. The seed decides the
// starting weights and any random queries.
func Pass(ctx context.Context, data Data, method Method, learner Learner, seed uint64) (Run, error) {
	if err := cmp.Or(data.validate(), learner.validate(data), method.validate(data)); err != nil {
		return Run{}, err
	}
	p := passes{source: data, learner: learner, allowed: len(data.Positive), marks: []int{len(data.Positive)}}
	runs, err := p.run(ctx, data.feed(func(i int) int { return i }, true), []Method{method}, seed)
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

// student is a method during one pass.
type student interface {
	// see predicts each sample, and buys and learns from its label or not, up to the labels allowed.
	see(block []sample, count *tally, allowed int) error
	final() (weights []float64, norm2 float64)
}

// passes runs methods side by side over the same rows.
type passes struct {
	source  Source
	learner Learner
	allowed int // the most labels that a pass may buy
	// examine, if set, returns the error of a pass's final weights.
	examine func(rows feed, w []float64) float64
	marks   []int // increasing numbers of rows at which to record the counts; the last is all of them
}

// The random streams of a pass. Each is the same for every method.
const (
	rowsKey = iota
	weightsKey
	coinsKey
	selectorKey
)

// blockCells sizes a block of rows to stay in the cache while every method reads it.
const blockCells = 1 << 14

func (p passes) run(ctx context.Context, rows feed, methods []Method, seed uint64) ([]Run, error) {
	_, d := p.source.Shape()
	students := p.enrol(methods, rows.teacher, seed)
	runs, counts := make([]Run, len(methods)), make([]tally, len(methods))
	coins := rng.New(seed, coinsKey)
	block := make([]sample, min(1+blockCells/d, 256))
	spare := make([]float64, len(block)*d)
	seen := 0
	for _, mark := range p.marks {
		for seen < mark {
			size := min(len(block), mark-seen)
			for i := range size {
				x, label := rows.next(spare[i*d : (i+1)*d])
				block[i] = sample{seen + i, x, label, coins.Float64()}
			}
			seen += size
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			for k, s := range students {
				if runs[k].failure != nil {
					continue
				}
				if err := s.see(block[:size], &counts[k], p.allowed); err != nil {
					runs[k].failure = methods[k].failed(err)
				}
			}
		}
		for k, count := range counts {
			runs[k].history = append(runs[k].history, count)
		}
	}
	for k, s := range students {
		runs[k].Queries, runs[k].Mistakes = counts[k].queries, counts[k].mistakes
		runs[k].Weights, runs[k].Norm2 = s.final()
		if p.examine != nil {
			runs[k].error = p.examine(rows, runs[k].Weights)
		}
	}
	return runs, nil
}

func (p passes) enrol(methods []Method, teacher []float64, seed uint64) []student {
	_, d := p.source.Shape()
	start := p.learner.weights(d, teacher, rng.New(seed, weightsKey))
	students := make([]student, len(methods))
	for k, method := range methods {
		if method.SecondOrder() {
			students[k] = newRidge(method.ridge, d)
			continue
		}
		learner, w := *cmp.Or(method.Learner, &p.learner), slices.Clone(start)
		if learner.Q0 != p.learner.Q0 || learner.M0 != p.learner.M0 {
			w = learner.weights(d, teacher, rng.New(seed, weightsKey))
		}
		students[k] = newSGD(method, learner, w, teacher, rng.New(seed, selectorKey))
	}
	return students
}
