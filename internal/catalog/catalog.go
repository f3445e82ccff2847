// Package catalog turns the names that users type into rules and policies.
//
// To add a policy, write its builder and add one line to the list in policies.go.
package catalog

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/model"
)

// WithPolicy returns the problem with the policy that text names, such as
// "inner:1" or "myopic-cost". Some policies depend on the rest of the problem,
// or on the horizon up to which they will run. Any warnings are for the user.
func WithPolicy(ctx context.Context, p model.Problem, text string, horizon float64) (_ model.Problem, warnings []string, _ error) {
	p.Policy, p.Adaptive = nil, nil
	if err := p.ValidateLearner(); err != nil {
		return model.Problem{}, nil, err
	}
	name, argument, _ := strings.Cut(text, ":")
	known := policies()
	i := slices.IndexFunc(known, func(e entry) bool { return strings.EqualFold(e.name(), strings.TrimSpace(name)) })
	if i < 0 {
		return model.Problem{}, nil, fail.Param("policy", strconv.Quote(text),
			"unknown; the policies are %s", strings.Join(Policies(), ", "))
	}
	r := request{problem: p, horizon: horizon, text: text, argument: argument, usage: known[i].usage}
	if err := known[i].build(ctx, &r); err != nil {
		return model.Problem{}, nil, err
	}
	return r.problem, r.warnings, r.problem.Validate()
}

// Policies returns the form of each policy's name, such as "band:LO,HI".
func Policies() []string {
	var forms []string
	for _, e := range policies() {
		forms = append(forms, e.usage)
	}
	return forms
}

// entry is one named policy.
type entry struct {
	usage string
	// build sets the Policy, or the Adaptive, of the request's problem.
	build func(ctx context.Context, r *request) error
}

func (e entry) name() string {
	name, _, _ := strings.Cut(e.usage, ":")
	return name
}

type request struct {
	problem  model.Problem
	horizon  float64
	text     string // all that the user typed
	argument string // the text after the first colon
	usage    string
	warnings []string
}

// numbers parses the argument as the finite numbers that the usage shows.
// Those in square brackets may be left out.
func (r *request) numbers() ([]float64, error) {
	_, form, _ := strings.Cut(r.usage, ":")
	malformed := fail.Param("policy", strconv.Quote(r.text), "write it as %s, with finite numbers", r.usage)
	if form == "" {
		if strings.Contains(r.text, ":") {
			return nil, fail.Param("policy", strconv.Quote(r.text), "%s takes no parameter", r.usage)
		}
		return nil, nil
	}
	values := splitNumbers(r.argument, ",")
	required, _, _ := strings.Cut(form, "[")
	if commas := len(values) - 1; commas < strings.Count(required, ",") || commas > strings.Count(form, ",") {
		return nil, malformed
	}
	return values, nil
}

// plain is the entry of a policy, with memory or without, that needs only its numbers and the problem.
func plain(usage string, set func(x []float64, p *model.Problem)) entry {
	return entry{usage, func(_ context.Context, r *request) error {
		x, err := r.numbers()
		if err == nil {
			set(x, &r.problem)
		}
		return err
	}}
}
