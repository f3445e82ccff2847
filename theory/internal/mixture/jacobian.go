package mixture

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/ode"
)

// ImplicitCost returns about how many explicit steps cost as much as an implicit one, with [Equations.Linearise].
func (e *Equations) ImplicitCost() float64 {
	hubs := float64(len(e.centres) + 3)
	return 16 + (float64(e.n)+hubs)*hubs*hubs/1000
}

// Linearise sets the Jacobian of [Equations.Drift]. Its hubs are every aₖ, s², q and Q, along which
// it takes finite differences, so it includes the policy's own dependence on the state.
func (e *Equations) Linearise(dst *ode.Jacobian, edges Edges, t float64, y []float64) error {
	const shift = 1e-7
	s, n, components := e.State(t, y), float64(e.n), len(e.centres)
	f, err := e.policyForces(edges, s)
	if err != nil {
		return err
	}
	dst.Reset(len(y), 0, components+3)
	for k, row := range e.means {
		floats.ScaleTo(dst.Rows[k][:e.n], 1/math.Sqrt(n), row)
	}
	weighted, plain := dst.Rows[components], dst.Rows[components+1]
	for i, v := range e.variances {
		plain[i], plain[e.n+i] = 2*y[i]/n, 1/n
		weighted[i], weighted[e.n+i] = v*plain[i], v/n
		dst.Diagonal[i] = f.Damping*v - e.problem.Decay
		dst.Diagonal[e.n+i] = 2 * dst.Diagonal[i]
	}
	dst.Rows[components+2][2*e.n] = 1

	drift, centres, width := make([]float64, len(y)), slices.Clone(e.centres), e.width
	e.field(f, y, drift)
	for hub, column := range dst.Columns {
		moved, h := s, shift*width
		switch hub - components {
		case 0:
			h, e.width = shift*width*width, width*math.Sqrt(1+shift)
		case 1:
			h = shift * s.Norm2
			moved.Norm2 += h
		case 2:
			h = shift * (s.Queries + shift)
			moved.Queries += h
		default:
			e.centres[hub] += h
		}
		if f, err = e.policyForces(edges, moved); err != nil {
			return err
		}
		e.field(f, y, column)
		floats.Sub(column, drift)
		floats.Scale(1/h, column)
		copy(e.centres, centres)
		e.width = width
	}
	return nil
}
