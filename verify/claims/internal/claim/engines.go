package claim

import (
	"context"
	"math"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/verify/check"
)

// Simulator is [sim.Each], or a stand-in for it.
type Simulator func(context.Context, model.Problem, sim.Options, Receiver) error

// Receiver takes each run of a simulation.
type Receiver = func(index int, run []model.Point) error

// Values holds each quantity of every run, at one time.
type Values map[model.Quantity][]float64

// Sample returns an engine's values at each output time, from the random stream with this name.
// They are rounded, because runs that never update form an atom, which the
// rounding errors of the vector engine would split.
func (t *T) Sample(stream string, engine sim.Engine, each Simulator, p model.Problem, o sim.Options) []Values {
	const grid = 1 << 30
	o.Engine, o.Seed, o.Workers = engine, check.Seed(t.Env, stream), t.Workers
	samples := make([]Values, len(o.Times))
	for i := range samples {
		samples[i] = Values{}
	}
	Require(each(t.Ctx, p, o, func(_ int, run []model.Point) error {
		for i, point := range run {
			for _, q := range model.Quantities() {
				samples[i][q] = append(samples[i][q], math.Round(point.Get(q)*grid)/grid)
			}
		}
		return nil
	}))
	return samples
}

// Independent lists the quantities but for the cost, which follows from the others.
var Independent = model.Quantities()[:model.Cost]

// SameLaw compares the distribution of each of these quantities in two samples.
func (t *T) SameLaw(a, b Values, resolution float64, quantities ...model.Quantity) {
	for _, q := range quantities {
		t.Add(check.SameLaw("law of "+q.String(), a[q], b[q], resolution))
	}
}
