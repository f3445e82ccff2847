package ode

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/margincheck/margincheck/internal/num/numeric"
)

// Radau IIA collocates at the roots of P₅(2c − 1) − P₄(2c − 1). It is L-stable,
// with order 9 and stage order 5 (Hairer and Wanner, Solving ODEs II, IV.5).
const stages = 5

var (
	radauNodes = [stages]float64{0.05710419611451768, 0.27684301363812383, 0.5835904323689168, 0.8602401356562194, 1}
	radauRows  = integrateBasis()
)

var errNewton = errors.New("the implicit step did not converge")

// basis is the polynomial that is 1 at node j and 0 at the other nodes.
func basis(j int, c float64) float64 {
	value := 1.0
	for k, node := range radauNodes {
		if k != j {
			value *= (c - node) / (radauNodes[j] - node)
		}
	}
	return value
}

func integrateBasis() (rows [stages][stages]float64) {
	rule := numeric.Gauss(stages)
	for i, end := range radauNodes {
		for j := range stages {
			for k, x := range rule.Nodes {
				rows[i][j] += end * rule.Weights[k] * basis(j, end*x)
			}
		}
	}
	return rows
}

// radau holds the Jacobians at the two ends of the step in hand. Steps span a
// good part of t, over which one Jacobian would be too stale for Newton's method.
type radau struct {
	start, length float64
	first, last   *mat.Dense
}

// step sets s.next from two half steps, and s.errors from their difference with one whole step.
func (r *radau) step(s *Solver, h float64) (err error) {
	n := len(s.Y)
	whole := make([]float64, stages*n) // the stages, less the starting point
	for k, c := range radauNodes {
		floats.ScaleTo(whole[k*n:(k+1)*n], c*h, s.slope)
	}
	floats.AddTo(s.next, s.Y, whole[(stages-1)*n:])
	s.system.Tolerance(s.next, s.scale)
	r.start, r.length = s.T, h
	if r.first, err = jacobian(s, s.T, s.Y); err != nil {
		return err
	}
	if r.last, err = jacobian(s, s.T+h, s.next); err != nil {
		return err
	}
	if err := r.solve(s, s.T, h, s.Y, whole); err != nil {
		return err
	}

	copy(s.next, s.Y)
	half := make([]float64, stages*n)
	for _, from := range []float64{0, 0.5} {
		for k, c := range radauNodes {
			for i := range n {
				half[k*n+i] = s.Y[i] - s.next[i] + interpolate(whole, i, from+c/2)
			}
		}
		if err := r.solve(s, s.T+from*h, h/2, s.next, half); err != nil {
			return err
		}
		floats.Add(s.next, half[(stages-1)*n:])
	}
	for i := range n {
		// On a stiff problem the order can fall to 5, and halving then gains a factor of 32.
		s.errors[i] = (s.Y[i] + whole[(stages-1)*n+i] - s.next[i]) / 31
	}
	return nil
}

// interpolate evaluates component i of the collocation polynomial, which is 0 at c = 0.
func interpolate(z []float64, i int, c float64) (value float64) {
	n := len(z) / stages
	for k, node := range radauNodes {
		value += z[k*n+i] * basis(k, c) * c / node
	}
	return value
}

func jacobian(s *Solver, t float64, y []float64) (*mat.Dense, error) {
	n := len(y)
	base, column, moved := make([]float64, n), make([]float64, n), slices.Clone(y)
	if err := s.f(t, y, base); err != nil {
		return nil, err
	}
	// The entries are for components in units of their tolerance, which keeps the system well scaled.
	jac := mat.NewDense(n, n, nil)
	for j := range n {
		shift := max(1e-7*math.Abs(y[j]), 1e3*s.scale[j])
		moved[j] = y[j] + shift
		if err := s.f(t, moved, column); err != nil {
			return nil, err
		}
		moved[j] = y[j]
		for i := range n {
			jac.Set(i, j, (column[i]-base[i])/shift*s.scale[j]/s.scale[i])
		}
	}
	return jac, nil
}

// solve refines z by Newton's method until zₖ = h Σⱼ aₖⱼ F(t + cⱼh, y + zⱼ).
func (r *radau) solve(s *Solver, t, h float64, y, z []float64) error {
	const maxIterations, settled = 25, 0.1
	n := len(y)
	lu := r.factorize(t, h, n)
	point, slopes, change := make([]float64, n), make([]float64, len(z)), make([]float64, len(z))
	residual := mat.NewVecDense(len(z), nil)
	previous := math.Inf(1)
	for iteration := range maxIterations {
		for k, c := range radauNodes {
			floats.AddTo(point, y, z[k*n:(k+1)*n])
			if err := s.f(t+c*h, point, slopes[k*n:(k+1)*n]); err != nil {
				return err
			}
		}
		for row := range z {
			var sum float64
			for j, a := range radauRows[row/n] {
				sum += a * slopes[j*n+row%n]
			}
			residual.SetVec(row, (h*sum-z[row])/s.scale[row%n])
		}
		// A stiff system is ill conditioned by nature. The iteration itself shows whether that harms.
		_ = lu.SolveVecTo(mat.NewVecDense(len(z), change), false, residual)
		for row := range z {
			change[row] *= s.scale[row%n]
		}
		floats.Add(z, change)
		size := weightedNorm(change, s.scale)
		if size <= settled {
			return nil
		}
		if iteration > 2 && size >= previous {
			break
		}
		previous = size
	}
	return errNewton
}

func (r *radau) factorize(t, h float64, n int) *mat.LU {
	newton := mat.NewDense(stages*n, stages*n, nil)
	for col := range stages * n {
		stage, j := col/n, col%n
		along := (t + radauNodes[stage]*h - r.start) / r.length
		for row := range stages * n {
			slope := (1-along)*r.first.At(row%n, j) + along*r.last.At(row%n, j)
			newton.Set(row, col, -h*radauRows[row/n][stage]*slope)
		}
		newton.Set(col, col, newton.At(col, col)+1)
	}
	var lu mat.LU
	lu.Factorize(newton)
	return &lu
}
