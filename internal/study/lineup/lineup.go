// Package lineup turns the policies and the file that a user names into the
// inputs of a comparison. It joins the catalogue to package stream, which must
// not import it.
package lineup

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/model/catalog"
	"github.com/margincheck/margincheck/sim/stream"
)

// FirstOrder returns the baselines whose cost for a row is of order d, each to be tuned.
func FirstOrder() []string {
	return []string{
		"random", "first", "inner", "k-over-t", "cesa-bianchi", "exp", "adaptive-b", "halving",
		"fixed-uncertainty", "variable-uncertainty", "random-uncertainty", "split",
	}
}

// Contests returns a contest among the policies at each price. A policy that is
// named without its parameter gets a grid, and "all" is added if it is missing.
// The horizon is the number of rows over d. Any warnings are for the user.
func Contests(ctx context.Context, policies []string, deltas []float64, l stream.Learner, horizon float64) (_ []stream.Contest, warnings []string, _ error) {
	if !slices.ContainsFunc(policies, func(text string) bool { return normal(text) == "all" }) {
		policies = append(slices.Clone(policies), "all")
	}
	// The catalogue knows no start at w = 0, so thresholds then take the scale of q0 = 1.
	b := builder{problem: model.Problem{Rule: l.Rule, Eta: l.Eta, M0: l.M0, Q0: cmp.Or(l.Q0, 1)}, horizon: horizon}
	contests := make([]stream.Contest, len(deltas))
	for i, delta := range deltas {
		b.problem.Delta, contests[i].Delta = delta, delta
		if err := b.problem.ValidateLearner(); err != nil {
			return nil, nil, err
		}
		for _, text := range policies {
			family, err := b.family(ctx, strings.TrimSpace(text))
			if err != nil {
				return nil, nil, err
			}
			contests[i].Families = append(contests[i].Families, family)
		}
	}
	return contests, b.warnings, nil
}

func normal(text string) string { return strings.ToLower(strings.TrimSpace(text)) }

type builder struct {
	problem  model.Problem
	horizon  float64
	warnings []string
}

func (b *builder) family(ctx context.Context, text string) (family stream.Family, _ error) {
	choices := b.grid(normal(text))
	if choices == nil {
		formulas, err := catalog.Expand(text)
		if err != nil {
			return family, err
		}
		for _, f := range formulas {
			choices = append(choices, choice{f.Text, len(f.AtEdge) > 0})
		}
	}
	for i, choice := range choices {
		method, err := b.method(ctx, choice.text)
		if err != nil {
			return family, err
		}
		family.Grid = append(family.Grid, method)
		if choice.atEdge {
			family.Edges = append(family.Edges, i)
		}
	}
	return family, nil
}

func (b *builder) method(ctx context.Context, text string) (stream.Method, error) {
	name, argument, _ := strings.Cut(text, ":")
	name, argument = normal(name), normal(argument)
	value, notNumber := strconv.ParseFloat(argument, 64)
	switch {
	case name == "bbq" && notNumber == nil:
		return stream.BBQ(value), nil
	case name == "bbq":
		return stream.Method{}, fail.Param("policy", strconv.Quote(text), "write it as bbq:KAPPA, or as bbq to tune it")
	case name == "dgs" && notNumber == nil:
		return stream.DGS(value), nil
	case name == "dgs" && argument == "original":
		return stream.OriginalDGS(), nil
	case name == "dgs":
		return stream.Method{}, fail.Param("policy", strconv.Quote(text), "write it as dgs:ALPHA or dgs:original, or as dgs to tune it")
	}
	p, warnings, err := catalog.WithPolicy(ctx, b.problem, text, b.horizon)
	for _, warning := range warnings {
		if !slices.Contains(b.warnings, warning) {
			b.warnings = append(b.warnings, warning)
		}
	}
	return stream.Method{Name: text, Policy: p.Policy, Adaptive: p.Adaptive}, err
}
