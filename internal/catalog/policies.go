package catalog

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/search"
	"github.com/margincheck/margincheck/internal/policy/baseline"
	"github.com/margincheck/margincheck/internal/policy/formula"
	"github.com/margincheck/margincheck/internal/policy/schedule"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/control"
)

// registry holds every policy that a user can name. Help texts, tuning and the baselines all read it.
var registry = []policy{
	{"all", Plain, fixed(model.All{}), nil},
	{"none", Plain, fixed(model.None{}), nil},
	{"random:P", Plain | Baseline, one(func(p float64) any { return model.Random{P: p} }), between(0, 1)},
	{"first:T0", Plain | Baseline, one(func(t float64) any { return baseline.First{Until: t} }), anyTime},
	{"inner:K", Plain | Baseline, one(func(k float64) any { return model.Inner{K: k} }), margins(0.01, 10)},
	{"band:LO,HI", Plain, several(func(x []float64) any { return model.Band{Lo: x[0], Hi: x[1]} }), bands},
	{"k-over-t:K", Plain | Baseline, buildKOverT, margins(0.1, 100)},
	{"cesa-bianchi:B", Plain | Baseline, one(cesaBianchi), margins(0.01, 10)},
	{"exp:G", Plain | Baseline, one(func(g float64) any { return model.Exp{G: g} }), inverseMargins(0.1, 100)},
	{"myopic-cost", Oracle, buildMyopicCost, nil},
	{"myopic-budget:RATE", Oracle, buildMyopicBudget, between(0.001, 1)},
	{"schedule:FILE", Plain, buildSchedule, nil},
	{"expr:TEXT", Plain, buildFormula, nil},
	{"adaptive-b:BETA", Memory | Baseline, one(adaptiveB), margins(1e-3, 10)},
	{"halving:R", Memory | Baseline, one(func(r float64) any { return baseline.Halving{Patience: r} }), counts},
	{"fixed-uncertainty:B", Memory | Baseline, uncertainty(baseline.Fixed), between(0.01, 1)},
	{"variable-uncertainty:B[,STEP]", Memory | Baseline, uncertainty(baseline.Variable), between(0.01, 1)},
	{"random-uncertainty:B[,STEP[,SD]]", Memory | Baseline, uncertainty(baseline.Randomised), between(0.01, 1)},
	{"split:B[,STEP]", Memory | Baseline, uncertainty(baseline.Split), between(0.01, 1)},
	{"bbq:KAPPA", SecondOrder, onlyInStream, between(0.01, 0.99)},
	{"bbq-dogma:KAPPA", SecondOrder, onlyInStream, between(0.01, 0.99)},
	{"dgs:ALPHA", SecondOrder, onlyInStream, about(1e-6, 1)},
}

// several builds a policy from its numbers. It may be a [model.Policy] or a [model.Adaptive].
func several(policy func(x []float64) any) builder {
	return func(_ context.Context, r *request) error {
		x, err := r.numbers()
		if err != nil {
			return err
		}
		switch built := policy(x).(type) {
		case model.Adaptive:
			r.problem.Adaptive = built
		case model.Policy:
			r.problem.Policy = built
		}
		return nil
	}
}

func one(policy func(x float64) any) builder {
	return several(func(x []float64) any { return policy(x[0]) })
}

func fixed(policy model.Policy) builder { return several(func([]float64) any { return policy }) }

func cesaBianchi(b float64) any  { return model.CesaBianchi{B: b} }
func adaptiveB(beta float64) any { return baseline.AdaptiveB{Beta: beta} }

func uncertainty(strategy baseline.Strategy) builder {
	return several(func(typed []float64) any {
		x := []float64{0, baseline.DefaultStep, baseline.DefaultNoise}
		copy(x, typed)
		return baseline.Uncertainty{Strategy: strategy, Budget: x[0], Step: x[1], Noise: x[2]}
	})
}

