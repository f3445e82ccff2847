// Package control finds the best query policies as d → ∞.
//
// [Optimize] tunes the six families of Cui, Mignacco and Mori (arXiv:2610.23477)
// for any rule, and finds the optimum over all margin policies: of the cost for any
// rule, with a lower bound, and of the error for Adatron.
// Every result is a plain policy that the ODE and the simulators can run. The
// formulas are in docs/schedules.md.
package control

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/model"
)

// Objective is what to minimise.
type Objective string

// The objectives.
const (
	Cost  Objective = "cost"  // M + ΔQ at the horizon
	Error Objective = "error" // θ/π at the horizon, with Q ≤ Budget·Horizon
)

// Family is a set of policies to choose from.
type Family string

// The families. A scheduled one contains its constant form, and a band its inner form.
const (
	Random         Family = "random"
	Myopic         Family = "myopic"
	ConstantInner  Family = "constant-inner"
	ConstantBand   Family = "constant-band"
	ScheduledInner Family = "scheduled-inner"
	ScheduledBand  Family = "scheduled-band"
	// Optimum is every policy of the margin and the state. For the [Error] it is
	// known for Adatron alone, in the paper's setting.
	Optimum Family = "optimum"
)

// Families returns those that [Optimize] can solve for the task.
func (t Task) Families() []Family {
	families := []Family{Random, Myopic, ConstantInner, ConstantBand, ScheduledInner, ScheduledBand}
	if t.whyNoMyopic() != nil {
		families = slices.DeleteFunc(families, func(f Family) bool { return f == Myopic })
	}
	if t.exact() || t.Objective == Cost && t.Problem.Features()&^isotropic == 0 {
		families = append(families, Optimum)
	}
	return families
}

// whyNoMyopic returns nil if the task has a [Myopic] policy.
func (t Task) whyNoMyopic() error {
	switch {
	case t.Problem.Mixture != nil:
		return fail.NoAnswer("the myopic policy reads the teacher, and a mixture has none")
	case t.Problem.Spectrum != nil && t.Objective == Error:
		return fail.NoAnswer("under a spectrum the fall of the error depends on the state of every group, which no " +
			"policy can read, so there is no myopic policy for a budget")
	}
	return nil
}

// isotropic holds the features under which the state is the angle, the norm and the queries.
const isotropic = model.Flips | model.Probit | model.VaryingRate | model.Decaying | model.StatefulRule

// structured holds those under which it has many numbers.
const structured = model.Anisotropic | model.Mixed

// exact reports whether the angle alone is the state, and its equation is that of the paper.
func (t Task) exact() bool {
	return t.Problem.Features() == 0 && model.SameRule(t.Problem.Rule, model.Adatron{})
}

// The default number of blocks, and the limits on a task.
const (
	DefaultBlocks        = 50
	DefaultMixtureBlocks = 8
	MaxBlocks            = 1000
	MaxHorizon           = 1e4
)

// Task is one problem of control.
type Task struct {
	Problem   model.Problem // its policy is ignored
	Objective Objective
	Budget    float64 // for Error: the query rate γ, in (0, 1]
	Horizon   float64 // T, in (0, MaxHorizon]
	Blocks    int     // of a schedule; 0 means DefaultBlocks, or DefaultMixtureBlocks on a mixture
	// Grading makes block i of n end at T·(i/n)^Grading. It is from 1 to 5, and 0 means
	// 1, for equal blocks, or 3 on a mixture, whose strong directions are learnt at once.
	Grading float64
}

// withDefaults fills in the blocks.
func (t Task) withDefaults() Task {
	if t.Problem.Mixture != nil {
		t.Blocks, t.Grading = cmp.Or(t.Blocks, DefaultMixtureBlocks), cmp.Or(t.Grading, 3)
	}
	t.Blocks = cmp.Or(t.Blocks, DefaultBlocks)
	return t
}

// blockEnd returns the end of block k, from 0, of this many.
func (t Task) blockEnd(k, blocks int) float64 {
	return t.Horizon * math.Pow(float64(k+1)/float64(blocks), cmp.Or(t.Grading, 1))
}

// Validate returns a [*model.ParamError] for the first parameter out of range.
func (t Task) Validate() error {
	var err error
	switch {
	case t.Blocks < 0 || t.Blocks > MaxBlocks:
		err = fail.Param("blocks", t.Blocks, "must be from 1 to %d", MaxBlocks)
	case t.Grading != 0 && !(1 <= t.Grading && t.Grading <= 5):
		err = fail.Param("grading", t.Grading, "must be from 1 to 5")
	case t.Objective == Error:
		err = validateBudget(t.Budget)
	case t.Objective != Cost:
		err = fail.Param("objective", fmt.Sprintf("%q", t.Objective), "must be cost or error")
	}
	return cmp.Or(t.Problem.ValidateLearner(), t.Problem.Only("the search for a policy", isotropic|structured),
		validateHorizon(t.Horizon, MaxHorizon), err)
}

func (t Task) validateFamily(family Family) error {
	switch known := t.Families(); {
	case slices.Contains(known, family):
		return nil
	case family == Myopic:
		return t.whyNoMyopic()
	case family == Optimum:
		return fail.NoAnswer("the least cost is known on isotropic inputs, and the least error for adatron alone, " +
			"with no noise, decay or rate schedule; scheduled-band gives the best schedule found")
	default:
		return fail.Param("family", fmt.Sprintf("%q", family), "unknown; the families are %v", known)
	}
}

func validateBudget(rate float64) error {
	if !(0 < rate && rate <= 1) {
		return fail.Param("budget", rate, "must be a query rate, above 0 and at most 1")
	}
	return nil
}

func validateHorizon(horizon, most float64) error {
	if !(1e-30 <= horizon && horizon <= most) {
		return fail.Param("horizon", horizon, "must be from 1e-30 to %g for a policy that is tuned to it", most)
	}
	return nil
}

// Value returns the objective at the last point of a run.
func (t Task) Value(final model.Point) float64 {
	if t.Objective == Cost {
		return final.Cost
	}
	return final.Error
}
