package ode

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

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
	first, last   Jacobian
	newton        newton
}

// step sets s.next from two half steps, and s.errors from their difference with one whole step.
func (r *radau) step(s *Solver, h float64) error {
	n := len(s.Y)
	whole := make([]float64, stages*n) // the stages, less the starting point
	for k, c := range radauNodes {
		floats.ScaleTo(whole[k*n:(k+1)*n], c*h, s.slope)
	}
	floats.AddTo(s.next, s.Y, whole[(stages-1)*n:])
	s.system.Tolerance(s.next, s.scale)
	r.start, r.length = s.T, h
	if err := s.jacobian(s.T, s.Y, &r.first); err != nil {
		return err
	}
	if err := s.jacobian(s.T+h, s.next, &r.last); err != nil {
		return err
	}
	if err := r.solve(s, s.T, h, s.Y, whole); err != nil {
		return err
	}

	copy(s.next, s.Y)
	half := make([]float64, stages*n)
	var firstHalf []float64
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
		if from == 0 {
			firstHalf = slices.Clone(half)
		}
	}
	for i := range n {
		// On a stiff problem the order can fall to 5, and halving then gains a factor of 32.
		s.errors[i] = (s.Y[i] + whole[(stages-1)*n+i] - s.next[i]) / 31
	}
	return r.addEarlyJump(s, h, whole, firstHalf)
}

// addEarlyJump adds the error of a jump of F before the first node, which no stage sees. It shows as a gap
// between F and the slope of the collocation polynomial at the start that halving the step does not shrink.
func (r *radau) addEarlyJump(s *Solver, h float64, whole, firstHalf []float64) error {
	n := len(s.Y)
	start := make([]float64, n)
	if err := s.f(s.T, s.Y, start); err != nil {
		return err
	}
	// missed returns what the gap does before the first node, once the stiff components have damped it.
	missed := func(z []float64, length float64) []float64 {
		gap := slices.Clone(start)
		for k, node := range radauNodes {
			floats.AddScaled(gap, -basis(k, 0)/(node*length), z[k*n:(k+1)*n])
		}
		floats.Scale(radauNodes[0]*h/2, gap)
		response := slices.Repeat(gap, stages)
		r.newton.solve(response)
		return response[(stages-1)*n:]
	}
	long, short := missed(whole, h), missed(firstHalf, h/2)
	for i, size := range short {
		if math.Abs(long[i]-size) < math.Abs(size)/4 {
			s.errors[i] = math.Abs(s.errors[i]) + math.Abs(size)
		}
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

// solve refines z by Newton's method until zₖ = h Σⱼ aₖⱼ F(t + cⱼh, y + zⱼ).
func (r *radau) solve(s *Solver, t, h float64, y, z []float64) error {
	const maxIterations, settled = 25, 0.1
	n := len(y)
	for k, c := range radauNodes {
		r.newton.jacobians[k].blend(&r.first, &r.last, (t+c*h-r.start)/r.length)
	}
	r.newton.factorize(h, s.scale)
	point, slopes, change := make([]float64, n), make([]float64, len(z)), make([]float64, len(z))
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
			change[row] = h*sum - z[row]
		}
		r.newton.solve(change)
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
