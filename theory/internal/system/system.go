// Package system is the one interface between the equations of a problem and the drivers that
// solve them. A new setting is a package that implements [System], and one case in [New].
package system

import (
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
	"github.com/margincheck/margincheck/theory/internal/mixture"
	"github.com/margincheck/margincheck/theory/internal/network"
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
		return network.New(p)
	case p.Mixture != nil:
		return mixture.NewSystem(p), p.Only("the ODE of a mixture", mixture.Covered)
	default:
		return teacher.New(p), p.Only("the ODE", teacher.Covered)
	}
}

// System is the ODE y′ = F(t, y) of a problem under its policy, in coordinates of its own. It serves one goroutine.
type System interface {
	// Start returns y at t = 0.
	Start() []float64
	// Drift sets dy to F. An error at a trial point only shortens the solver's step.
	Drift(t float64, y, dy []float64) error
	// Equation returns Drift for the solver, with the choice of method and any Jacobian that suit it.
	Equation() ode.System
	// SetTolerances sets the error that a step near y may make in each coordinate, given the relative error tol.
	// Below fewQueries and fewMistakes, the error of those counts is absolute.
	SetTolerances(dst, y []float64, tol, fewQueries, fewMistakes float64)
	// State returns what the policy reads.
	State(t float64, y []float64) model.State
	// Measure returns the quantities.
	Measure(t float64, y []float64) model.Point
	// Displace adds to ln tan(θ/2), ln q and Q, as far as the system has them, and a share of its size to
	// each variable.
	Displace(y []float64, angle, norm, queries float64, variables model.Memory)
	// Work returns the number of margins at which the policy has been evaluated so far.
	Work() int64
}

// Diffusive is a system that knows the moments of one step of a run, which changes y by ξ/d.
type Diffusive interface {
	// Linearise sets F and its Jacobian, which includes the policy's own dependence on the state.
	// It reports whether the band of queries closes there, which makes the Jacobian unbounded.
	Linearise(dst *ode.Jacobian, t float64, y, drift []float64) (closes bool, _ error)
	// StepCovariance sets dst to Cov(ξ) at the point of the last call of Linearise.
	StepCovariance(dst numeric.Triangle, y, drift []float64) error
	// StartCovariance adds to dst d times the covariance of y at t = 0.
	StartCovariance(dst numeric.Triangle)
	// Gradient returns the derivatives of a quantity in y.
	Gradient(q model.Quantity, t float64, y []float64) []float64
}

// A method that no longer fits would otherwise drop a system from the optional interface unnoticed.
var _, _ Diffusive = (*teacher.System)(nil), (*mixture.System)(nil)

// Adjoint is a system under one band of margins in place of a policy, with the derivatives that
// the search for a schedule needs. It takes fixed Gauss rules, with no estimate of their error.
type Adjoint interface {
	// Start and SetTolerances are those of a [System].
	Start() []float64
	SetTolerances(dst, y []float64, tol, fewQueries, fewMistakes float64)
	// BandDrift sets dy. The parameters of its pullback are the band's Lo, Hi and P.
	BandDrift(b model.Block, t float64, y, dy []float64) (ode.Pullback, error)
	// Reset says that no pullback so far will be called again.
	Reset()
	// Summary describes y along the axes of the isotropic student with the same error and spread of margins.
	Summary(y []float64) margin.Vector
	// PullSummary adds to dst the gradient in y of weight·Summary.
	PullSummary(y []float64, weight margin.Vector, dst []float64)
}

// NewAdjoint needs a valid problem with a linear student, and ignores its policy.
func NewAdjoint(p model.Problem) Adjoint {
	p.Policy = model.None{}
	if p.Mixture != nil {
		return mixture.New(p)
	}
	return teacher.New(p)
}
