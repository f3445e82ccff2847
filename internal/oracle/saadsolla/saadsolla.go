// Package saadsolla solves the equations of Saad and Solla (Phys. Rev. E 52, 4225, 1995) for a network
// of units g(h) = erf(h/√2) that learns from every label, by the loss ½(y − f)². Their averages are in
// closed form, so they check the quadrature of the general ODE.
//
// Their teacher is a unit like the student's. Ours gives sign λ, the limit of g(cλ) as c → ∞. Dividing
// by c leaves their integrals as they are, but with 1 in place of the teacher's 1 + C.
package saadsolla

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
)

// fields is the covariance C of the K preactivations and, last, the teacher's field.
type fields struct {
	*mat.Dense
	teacher int
}

// widened returns 1 + Cₙₙ for a student's unit, and 1 for the teacher.
func (c fields) widened(n int) float64 {
	if n == c.teacher {
		return 1
	}
	return 1 + c.At(n, n)
}

// i3 returns ⟨g′(hᵢ) hⱼ g(hₙ)⟩.
func (c fields) i3(i, j, n int) float64 {
	lambda := c.widened(i)*c.widened(n) - c.At(i, n)*c.At(i, n)
	return 2 / math.Pi * (c.At(j, n) - c.At(i, j)*c.At(i, n)/c.widened(i)) / math.Sqrt(lambda)
}

// i4 returns ⟨g′(hᵢ) g′(hⱼ) g(hₙ) g(hₗ)⟩.
func (c fields) i4(i, j, n, l int) float64 {
	lambda := c.widened(i)*c.widened(j) - c.At(i, j)*c.At(i, j)
	explained := func(n, l int) float64 {
		return c.At(j, n)*c.At(j, l)*c.widened(i) + c.At(i, n)*c.At(i, l)*c.widened(j) -
			c.At(i, j)*(c.At(i, n)*c.At(j, l)+c.At(i, l)*c.At(j, n))
	}
	sine := (lambda*c.At(n, l) - explained(n, l)) /
		math.Sqrt((lambda*c.widened(n)-explained(n, n))*(lambda*c.widened(l)-explained(l, l)))
	return 4 / (math.Pi * math.Pi) * math.Asin(min(sine, 1)) / math.Sqrt(lambda)
}

// Solve returns the network at time t, to about 1e-10. It ignores the network's activation.
func Solve(ctx context.Context, n model.Network, eta, t float64) (model.Network, error) {
	units := n.Units()
	overlaps, gram := n.Start()
	start := mat.NewDense(units+1, units+1, nil)
	start.Copy(gram)
	lastRow := append(slices.Clone(overlaps.RawVector().Data), 1)
	start.SetRow(units, lastRow)
	start.SetCol(units, lastRow)

	// The error y − f is Σ weight[n] g(hₙ). Unit i steps by rate[i] g′(hᵢ) times that, and the teacher stays.
	weight, rate := make([]float64, units+1), make([]float64, units+1)
	for k, a := range n.Readout {
		weight[k], rate[k] = -a, eta*a
	}
	weight[units] = 1
	drift := func(_ float64, y, dy []float64) error {
		c, change := fields{mat.NewDense(units+1, units+1, y), units}, mat.NewDense(units+1, units+1, dy)
		change.Apply(func(i, j int, _ float64) (sum float64) {
			for n, wn := range weight {
				if i < units {
					sum += rate[i] * wn * c.i3(i, j, n)
				}
				if j < units {
					sum += rate[j] * wn * c.i3(j, i, n)
				}
				for l, wl := range weight {
					if i < units && j < units {
						sum += rate[i] * rate[j] * wn * wl * c.i4(i, j, n, l)
					}
				}
			}
			return sum
		}, change)
		return nil
	}
	tolerance := func(_, dst []float64) { copy(dst, slices.Repeat([]float64{1e-12}, len(dst))) }
	solver := ode.NewSolver(ode.System{F: drift, Tolerance: tolerance, Explicit: true}, 0, start.RawMatrix().Data)
	if err := solver.Advance(ctx, t); err != nil {
		return n, err
	}
	n.Overlaps, n.Gram = nil, nil
	for row := range slices.Chunk(solver.Y[:units*(units+1)], units+1) {
		n.Gram, n.Overlaps = append(n.Gram, row[:units]), append(n.Overlaps, row[units])
	}
	return n, nil
}
