package quasinewton

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	remembered = 20
	// firstStep is the longest move of any variable before a curvature is known.
	firstStep = 0.05
)

// pair is a step, and the change of the gradient across it.
type pair struct{ step, change []float64 }

// memory is the limited-memory BFGS model of the curvature.
type memory struct {
	metric []float64
	pairs  []pair
	scale  float64 // metric·scale stands for the inverse Hessian where the pairs say nothing
}

func (m *memory) add(from, to point) {
	p := pair{slices.Clone(to.x), slices.Clone(to.gradient)}
	floats.Sub(p.step, from.x)
	floats.Sub(p.change, from.gradient)
	var size float64
	for i, y := range p.change {
		if p.step[i] != 0 {
			size += y * y * m.metric[i]
		}
	}
	if curvature := floats.Dot(p.step, p.change); curvature > 0 && size > 0 {
		m.pairs = append(m.pairs[max(len(m.pairs)-remembered+1, 0):], p)
		m.scale = curvature / size
	}
}

// cautiousScale is the scale at which the fastest variable that can move goes firstStep.
func (m *memory) cautiousScale(at point) float64 {
	fastest := 1e-300
	for i, g := range at.gradient {
		if g > 0 && at.x[i] > 0 || g < 0 && at.x[i] < 1 {
			fastest = max(fastest, math.Abs(g)*m.metric[i])
		}
	}
	return firstStep / fastest
}

// direction is a gradient step in the variables that such a step would take to
// a bound, and the two-loop recursion (Nocedal 1980) in the others.
func (m *memory) direction(at point) []float64 {
	if len(m.pairs) == 0 {
		m.scale = m.cautiousScale(at)
	}
	d := make([]float64, len(at.x))
	var free []int
	for i, g := range at.gradient {
		d[i] = -g
		moved := at.x[i] - m.scale*m.metric[i]*g
		if 0 < moved && moved < 1 || len(m.pairs) > 0 && pushedInwards(at.x[i], g) {
			free = append(free, i)
		}
	}
	dot := func(a, b []float64) (sum float64) {
		for _, i := range free {
			sum += a[i] * b[i]
		}
		return sum
	}
	add := func(factor float64, v []float64) {
		for _, i := range free {
			d[i] += factor * v[i]
		}
	}
	alpha, rho := make([]float64, len(m.pairs)), make([]float64, len(m.pairs))
	for k, p := range slices.Backward(m.pairs) {
		// A pair can lose its positive curvature when it is cut down to the free variables.
		if curvature := dot(p.step, p.change); curvature > 1e-8*math.Sqrt(dot(p.step, p.step)*dot(p.change, p.change)) {
			rho[k] = 1 / curvature
		}
		alpha[k] = rho[k] * dot(p.step, d)
		add(-alpha[k], p.change)
	}
	for i := range d {
		d[i] = min(max(d[i]*m.scale*m.metric[i], -1e100), 1e100)
	}
	for k, p := range m.pairs {
		add(alpha[k]-rho[k]*dot(p.change, d), p.step)
	}
	return d
}

func pushedInwards(x, gradient float64) bool { return x == 0 && gradient < 0 || x == 1 && gradient > 0 }
