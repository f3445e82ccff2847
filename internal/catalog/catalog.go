// Package catalog turns the names that users type into rules and policies.
//
// To add a policy, write its builder and add one line to the registry in policies.go.
package catalog

import (
	"context"
	"strconv"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/model"
)

// WithPolicy returns the problem with the policy that text names, such as
// "inner:1" or "myopic-cost". Some policies depend on the rest of the problem,
// or on the horizon up to which they will run. The strings are warnings for the user.
func WithPolicy(ctx context.Context, p model.Problem, text string, horizon float64) (model.Problem, []string, error) {
	p.Policy, p.Adaptive = nil, nil
	if err := p.ValidateLearner(); err != nil {
		return model.Problem{}, nil, err
	}
	name, argument := cutName(text)
	known, ok := lookUp(name)
	if !ok {
		return model.Problem{}, nil, fail.Param("policy", strconv.Quote(text),
			"unknown; the policies are %s", strings.Join(Forms(^Kind(0)), ", "))
	}
	r := request{problem: p, horizon: horizon, text: text, argument: argument, usage: known.form}
	if err := known.build(ctx, &r); err != nil {
		return model.Problem{}, nil, err
	}
	return r.problem, r.warnings, r.problem.Validate()
}

// Kind is a set of properties of a policy.
type Kind uint

// Each policy has one of the first four.
const (
	Plain       Kind = 1 << iota // it has an ODE, and needs no teacher
	Oracle                       // it has an ODE, and reads the teacher
	Memory                       // it has no ODE
	SecondOrder                  // it brings its own learner, so only package stream runs it
	Baseline                     // a comparison on a stream includes it by default
)

// Forms returns how each policy of these kinds is written, such as "band:LO,HI".
func Forms(kinds Kind) (forms []string) {
	for _, p := range registry {
		if p.kind&kinds != 0 {
			forms = append(forms, p.form)
		}
	}
	return forms
}

// Baselines returns the names of the policies of the kind [Baseline].
func Baselines() []string {
	names := Forms(Baseline)
	for i, form := range names {
		names[i], _ = cutName(form)
	}
	return names
}

// policy is one line of the registry.
type policy struct {
	form  string
	kind  Kind
	build builder
	tune  tuning // nil if its parameters must be given
}

// builder sets the Policy, or the Adaptive, of the request's problem.
type builder func(ctx context.Context, r *request) error

func lookUp(name string) (policy, bool) {
	for _, p := range registry {
		if known, _ := cutName(p.form); known == name {
			return p, true
		}
	}
	return policy{}, false
}

type request struct {
	problem  model.Problem
	horizon  float64
	text     string // all that the user typed
	argument string // the text after the first colon
	usage    string
	warnings []string
}

// refuse returns the error for a policy that is written wrongly.
func (r *request) refuse(format string, args ...any) error {
	return fail.Param("policy", strconv.Quote(r.text), format, args...)
}

// numbers parses the argument as the finite numbers that the usage shows.
// Those in square brackets may be left out.
func (r *request) numbers() ([]float64, error) {
	_, form, _ := strings.Cut(r.usage, ":")
	if form == "" {
		if strings.Contains(r.text, ":") {
			return nil, r.refuse("%s takes no parameter", r.usage)
		}
		return nil, nil
	}
	values := splitNumbers(r.argument, ",")
	required, _, _ := strings.Cut(form, "[")
	if commas := len(values) - 1; commas < strings.Count(required, ",") || commas > strings.Count(form, ",") {
		return nil, r.refuse("write it as %s, with finite numbers", r.usage)
	}
	return values, nil
}
