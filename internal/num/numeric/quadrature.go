package numeric

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/integrate/quad"
)

// GaussRule is a Gauss–Legendre rule on [0, 1], with nodes in increasing order.
type GaussRule struct{ Nodes, Weights []float64 }

// Gauss returns the rule with n ≥ 1 nodes, exact for degrees below 2n.
func Gauss(n int) GaussRule {
	r := GaussRule{make([]float64, n), make([]float64, n)}
	quad.Legendre{}.FixedLocations(r.Nodes, r.Weights, 0, 1)
	slices.Sort(r.Nodes) // The weights are symmetric.
	if n == 26 {
		// gonum v0.17.0 drops the two outer weights of this rule. The sum must be 1.
		outer := 0.5
		for _, w := range r.Weights[1 : n/2] {
			outer -= w
		}
		r.Weights[0], r.Weights[n-1] = outer, outer
	}
	return r
}

// ErrRough is the error of an integrand that bisection could not resolve.
var ErrRough = errors.New("the quadrature did not converge")

var coarseRule, fineRule = Gauss(11), Gauss(16)

const (
	maxPanels = 4000
	// negligible is an absolute error that never calls for refinement.
	negligible = 1e-200
)

// Quadrature integrates several functions at once, bisecting the worst panel
// until two Gauss rules agree. The zero value is ready, and reuses its memory.
type Quadrature struct {
	panels []panel
	store  []float64 // for each panel, its integrals and then their errors
	values []float64
	size   []float64
}

type panel struct{ from, to float64 }

// Integrate sets dst to the integrals of f from the first break to the last,
// where f(x, out) sets one value for each. The breaks must increase, and should
// include every jump and narrow peak. Each estimated error is at most tol times
// the sum of that integral's absolute values over the panels.
func (q *Quadrature) Integrate(dst []float64, f func(x float64, out []float64), breaks []float64, tol float64) error {
	n := len(dst)
	q.panels, q.store = q.panels[:0], q.store[:0]
	q.values = slices.Grow(q.values[:0], n)[:n]
	q.size = slices.Grow(q.size[:0], n)[:n]
	for i := 1; i < len(breaks); i++ {
		q.add(f, panel{breaks[i-1], breaks[i]})
	}
	for {
		worst := q.sum(dst, tol)
		if worst < 0 {
			return nil
		}
		if len(q.panels) >= maxPanels {
			return ErrRough
		}
		p := q.panels[worst]
		middle := (p.from + p.to) / 2
		q.evaluate(f, worst, panel{p.from, middle})
		q.add(f, panel{middle, p.to})
	}
}

func (q *Quadrature) slot(i int) (integrals, errs []float64) {
	n := len(q.values)
	return q.store[2*i*n : (2*i+1)*n], q.store[(2*i+1)*n : (2*i+2)*n]
}

func (q *Quadrature) add(f func(float64, []float64), p panel) {
	q.panels = append(q.panels, p)
	q.store = append(q.store, make([]float64, 2*len(q.values))...)
	q.evaluate(f, len(q.panels)-1, p)
}

func (q *Quadrature) evaluate(f func(float64, []float64), i int, p panel) {
	q.panels[i] = p
	integrals, errs := q.slot(i)
	q.apply(fineRule, f, p, integrals)
	q.apply(coarseRule, f, p, errs)
	// The nodes of a sliver are themselves rounded by this share of it, which no bisection mends.
	rounding := 0x1p-49 * math.Abs(p.to) / (p.to - p.from)
	for k := range errs {
		errs[k] = max(math.Abs(errs[k]-integrals[k])-rounding*math.Abs(integrals[k]), 0)
	}
}

func (q *Quadrature) apply(r GaussRule, f func(float64, []float64), p panel, dst []float64) {
	clear(dst)
	width := p.to - p.from
	for j, node := range r.Nodes {
		f(p.from+width*node, q.values)
		weight := width * r.Weights[j]
		for k, v := range q.values {
			dst[k] += weight * v
		}
	}
}

// sum totals the panels, and returns the one to bisect next, or −1. A NaN asks
// for no refinement, and reaches the caller in dst.
func (q *Quadrature) sum(dst []float64, tol float64) (worst int) {
	clear(dst)
	clear(q.size)
	for i := range q.panels {
		integrals, _ := q.slot(i)
		for k, v := range integrals {
			dst[k] += v
			q.size[k] += math.Abs(v)
		}
	}
	for k := range dst {
		var total, largest float64
		for i := range q.panels {
			_, errs := q.slot(i)
			total += errs[k]
			if errs[k] > largest {
				largest, worst = errs[k], i
			}
		}
		if total > tol*q.size[k]+negligible {
			return worst
		}
	}
	return -1
}

// Integral is [Quadrature.Integrate] for a single function.
func Integral(f func(float64) float64, tol float64, breaks ...float64) (float64, error) {
	var q Quadrature
	var sum [1]float64
	err := q.Integrate(sum[:], func(x float64, out []float64) { out[0] = f(x) }, breaks, tol)
	return sum[0], err
}
