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
	"github.com/margincheck/margincheck/internal/parallel"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/verify"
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

func (t trial) String() string {
	return fmt.Sprintf("%+v, with %d runs to t = %g at d = %v and the seed %d",
		t.problem, t.design.Sim.Runs, t.design.Sim.Times[0], t.design.Dims, t.design.Sim.Seed)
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
func eachTrial[T any](
	ctx context.Context, env verify.Env, n int, problems population, study func(context.Context, trial) (T, error),
) ([]T, error) {
	found, err := parallel.Map(ctx, n, env.Workers, func(ctx context.Context, i int) ([]T, error) {
		t := newTrial(env.Seed, i, problems)
		result, err := study(ctx, t)
		switch {
		case errors.Is(err, model.ErrNoAnswer), errors.Is(err, model.ErrDiverged):
			return nil, nil
		case err != nil:
			return nil, fmt.Errorf("%v: %w", t, err)
		}
		return []T{result}, nil
	})
	return slices.Concat(found...), err
}
