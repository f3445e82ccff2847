package catalog

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/policy/formula"
	"github.com/margincheck/margincheck/model"
)

func buildFormula(_ context.Context, r *request) error {
	policy, err := formula.Compile(r.argument, constants(r.problem, r.horizon))
	if err != nil {
		return formulaError("policy", r.text, err)
	}
	policy.Assign(&r.problem)
	return nil
}

// constants returns what a formula may read of a problem. One with no η has no Δ either.
func constants(p model.Problem, horizon float64) formula.Constants {
	c := formula.Constants{Delta: p.Delta, Eta: p.Eta, Horizon: cmp.Or(horizon, math.NaN())}
	if p.Eta == 0 {
		c.Delta, c.Eta = math.NaN(), math.NaN()
	}
	return c
}

func formulaRule(p model.Problem, text, argument string, horizon float64) (_ model.Rule, err error) {
	p.Rule, err = formula.CompileRule(argument, constants(p, horizon))
	if err == nil && p.ValidateLearner() == nil { // Otherwise there is no start.
		err = formula.CheckAt(p.Rule, p.Start())
	}
	if err != nil {
		return nil, formulaError("rule", text, err)
	}
	return p.Rule, nil
}

func formulaRate(p model.Problem, text, argument string, horizon float64) (_ model.Rate, err error) {
	if p.Rate, err = formula.CompileRate(argument, constants(p, horizon)); err != nil {
		return nil, formulaError("eta-schedule", text, err)
	}
	if p.Eta > 0 {
		_, err = p.EtaAt(0)
	}
	return p.Rate, err
}

func formulaError(param, text string, err error) error {
	return fail.Param(param, fmt.Sprintf("%.100q", text), "%v", err)
}
