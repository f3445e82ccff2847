package study

import (
	"context"
	"math"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

// Simulator is [sim.Each], or a stand-in for it.
type Simulator func(context.Context, model.Problem, sim.Options, Receiver) error

// Receiver takes each run of a simulation.
type Receiver = func(index int, run []model.Point) error

// Values holds each quantity of every run, at one time.
type Values map[model.Quantity][]float64

// Sample returns the values at each output time, for comparing distributions.
// They are rounded, because runs that never update form an atom, which the
// rounding errors of the vector engine would split.
func Sample(ctx context.Context, each Simulator, p model.Problem, o sim.Options) ([]Values, error) {
	const grid = 1 << 30
	samples := make([]Values, len(o.Times))
	for i := range samples {
		samples[i] = Values{}
	}
	err := each(ctx, p, o, func(_ int, run []model.Point) error {
		for i, point := range run {
			for _, q := range model.Quantities() {
				samples[i][q] = append(samples[i][q], math.Round(point.Get(q)*grid)/grid)
			}
		}
		return nil
	})
	return samples, err
}

// BothEngines returns independent samples, at the first output time, from a chain on the
// reduced engine and from its referee, the vector engine. The label sets their streams apart from others.
func BothEngines(
	ctx context.Context, env verify.Env, label string, chain Simulator, p model.Problem, o sim.Options,
) (reduced, vector Values, _ error) {
	o.Engine, o.Seed = sim.Reduced, check.Seed(env, label+" reduced")
	got, err := Sample(ctx, chain, p, o)
	if err != nil {
		return nil, nil, err
	}
	o.Engine, o.Seed = sim.Vector, check.Seed(env, label+" vector")
	want, err := Sample(ctx, sim.Each, p, o)
	if err != nil {
		return nil, nil, err
	}
	return got[0], want[0], nil
}
