// Package margin holds what one sample does to the student as d → ∞, as a function
// of its normalised margin u = |ω|/√q. An [Averager] integrates such functions accurately, under
// any policy. [BandODE] and [Switching] take fixed Gauss rules over bands, for the searches.
//
// A [Learner] is what stays fixed, a [Student] is a learner at one state, and a
// [Sample] is what that student does with one margin.
package margin

import (
	"fmt"
	"math"

	"github.com/margincheck/margincheck/model"
)

// The coordinates of the ODE. Unlike m and q, the first two keep their digits
// when θ is near 0 or π, and cannot leave their range.
const (
	Angle    = iota // z = ln tan(θ/2)
	Norm            // ln(q/q0)
	Queries         // Q
	Mistakes        // M
	Axes
)

// Vector holds one number for each axis.
type Vector = [Axes]float64

// Start returns the coordinates at t = 0.
func Start(p model.Problem) Vector {
	s := p.Start()
	return Vector{Angle: -math.Asinh(s.Overlap / s.Perp)}
}

// State returns the state with coordinates y.
func State(p model.Problem, t float64, y []float64) model.State {
	q := p.Q0 * math.Exp(y[Norm])
	return model.State{
		T: t, Norm2: q, Queries: max(y[Queries], 0),
		Overlap: 0 - math.Sqrt(q)*math.Tanh(y[Angle]), // "0 −" avoids a negative zero.
		Perp:    math.Sqrt(q) / math.Cosh(y[Angle]),
	}
}

// SetTolerances is relative for every quantity, since the first two axes are
// logarithms. Below fewQueries and fewMistakes, it is absolute for those counts.
func SetTolerances(dst, y []float64, tol, fewQueries, fewMistakes float64) {
	dst[Angle], dst[Norm] = tol, tol
	dst[Queries] = tol * (math.Abs(y[Queries]) + fewQueries)
	dst[Mistakes] = tol * (math.Abs(y[Mistakes]) + fewMistakes)
}

// CheckNorm returns [model.ErrDiverged] if q has left its range.
func CheckNorm(s model.State) error {
	if 1/model.MaxNorm2 <= s.Norm2 && s.Norm2 <= model.MaxNorm2 {
		return nil
	}
	return fmt.Errorf("%w: q leaves the range from %.0e to %.0e at t = %.4g; try a smaller η or horizon",
		model.ErrDiverged, 1/model.MaxNorm2, model.MaxNorm2, s.T)
}
