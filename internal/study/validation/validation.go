// Package validation puts one policy through every test that the project has:
// its promises, its convergence, its growth, and its distance from the optimum.
package validation

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/margincheck/margincheck/internal/evidence"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/timegrid"
	"github.com/margincheck/margincheck/internal/parallel"
	"github.com/margincheck/margincheck/internal/policy/wellformed"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/model/catalog"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/theory/control"
	"github.com/margincheck/margincheck/verify"
)

// Request says what to validate, and how hard.
type Request struct {
	// Task is what the policy is for. A Budget of 0 means the policy's own query rate.
	Task   control.Task
	Policy string        // as a user types it; a grid of parameters is tuned first
	Design verify.Design // of the convergence study, which is at the horizon
	// Inputs are laws other than the Gaussian with which to repeat the study, at InputDims.
	Inputs    []sim.Inputs
	InputDims []int
}

// Study is a convergence study with one law of the inputs.
type Study struct {
	Inputs sim.Inputs
	verify.Study
}

// Result holds all that was found.
type Result struct {
	Task    control.Task // with the policy in its problem, and the budget filled in
	Policy  string       // with one value for each parameter
	Tuning  []Trial      // best first; empty if there was no grid
	Path    []model.Point
	Studies []Study // the Gaussian one first

	Promises []wellformed.Finding
	Growth   verify.Growth
	LatePath []model.Point // what the growth was read from, if the ODE got that far
	Ranking  Ranking
	Warnings []string
}

// Final returns the policy's limit at the horizon.
func (r Result) Final() model.Point { return r.Path[len(r.Path)-1] }

// Value returns the policy's objective.
func (r Result) Value() float64 { return r.Task.Value(r.Final()) }

// Check finds bad input before any work. The studies of a grid's policy are checked once it is tuned.
func (r Request) Check(ctx context.Context) error {
	choices, err := r.choices()
	if err != nil {
		return err
	}
	p, _, err := catalog.WithPolicy(ctx, r.Task.Problem, choices[0].Text, r.Task.Horizon)
	if err == nil && len(choices) == 1 {
		_, err = r.designs(p)
	}
	return err
}

// Run validates a policy. It returns an error if there is nothing to judge, as
// when the policy gives no probability or has no ODE.
func Run(ctx context.Context, request Request) (Result, error) {
	r, err := choose(ctx, request)
	if err != nil {
		return Result{}, err
	}
	p, horizon := r.Task.Problem, r.Task.Horizon
	times := timegrid.Dense([]float64{0, horizon})
	limit, err := theory.Limit(ctx, p, times)
	if err != nil {
		return Result{}, err
	}
	r.Path = limit.Points
	if r.Task.Objective == control.Error && r.Task.Budget == 0 {
		if r.Task.Budget = min(r.Final().Queries/horizon, 1); r.Task.Budget == 0 {
			return Result{}, needsBudget("for a policy that queries nothing")
		}
	}
	designs, err := request.designs(p)
	if err != nil {
		return Result{}, err
	}
	if r.Promises, err = wellformed.Check(ctx, p, horizon, request.Design.Sim.Seed); err != nil {
		return Result{}, err
	}

	// The search for the optimum uses one core, so it runs beside the rest.
	jobs := []func(context.Context) error{
		func(ctx context.Context) (err error) {
			if r.Studies, err = study(ctx, p, designs); err == nil {
				r.Growth, r.LatePath, err = nameGrowth(ctx, p)
			}
			return err
		},
		func(ctx context.Context) (err error) {
			r.Ranking, err = rank(ctx, r.Task, times)
			return err
		},
	}
	_, err = parallel.Map(ctx, len(jobs), request.Design.Sim.Workers,
		func(ctx context.Context, i int) (struct{}, error) { return struct{}{}, jobs[i](ctx) })
	if err != nil {
		return Result{}, err
	}
	r.Warnings = slices.Concat(r.Warnings, r.Studies[0].Warnings, r.Ranking.warnings)
	return r, nil
}

// designs returns the design of each study, and refuses any that is too much work.
func (r Request) designs(p model.Problem) ([]verify.Design, error) {
	gaussian := r.Design
	gaussian.Sim.Times, gaussian.Sim.Inputs = []float64{r.Task.Horizon}, sim.Gaussian
	designs := []verify.Design{gaussian}
	for _, inputs := range r.Inputs {
		if !slices.ContainsFunc(designs, func(d verify.Design) bool { return d.Sim.Inputs == inputs }) {
			other := gaussian
			other.Dims, other.Sim.Inputs, other.Sim.Engine = r.InputDims, inputs, sim.Vector
			designs = append(designs, other)
		}
	}
	const checksPerStudy = 12
	for i := range designs {
		d := &designs[i]
		d.Alpha = cmp.Or(d.Alpha, evidence.RunAlpha/float64(checksPerStudy*len(designs)))
		if _, err := d.Plans(p); err != nil && i > 0 {
			return nil, fail.Rename(err, "dims", "input-dims")
		} else if err != nil {
			return nil, err
		}
	}
	return designs, nil
}

func study(ctx context.Context, p model.Problem, designs []verify.Design) ([]Study, error) {
	studies := make([]Study, len(designs))
	for i, design := range designs {
		if progress := design.Sim.Progress; progress != nil {
			design.Sim.Progress = func(f float64) { progress((float64(i) + f) / float64(len(designs))) }
		}
		s, err := verify.Converge(ctx, p, design)
		if err != nil && i > 0 {
			err = fmt.Errorf("with %s inputs: %w", design.Sim.Inputs, err)
		}
		if err != nil {
			return nil, err
		}
		studies[i] = Study{design.Sim.Inputs, s}
	}
	return studies, nil
}
