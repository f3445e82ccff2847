package numeric

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/integrate/quad"
)

// GaussRule is a Gauss–Legendre rule on [0, 1], with nodes in increasing order.
type GaussRule struct{ Nodes, Weights []float64 }

// Gauss returns the rule with n nodes, exact for degrees below 2n. It needs 1 ≤ n ≤ 25,
// since gonum v0.17.0 drops two weights of the next rule.
func Gauss(n int) GaussRule {
	r := GaussRule{make([]float64, n), make([]float64, n)}
	quad.Legendre{}.FixedLocations(r.Nodes, r.Weights, 0, 1)
	slices.Sort(r.Nodes) // The weights are symmetric.
	return r
}

// ErrRough is the error of an integrand that bisection could not resolve.
var ErrRough = errors.New("the quadrature did not converge")

// kronrod holds the nodes x ≥ 0 of the 21-point Gauss–Kronrod rule on [−1, 1], with their
// weights in it and in the 10-point Gauss rule that it extends (Piessens et al., QUADPACK, 1983).
var kronrod = [...]struct{ x, fine, coarse float64 }{
	{0, 0.149445554002916905665, 0},
	{0.148874338981631210885, 0.147739104901338491375, 0.295524224714752870174},
	{0.294392862701460198131, 0.142775938577060080797, 0},
	{0.433395394129247190799, 0.134709217311473325928, 0.269266719309996355091},
	{0.562757134668604683339, 0.123491976262065851078, 0},
	{0.679409568299024406234, 0.109387158802297641899, 0.219086362515982043996},
	{0.780817726586416897064, 0.093125454583697605535, 0},
	{0.865063366688984510732, 0.075039674810919952767, 0.149451349150580593146},
	{0.930157491355708226001, 0.054755896574351996031, 0},
	{0.973906528517171720078, 0.032558162307964727479, 0.066671344308688137594},
	{0.995657163025808080736, 0.011694638867371874278, 0},
}

const (
	maxBisections = 4000
	// negligible is an absolute error that never calls for refinement.
	negligible = 1e-200
	// sizeTolerance is just too small for the integral of 1/x from 0 to meet.
	sizeTolerance = 2e-3
)

// Quadrature integrates several functions at once, bisecting the worst panel until
// a Gauss rule and its Kronrod extension agree. The zero value is ready, and reuses its memory.
type Quadrature struct {
	// Rounding, if set, follows a call of the integrand. It sets out to bounds on the rounding
	// errors of those values, or reports that they have none to speak of. An error
	// within such a bound is accepted once a bisection has failed to reduce it.
	Rounding func(out []float64) bool
	// Sizes is the number of functions, at the end, that only give the size of as many before them, whose own
	// terms may cancel. The tolerance of those is relative to that size. A size itself need only be seen to be finite.
	Sizes int
	// Noise holds, for each of the last integrals, the estimated error that rounding can explain.
	Noise []float64

	panels []panel
	store  []estimate // for each panel, one for each function
	values []float64
}

type panel struct{ from, to float64 }

type estimate struct {
	integral, err float64
	noise         float64 // the part of the error that rounding can explain
}

// Integrate sets dst to the integrals of f from the first break to the last,
// where f(x, out) sets one value for each. The breaks must increase, and should
// include every jump and narrow peak. Each estimated error is at most tol times
// the sum of that integral's absolute values over the panels, or else is noise.
func (q *Quadrature) Integrate(dst []float64, f func(x float64, out []float64), breaks []float64, tol float64) error {
	n := len(dst)
	q.panels, q.store = q.panels[:0], q.store[:0]
	q.values, q.Noise = slices.Grow(q.values[:0], n)[:n], slices.Grow(q.Noise[:0], n)[:n]
	for i := 1; i < len(breaks); i++ {
		q.add(f, panel{breaks[i-1], breaks[i]})
	}
	for range maxBisections {
		worst, k := q.sum(dst, tol)
		if worst < 0 {
			return nil
		}
		p, before := q.panels[worst], q.slot(worst)[k].err
		middle := (p.from + p.to) / 2
		q.evaluate(f, worst, panel{p.from, middle})
		q.add(f, panel{middle, p.to})
		// Halving cuts the error of a smooth function a thousandfold, and leaves that of noise.
		if left, right := q.slot(worst), q.slot(len(q.panels)-1); left[k].err+right[k].err > before/8 {
			for j := range n {
				left[j].err -= left[j].noise
				right[j].err -= right[j].noise
			}
		}
	}
	return ErrRough
}

func (q *Quadrature) slot(i int) []estimate {
	n := len(q.values)
	return q.store[i*n : (i+1)*n]
}

func (q *Quadrature) add(f func(float64, []float64), p panel) {
	q.panels = append(q.panels, p)
	q.store = append(q.store, make([]estimate, len(q.values))...)
	q.evaluate(f, len(q.panels)-1, p)
}

func (q *Quadrature) evaluate(f func(float64, []float64), i int, p panel) {
	q.panels[i] = p
	sums, values, half := q.slot(i), q.values, (p.to-p.from)/2
	clear(sums)
	for j := 1 - len(kronrod); j < len(kronrod); j++ {
		node := &kronrod[max(j, -j)]
		f(p.from+half*(1+math.Copysign(node.x, float64(j))), values)
		fine, gap := half*node.fine, half*(node.fine-node.coarse)
		for k, v := range values {
			sums[k].integral += fine * v
			sums[k].err += gap * v
		}
		if node.coarse != 0 && q.Rounding != nil && q.Rounding(values) {
			for k, v := range values {
				sums[k].noise += half * node.coarse * math.Abs(v)
			}
		}
	}
	// The nodes of a sliver are themselves rounded by this share of it, which no bisection mends.
	rounding := 0x1p-50 * math.Abs(p.to) / half
	for k := range sums {
		s := &sums[k]
		s.err = max(math.Abs(s.err)-rounding*math.Abs(s.integral), 0)
		s.noise = min(s.noise, s.err)
	}
}

// sum totals the panels. It returns the one to bisect next, or −1, and the function
// that asks for it. A NaN asks for no refinement, and reaches the caller in dst.
func (q *Quadrature) sum(dst []float64, tol float64) (worst, function int) {
	worst = -1
	for k := range slices.Backward(dst) {
		var total estimate
		var size, largest float64
		at := 0
		for i := range q.panels {
			e := &q.store[i*len(dst)+k]
			total = estimate{total.integral + e.integral, total.err + e.err, total.noise + e.noise}
			size += math.Abs(e.integral)
			if e.err > largest {
				largest, at = e.err, i
			}
		}
		dst[k], q.Noise[k] = total.integral, total.noise
		allowed := tol * size
		if k >= len(dst)-q.Sizes {
			allowed = sizeTolerance * size
		} else if k >= len(dst)-2*q.Sizes {
			allowed = tol * dst[k+q.Sizes]
		}
		if total.err > allowed+negligible {
			worst, function = at, k
		}
	}
	return worst, function
}

// Integral is [Quadrature.Integrate] for a single function.
func Integral(f func(float64) float64, tol float64, breaks ...float64) (float64, error) {
	var q Quadrature
	var sum [1]float64
	err := q.Integrate(sum[:], func(x float64, out []float64) { out[0] = f(x) }, breaks, tol)
	return sum[0], err
}
