package catalog

import (
	"context"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/policy/baseline"
	"github.com/margincheck/margincheck/model"
)

func adaptiveEntries() []entry {
	return []entry{
		plain("first:T0", func(x []float64, p *model.Problem) { p.Policy = baseline.First{Until: x[0]} }),
		plain("adaptive-b:BETA", func(x []float64, p *model.Problem) { p.Adaptive = baseline.AdaptiveB{Beta: x[0]} }),
		plain("halving:R", func(x []float64, p *model.Problem) { p.Adaptive = baseline.Halving{Patience: x[0]} }),
		uncertaintyEntry(baseline.Fixed, "B"),
		uncertaintyEntry(baseline.Variable, "B[,STEP]"),
		uncertaintyEntry(baseline.Randomised, "B[,STEP[,SD]]"),
		uncertaintyEntry(baseline.Split, "B[,STEP]"),
		secondOrder("bbq:KAPPA"),
		secondOrder("bbq-dogma:KAPPA"),
		secondOrder("dgs:ALPHA"),
	}
}

func uncertaintyEntry(strategy baseline.Strategy, form string) entry {
	return plain(string(strategy)+":"+form, func(typed []float64, p *model.Problem) {
		x := []float64{0, baseline.DefaultStep, baseline.DefaultNoise}
		copy(x, typed)
		p.Adaptive = baseline.Uncertainty{Strategy: strategy, Budget: x[0], Step: x[1], Noise: x[2]}
	})
}

// secondOrder is the entry of a method that no Problem can hold. It exists to say where the method runs.
func secondOrder(usage string) entry {
	name, _, _ := strings.Cut(usage, ":")
	return entry{usage, func(context.Context, *request) error {
		err := fail.NoAnswer("%s is ridge regression with a d × d state, so it has no ODE and only stream runs it", name)
		return fail.Suggest(err, "under margincheck stream, with a file or without", "policy "+name)
	}}
}
