package catalog

import (
	"context"
	"strconv"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/policy/baseline"
	"github.com/margincheck/margincheck/model"
)

func adaptiveEntries() []entry {
	return []entry{
		plain("first:T0", func(x []float64, _ model.Problem) model.Policy { return baseline.First{Until: x[0]} }),
		withMemory("adaptive-b:BETA", func(x []float64) model.Adaptive { return baseline.AdaptiveB{Beta: x[0]} }),
		withMemory("halving:R", func(x []float64) model.Adaptive { return baseline.Halving{Patience: x[0]} }),
		uncertaintyEntry(baseline.Fixed, "B"),
		uncertaintyEntry(baseline.Variable, "B[,STEP]"),
		uncertaintyEntry(baseline.Randomised, "B[,STEP[,SD]]"),
		uncertaintyEntry(baseline.Split, "B[,STEP]"),
		secondOrder("bbq:KAPPA"),
		secondOrder("dgs:ALPHA"),
	}
}

// withMemory is the entry of an Adaptive. Its usage may put the last numbers in
// square brackets, and the builder then gets only those that were typed.
func withMemory(usage string, adaptive func(x []float64) model.Adaptive) entry {
	return entry{usage, func(_ context.Context, r *request) error {
		typed := min(strings.Count(r.argument, ","), strings.Count(usage, ","))
		r.usage = "name:X" + strings.Repeat(",X", typed)
		x, err := r.numbers()
		if err != nil {
			return fail.Param("policy", strconv.Quote(r.text), "write it as %s, with finite numbers", usage)
		}
		r.problem.Adaptive = adaptive(x)
		return nil
	}}
}

func uncertaintyEntry(strategy baseline.Strategy, form string) entry {
	return withMemory(string(strategy)+":"+form, func(typed []float64) model.Adaptive {
		x := []float64{0, baseline.DefaultStep, baseline.DefaultNoise}
		copy(x, typed)
		return baseline.Uncertainty{Strategy: strategy, Budget: x[0], Step: x[1], Noise: x[2]}
	})
}

// secondOrder is the entry of a method that no Problem can hold. It exists to say where the method runs.
func secondOrder(usage string) entry {
	name, _, _ := strings.Cut(usage, ":")
	return entry{usage, func(context.Context, *request) error {
		return fail.NoAnswer("%s is ridge regression with a d × d state, so it has no ODE and only stream runs it: "+
			"try margincheck stream --policy %s, with a file or without", name, name)
	}}
}
