// Package system is the one interface between the equations of a problem and the drivers that
// solve them. A new setting is a package that implements [System], and one case in [New].
package system

import (
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/mixture"
	"github.com/margincheck/margincheck/theory/internal/teacher"
)

// New returns the system of a problem, or says why it has none.
func New(p model.Problem) (System, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	if p.Adaptive != nil {
		return nil, fail.NoAnswer("this policy has memory of a kind that has no ODE; simulate and stream can run it")
	}
	switch {
	case p.Network != nil:
		return newNetwork(p)
	case p.Mixture != nil:
		return mixture.NewSystem(p), p.Only("the ODE of a mixture", mixture.Covered)
	case p.Spectrum != nil:
		return teacher.Structured{System: teacher.New(p)}, p.Only("the ODE", teacher.Covered)
	default:
		return teacher.Isotropic{System: teacher.New(p)}, p.Only("the ODE", teacher.Covered)
	}
}

// System is the ODE y′ = F(t, y) of a problem under its policy, in coordinates of its own. It serves one goroutine.
// It may also implement any of the interfaces below.
type System interface {
	// Start returns y at t = 0.
	Start() []float64
	// Drift sets dy to F. An error at a trial point only shortens the solver's step.
	Drift(t float64, y, dy []float64) error
	// SetTolerances sets the error that a step near y may make in each coordinate, given the relative error tol.
	// Below fewQueries and fewMistakes, the error of those counts is absolute.
	SetTolerances(dst, y []float64, tol, fewQueries, fewMistakes float64)
	// State returns what the policy reads.
	State(t float64, y []float64) model.State
	// Measure returns the quantities.
	Measure(t float64, y []float64) model.Point
	// Work returns the number of margins at which the policy has been evaluated so far.
	Work() int64
}

// Stiff is a system that helps the implicit method, which otherwise takes dense differences.
type Stiff interface {
	// Jacobian sets dst to an approximation of ∂F/∂y.
	Jacobian(t float64, y []float64, dst *ode.Jacobian) error
	// ImplicitCost returns how many explicit steps cost as much as an implicit one, or 0 for the usual number.
	ImplicitCost() float64
}

// Displaceable is a system whose path can be checked for lying on a switch.
type Displaceable interface {
	// Displace adds to ln tan(θ/2), ln q and Q, as far as the system has them, and a share of its size to
	// each variable.
	Displace(y []float64, angle, norm, queries float64, variables model.Memory)
}

// Regretful is a system that can integrate its regret apart from its cost.
type Regretful interface {
	// TrackRegret adds the regret to the coordinates. It must come before Start.
	TrackRegret()
	Regret(t float64, y []float64) float64
}

// Replicated is a system whose drift has an error of its own, which shorter steps do not reduce.
type Replicated interface {
	// Replicas returns copies whose errors are independent.
	Replicas() []System
	// Combine turns the replicas' values of one quantity into an estimate and its error.
	Combine(values []float64) (value, err float64)
}

// Diffusive is a system that knows the moments of one step of a run, which changes y by ξ/d.
type Diffusive interface {
	// Linearise sets F and its Jacobian, which includes the policy's own dependence on the state.
	// It returns margin.ErrBandCloses where the Jacobian is unbounded.
	Linearise(dst *ode.Jacobian, t float64, y, drift []float64) error
	// StepCovariance sets dst to Cov(ξ) at the point of the last call of Linearise.
	StepCovariance(dst numeric.Triangle, y, drift []float64) error
	// StartCovariance adds to dst d times the covariance of y at t = 0.
	StartCovariance(dst numeric.Triangle)
	// Gradient returns the derivatives of a quantity in y.
	Gradient(q model.Quantity, t float64, y []float64) []float64
}

// Expandable is a [Diffusive] system that knows the next order of the mean step, E ξ = F + F₁/d.
type Expandable interface {
	// NextOrder sets dst to F₁ at the point of the last call of Linearise, given Cov(ξ) and F there.
	NextOrder(dst []float64, covariance numeric.Triangle, drift []float64) error
}
