package validation

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/margincheck/margincheck/internal/catalog"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/search"
	"github.com/margincheck/margincheck/internal/policy/formula"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/control"
)

// Entry is a policy whose parameters may be still to choose.
type Entry struct {
	Given      string // as the user named it
	Parameters []search.Parameter
	// Name and Build take one value for each parameter. Any warnings are for the user.
	Name  func(x []float64) string
	Build func(ctx context.Context, x []float64) (_ model.Problem, warnings []string, _ error)

	whole bool // its ranges hold all that the policy can usefully be, so an end is no reason to warn
}

// tunable reports whether there is anything to choose.
func (e Entry) tunable() bool {
	for _, p := range e.Parameters {
		if len(p.Values) > 1 {
			return true
		}
	}
	return false
}

// least returns the first value of each parameter.
func (e Entry) least() (x []float64) {
	for _, p := range e.Parameters {
		x = append(x, p.Values[0])
	}
	return x
}

// Named returns the entry of a policy as a user types it. A built-in name without its parameter is to be tuned.
func Named(text string, task control.Task) (Entry, error) {
	e := Entry{Given: text, Name: func([]float64) string { return text }}
	prefix, argument, hasArgument := strings.Cut(text, ":")
	switch name := strings.ToLower(strings.TrimSpace(prefix)); {
	case name == "expr":
		template, err := formula.Parse(argument)
		if err == nil {
			_, err = formula.Combinations(template.Parameters)
		}
		if err != nil {
			return e, fail.Param("policy", fmt.Sprintf("%.100q", text), "%v", err)
		}
		for _, p := range template.Parameters {
			e.Parameters = append(e.Parameters, search.Parameter{Name: p.Name, Values: p.Values, Range: p.Range})
		}
		e.Name = func(x []float64) string { return prefix + ":" + template.With(x) }
	case hasArgument:
	case name == "myopic-budget" && task.Budget > 0:
		e.Name = func([]float64) string { return fmt.Sprintf("%s:%g", name, task.Budget) }
	default:
		if e.Parameters = builtInParameters(name, task); e.Parameters != nil {
			e.whole, e.Name = e.Parameters[0].Range, func(x []float64) string { return builtInName(name, x) }
		}
	}
	name := e.Name
	e.Build = func(ctx context.Context, x []float64) (model.Problem, []string, error) {
		return catalog.WithPolicy(ctx, task.Problem, name(x), task.Horizon)
	}
	return e, nil
}

// builtInParameters returns ranges for a policy with an ODE, and a grid for one with memory, which is tuned on runs.
func builtInParameters(name string, task control.Task) []search.Parameter {
	between := func(name string, lo, hi float64) search.Parameter {
		return search.Parameter{Name: name, Values: []float64{lo, hi}, Range: true}
	}
	scale := math.Sqrt(task.Problem.Q0) // of the margin at the start
	// Far enough to query nearly nothing and nearly everything, also once q has grown.
	lo, hi := 1e-5*scale, 100*max(scale, task.Problem.Eta*task.Horizon)
	return map[string][]search.Parameter{
		"random":        {between("P", 0, 1)},
		"first":         {between("T0", 0, task.Horizon)},
		"inner":         {between("K", lo, hi)},
		"band":          {between("LO", 0, hi/30), between("HI - LO", lo, hi)},
		"k-over-t":      {between("K", lo*min(task.Horizon, 1), hi*max(task.Horizon, 1))},
		"cesa-bianchi":  {between("B", lo/100, 100*hi)},
		"exp":           {between("G", 0.01/hi, 1/lo)},
		"myopic-budget": {between("RATE", 0.001, 1)},

		"adaptive-b":           {between("BETA", 1e-4*scale, 10*scale)},
		"halving":              {{Name: "R", Values: []float64{1, 2, 3, 5, 8, 12, 18, 27, 40, 60, 100}}},
		"fixed-uncertainty":    {budgets},
		"variable-uncertainty": {budgets},
		"random-uncertainty":   {budgets},
		"split":                {budgets},
	}[name]
}

var budgets = search.Parameter{Name: "B", Values: []float64{0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1}}

func builtInName(name string, x []float64) string {
	if name == "band" {
		return fmt.Sprintf("band:%.12g,%.12g", x[0], x[0]+x[1])
	}
	return fmt.Sprintf("%s:%g", name, x[0])
}
