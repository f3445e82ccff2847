// Package policytest checks a policy or a rule that is written in Go, from its author's own test:
//
//	if err := policytest.TestPolicy(t.Context(), MyPolicy{}); err != nil {
//		t.Fatal(err)
//	}
//
// docs/policies.md has a tutorial.
package policytest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/margincheck/margincheck/internal/policy/wellformed"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
)

// ErrUnresolved marks a study whose noise was too large for a pass.
var ErrUnresolved = errors.New("unresolved")

// TestPolicy is [TestProblem] for Adatron with η = 1, Δ = 0.1, m0 = 0 and q0 = 1,
// and the default design. It takes a few seconds.
func TestPolicy(ctx context.Context, policy model.Policy) error {
	p := model.Problem{Rule: model.Adatron{}, Policy: policy, Eta: 1, Delta: 0.1, Q0: 1}
	return TestProblem(ctx, p, verify.Design{})
}

// TestRule is [TestProblem] for a rule that gets every label, with η = 0.5, Δ = 0.1,
// m0 = 0.5 and q0 = 1, and the default design.
func TestRule(ctx context.Context, rule model.Rule) error {
	p := model.Problem{Rule: rule, Policy: model.All{}, Eta: 0.5, Delta: 0.1, M0: 0.5, Q0: 1}
	return TestProblem(ctx, p, verify.Design{})
}

// TestProblem tests that the problem's rule has a gain that is finite, pure and
// equal to −Loss′, and that jumps only where a [model.Kinked] rule says. A
// [model.Stateful] rule is tested at the states of a run. It also tests that the policy
//
//   - returns probabilities, and is pure;
//   - keeps each promise that it makes as a [model.Edged], [model.Timed],
//     [model.Switched], [model.Bounded] or [model.Blind];
//   - gives runs of SGD that concentrate on its ODE as d grows.
//
// It returns the rule's first fault, or else all of the policy's, one to a line.
// A study that is too noisy to tell is an [ErrUnresolved], and says what would settle it.
//
// The runs end at t = 10 unless the design has times. Dimensions and runs that it leaves unset are
// chosen to detect an error of 1%, as by [verify.Design.Sized].
func TestProblem(ctx context.Context, p model.Problem, design verify.Design) error {
	if design.Sim.Times == nil {
		design.Sim.Times = []float64{10}
	}
	if _, err := design.Plans(p); err != nil {
		return err
	}
	horizon := slices.Max(design.Sim.Times)
	if err := wellformed.CheckRule(ctx, p, horizon, design.Sim.Seed); err != nil {
		return err
	}
	findings, err := wellformed.Check(ctx, p, horizon, design.Sim.Seed)
	if err != nil {
		return err
	}
	var faults []error
	for _, f := range findings {
		if f.Err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", f.ID, f.Err))
		}
	}
	if len(faults) > 0 { // The engines rely on these promises, and an impure policy could crash them.
		return errors.Join(faults...)
	}
	return converges(ctx, p, design)
}

func converges(ctx context.Context, p model.Problem, design verify.Design) error {
	study, err := verify.Converge(ctx, p, design)
	if err != nil || study.Verdict == verify.Pass {
		return err
	}
	var faults []error
	for _, c := range study.Checks {
		switch {
		case c.Verdict != study.Verdict:
		case c.Verdict == verify.Unresolved:
			faults = append(faults, fmt.Errorf("convergence: %s: %w: %s", c.Name, ErrUnresolved, c.Note))
		default:
			faults = append(faults, fmt.Errorf("convergence: %s: got %.4g, want %.4g ± %.2g: %s",
				c.Name, c.Got, c.Want, c.Tolerance, c.Note))
		}
	}
	if study.Verdict == verify.Unresolved {
		faults = append(faults, errors.New("convergence: "+study.Summary()))
	}
	for _, warning := range study.Warnings {
		faults = append(faults, errors.New("note: "+warning))
	}
	return errors.Join(faults...)
}
