package ode

import "math"

// NewExplicitSolver is [NewSolver] for a system with so many components, and so
// cheap an F, that the linear algebra of an implicit step would never pay.
func NewExplicitSolver(system System, t float64, y []float64) *Solver {
	s := NewSolver(system, t, y)
	s.sinceTrial = math.MinInt
	return s
}
