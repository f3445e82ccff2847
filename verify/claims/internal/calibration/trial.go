package calibration

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/margincheck/margincheck/internal/draw"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

// population draws the problem with this index.
type population func(s draw.Source, index int) model.Problem

func ordinary(s draw.Source, _ int) model.Problem { return draw.Problem(s, ^model.Feature(0)) }

func mixed(s draw.Source, index int) model.Problem {
	if index%3 == 2 {
		return draw.Extreme(s)
	}
	return ordinary(s, index)
}

// trial is a drawn problem and design, whose theory is solved once for all its studies.
type trial struct {
	problem model.Problem
	design  verify.Design
	source  *rng.Source
}

func newTrial(seed uint64, index int, problems population) trial {
	source := rng.New(seed, uint64(index))
	s := draw.Source(source.Float64)
	return trial{problems(s, index), verify.Design{
		Dims: draw.OneOf(s, []int{32, 128, 512}, []int{50, 100, 200, 400}, []int{100, 300}),
		Sim: sim.Options{
			Runs: draw.OneOf(s, 20, 50, 100, 200), Times: []float64{0.1 * math.Pow(40, s())}, Workers: 1,
		},
		Limit: once(theory.Limit), Fluctuations: once(theory.Fluctuations), Bias: once(theory.Bias),
	}, source}
}

func (tr trial) String() string {
	return fmt.Sprintf("%+v, with %d runs to t = %g at d = %v and the seed %d",
		tr.problem, tr.design.Sim.Runs, tr.design.Sim.Times[0], tr.design.Dims, tr.design.Sim.Seed)
}

type solver[T any] = func(context.Context, model.Problem, []float64) (T, error)

// once remembers a solver's answers for one trial, whose problems differ only in q0 and in how the spectrum rounds.
func once[T any](solve solver[T]) solver[T] {
	answers := map[string]func() (T, error){}
	return func(ctx context.Context, p model.Problem, times []float64) (T, error) {
		key := fmt.Sprint(p.Spectrum, p.Q0)
		if answers[key] == nil {
			answers[key] = sync.OnceValues(func() (T, error) { return solve(ctx, p, times) })
		}
		return answers[key]()
	}
}

// eachTrial returns what study finds on each of n drawn problems. It leaves out
// any that the theory refuses or that diverge, since those get no verdict.
func eachTrial[V any](t *claim.T, n int, problems population, study func(trial) V) []V {
	return slices.Concat(claim.Map(t, n, func(i int) (found []V) {
		tr := newTrial(t.Seed, i, problems)
		err := claim.Try(func() { found = []V{study(tr)} })
		if err != nil && !errors.Is(err, model.ErrNoAnswer) && !errors.Is(err, model.ErrDiverged) {
			claim.Require(fmt.Errorf("%v: %w", tr, err))
		}
		return found
	})...)
}

// bareRuns returns what the command judge would be given: a series for each quantity,
// with the value of its limit and nothing else of the problem, at a time that every dimension reaches.
func (tr trial) bareRuns(t *claim.T, runs func() int) (series []verify.Series) {
	o := tr.design.Sim
	o.Times, o.Seed = []float64{math.Ceil(2*o.Times[0]) / 2}, tr.source.Uint64()
	limit := claim.Must(tr.design.Limit(t.Ctx, tr.problem, o.Times))
	for _, q := range model.Quantities() {
		predicted := verify.Prediction{Value: limit.Points[0].Get(q), Error: limit.Errors[0].Get(q)}
		series = append(series, verify.Series{Name: q.String(), T: o.Times[0], Limit: &predicted})
	}
	for _, o.D = range tr.design.Dims {
		o.Runs = runs()
		t.Each(tr.problem, o, func(run []model.Point) {
			for _, q := range model.Quantities() {
				series[q].Add(o.D, run[0].Get(q))
			}
		})
	}
	return slices.DeleteFunc(series, func(s verify.Series) bool { return math.IsNaN(s.Limit.Value) })
}