func onlyInStream(_ context.Context, r *request) error {
	name, _ := cutName(r.usage)
	err := fail.NoAnswer("%s is ridge regression with a d × d state, so it has no ODE and only stream runs it", name)
	return fail.Suggest(err, "under margincheck stream, with a file or without", "policy "+name)
}

// scales are the sizes to which a tuning range is fitted.
type scales struct {
	least, most float64 // of a margin: that of the start, and that of one step
	horizon     float64
}

// tuning returns the parameters of a policy that is named without them. One that has no Name takes it from the form.
type tuning func(scales) []search.Parameter

func between(lo, hi float64) tuning {
	return func(scales) []search.Parameter { return []search.Parameter{search.Between("", lo, hi)} }
}

// about is the tuning of a parameter that is usually from lo to hi, but may be any positive number.
func about(lo, hi float64) tuning {
	return func(scales) []search.Parameter { return []search.Parameter{guess(lo, hi)} }
}

func anyTime(s scales) []search.Parameter { return between(0, s.horizon)(s) }

// counts ends so high that a longer list would change nothing.
func counts(scales) []search.Parameter {
	return []search.Parameter{{Values: []float64{1, 2, 3, 5, 8, 12, 18, 27, 40, 60, 100, 200, 500, 2000, 1e4, 1e9}}}
}

// margins is [about] for a parameter that has the scale of a margin.
func margins(lo, hi float64) tuning {
	return func(s scales) []search.Parameter { return []search.Parameter{guess(lo*s.least, hi*s.most)} }
}

func inverseMargins(lo, hi float64) tuning {
	return func(s scales) []search.Parameter { return []search.Parameter{guess(lo/s.most, hi/s.least)} }
}

func bands(s scales) []search.Parameter {
	width := guess(0.01*s.least, 10*s.most)
	width.Name = "HI - LO"
	return []search.Parameter{search.Between("LO", 0, width.Values[1]*math.Ceil(s.horizon)), width}
}

// guess returns an open range between powers of ten.
func guess(lo, hi float64) search.Parameter {
	decade := func(x float64) float64 { return math.Pow10(int(math.Round(math.Log10(x)))) }
	return search.Parameter{Values: []float64{decade(lo), decade(hi)}, Range: true, Open: true}
}

func buildMyopicCost(_ context.Context, r *request) error {
	_, err := r.numbers()
	r.problem.Policy = model.MyopicCost(r.problem.Delta, r.problem.Noise)
	return err
}

func buildMyopicBudget(ctx context.Context, r *request) error {
	rate, err := r.numbers()
	if err != nil {
		return err
	}
	policy, warning, err := control.MyopicBudget(ctx, r.problem, rate[0], r.horizon)
	if bad, ok := errors.AsType[*model.ParamError](err); ok {
		subject := "RATE"
		if bad.Param == "horizon" {
			subject = "the last time is " + bad.Value + ", and"
		}
		return r.refuse("%s %s", subject, bad.Reason)
	}
	if warning != "" {
		r.warnings = append(r.warnings, r.text+": "+warning)
	}
	r.problem.Policy = policy
	return err
}

func buildFormula(_ context.Context, r *request) error {
	policy, err := formula.Compile(r.argument, constants(r.problem, r.horizon))
	if err != nil {
		return formulaError("policy", r.text, err)
	}
	policy.Assign(&r.problem)
	return nil
}

func buildSchedule(_ context.Context, r *request) error {
	if r.argument == "" {
		return r.refuse("write it as %s, with a file that margincheck optimize saved", r.usage)
	}
	schedule, notes, err := schedule.Read(r.argument)
	if err != nil {
		return err
	}
	r.problem.Policy, r.warnings = schedule, append(r.warnings, notes...)
	// A spreadsheet keeps only some digits of the last end.
	if end := schedule.Blocks[len(schedule.Blocks)-1].End; r.horizon > end*(1+1e-6) {
		r.warnings = append(r.warnings, fmt.Sprintf(
			"the schedule in %s ends at t = %g, so its last block stays in force from then on", r.argument, end))
	}
	return nil
}
