package catalog

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"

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

// Choice is one policy of a grid.
type Choice struct {
	Text string // for [WithPolicy]
	// AtEdge names the parameters that are at an end of their grids.
	AtEdge []string
}

// Expand returns the policies of a formula whose parameters have grids, such as
// "expr:abs(margin) < k/t; k = geomspace(0.1, 10, 9)". A range LO..HI
// becomes a grid. Any other text stands for one policy, and comes back as it is.
func Expand(text string) ([]Choice, error) {
	name, argument, _ := strings.Cut(text, ":")
	if !strings.EqualFold(strings.TrimSpace(name), "expr") {
		return []Choice{{Text: text}}, nil
	}
	formulas, err := formula.Expand(argument)
	if err != nil {
		return nil, formulaError("policy", text, err)
	}
	choices := make([]Choice, len(formulas))
	for i, f := range formulas {
		choices[i] = Choice{name + ":" + f.Text, f.AtEdge}
	}
	return choices, nil
}
