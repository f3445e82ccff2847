package mixture

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// This file serves the search for a schedule: the drift under one band, and its
// derivatives. These move the density of h, so they need no derivative of the gain.

var quickRule = numeric.Gauss(8)

// moments are the integrals of c xʲ φ(x) and c² xʲ φ(x) over a band, for one component, where x = (h − a)/s.
type moments struct {
	step   [4]float64
	square [3]float64
}

// integrate sets the moments of each component at a state.
// It takes one Gauss rule on each panel, with no estimate of the error.
func (e *Equations) integrate(b model.Block, s model.State) {
	clear(e.moments)
	e.setRule(s)
	if !(b.Lo < b.Hi) {
		return
	}
	e.breaks = e.panels(append(e.breaks[:0], b.Lo, b.Hi))
	for i, to := range e.breaks[1:] {
		from := e.breaks[i]
		if middle := math.Abs(from+to) / 2 * e.width; middle < b.Lo || middle > b.Hi {
			continue
		}
		for j, node := range quickRule.Nodes {
			u := from + (to-from)*node
			c := e.step(e.width * u)
			for k := 0; k < len(e.centres) && c != 0; k++ {
				m, x := &e.moments[k], u-e.centres[k]/e.width
				term := (to - from) * quickRule.Weights[j] * c * numeric.NormalPDF(x)
				for power := range m.square {
					m.step[power] += term
					m.square[power] += term * c
					term *= x
				}
				m.step[3] += term
			}
		}
	}
}

// bandForces returns those of the integrated band, queried with the chance p.
func (e *Equations) bandForces(b model.Block, p float64) forces {
	f := forces{Pull: e.pull}
	for k, m := range e.moments {
		below := func(h float64) float64 { return numeric.NormalCDF((h - e.centres[k]) / e.width) }
		weight, wrong, right := e.weights[k]*p, below(-b.Lo)-below(-b.Hi), below(b.Hi)-below(b.Lo)
		f.Pull[k] = weight * m.step[0]
		f.Damping += weight * m.step[1] / e.width
		f.Diffusion += weight * m.square[0]
		f.Queries += weight * (wrong + right)
		f.Mistakes += e.weights[k]*below(0) - weight*wrong
	}
	return f
}

// BandDrift sets dy under a band. The parameters of its pullback are the band's Lo, Hi and P.
func (e *Equations) BandDrift(b model.Block, t float64, y, dy []float64) (ode.Pullback, error) {
	s := e.State(t, y)
	if err := e.check(s); err != nil {
		return nil, err
	}
	e.integrate(b, s)
	e.field(e.bandForces(b, b.P), e.problem.Decay, y, dy)
	y = slices.Clone(y)
	return func(weight, dst []float64) { e.pullBand(b, t, y, weight, dst) }, e.badGain
}

// Reset has no memory to reuse.
func (*Equations) Reset() {}

func (f forces) dot(g forces) float64 {
	return floats.Dot(f.Pull, g.Pull) + f.Damping*g.Damping + f.Diffusion*g.Diffusion +
		f.Queries*g.Queries + f.Mistakes*g.Mistakes
}

// pullBand sets dst to the gradient of weight·(the drift under a band), in y and then in the band's Lo, Hi and P.
//
// The drift is linear in the forces f, so that function is w·f plus the terms in which y appears itself, with
// w from [Equations.weighForces]. The forces depend on y only through aₖ and s, and so through the density
// φ(x)/s of h, where x = (h − aₖ)/s. With the Hermite polynomials He₁ = x, He₂ = x² − 1 and He₃ = x³ − 3x,
//
//	∂/∂aₖ of Heⱼ φ(x)/sʲ⁺¹ is Heⱼ₊₁ φ(x)/sʲ⁺²,   and ∂/∂s is Heⱼ₊₂ φ(x)/sʲ⁺².
//
// U and D have j = 0, and A has j = 1, so their derivatives are higher [moments] of the same band. The counts
// are integrals of the density alone, so theirs are its values at h = 0 and at the band's edges.
func (e *Equations) pullBand(b model.Block, t float64, y, weight, dst []float64) {
	s := e.State(t, y)
	e.integrate(b, s)
	w, f := e.weighForces(y, weight), e.bandForces(b, 1)
	whole := w.dot(f)
	for i, v := range e.variances {
		rate := b.P*f.Damping*v - e.problem.Decay
		dst[i], dst[e.n+i] = rate*weight[i], 2*rate*weight[e.n+i]
	}
	clear(dst[2*e.n:])
	byBand := dst[len(y):]
	byBand[2] = whole - w.Mistakes*e.errorRate()

	var byWidth float64
	for k, m := range e.moments {
		first, second, third := m.step[1], m.step[2]-m.step[0], m.step[3]-3*m.step[1]
		scale, x := e.weights[k]/e.width, -e.centres[k]/e.width
		flux := w.Mistakes * numeric.NormalPDF(x)
		e.byCentre[k] = scale * (b.P*(w.Pull[k]*first+w.Damping*second/e.width+w.Diffusion*m.square[1]) - flux)
		widening := w.Pull[k]*second + w.Damping*third/e.width + w.Diffusion*(m.square[2]-m.square[0])
		byWidth += scale * (b.P*widening - flux*x)
	}
	for i, edge := range [...]struct{ size, sign float64 }{{b.Lo, -1}, {b.Hi, 1}} {
		if math.IsInf(edge.size, 1) {
			continue
		}
		for _, side := range [...]float64{-1, 1} {
			h := side * max(edge.size, margin.Nearest)
			c := e.step(h)
			count := w.Queries - w.Mistakes*numeric.Indicator(side < 0)
			for k, a := range e.centres {
				x := (h - a) / e.width
				density := edge.sign * b.P * e.weights[k] * numeric.NormalPDF(x) / e.width
				byBand[i] += density * (count + c*(w.Pull[k]+w.Damping*x/e.width+w.Diffusion*c))
				e.byCentre[k] -= side * density * count
				byWidth -= side * density * count * x
			}
		}
	}

	byNorm, byQueries := e.pullRule(b, s, w, whole)
	e.pullMargin(y, byWidth, byNorm, dst)
	dst[2*e.n] = byQueries
}

// pullRule returns the derivatives of w·(the forces of a band) in q and Q, through a rule that reads
// them. It takes differences in which only the rule moves, from the value whole at the state s and P = 1.
func (e *Equations) pullRule(b model.Block, s model.State, w forces, whole float64) (byNorm, byQueries float64) {
	const shift = 1e-7
	if _, stateful := e.problem.Rule.(model.Stateful); !stateful {
		return 0, 0
	}
	change := func(moved model.State) float64 {
		e.integrate(b, moved)
		return b.P * (w.dot(e.bandForces(b, 1)) - whole)
	}
	longer, later := s, s
	longer.Norm2 += shift * s.Norm2
	later.Queries += shift
	return change(longer) / (shift * s.Norm2), change(later) / shift
}

// weighForces returns the gradient of weight·(the drift) in the forces.
func (e *Equations) weighForces(y, weight []float64) forces {
	mean, variance, _ := e.split(y)
	byMean, byVariance, counts := e.split(weight)
	w := forces{Pull: e.byPull, Queries: counts[0], Mistakes: counts[1]}
	for k, row := range e.means {
		w.Pull[k] = math.Sqrt(float64(e.n)) * floats.Dot(byMean, row)
	}
	for i, v := range e.variances {
		w.Damping += v * (byMean[i]*mean[i] + 2*byVariance[i]*variance[i])
		w.Diffusion += v * byVariance[i]
	}
	return w
}

// pullError adds weight times the derivatives of the error in aₖ to e.byCentre, and returns that in s.
func (e *Equations) pullError(weight float64) (byWidth float64) {
	for k, a := range e.centres {
		density := weight * e.weights[k] * numeric.NormalPDF(a/e.width) / e.width
		e.byCentre[k] -= density
		byWidth += density * a / e.width
	}
	return byWidth
}

// pullMargin adds to dst the gradient in y of a function, given its derivatives in s, in q and (e.byCentre) in aₖ.
func (e *Equations) pullMargin(y []float64, byWidth, byNorm float64, dst []float64) {
	n := float64(e.n)
	for k, row := range e.means {
		floats.AddScaled(dst[:e.n], e.byCentre[k]/math.Sqrt(n), row)
	}
	perVariance, plain := byWidth/(2*e.width*n), byNorm/n
	for i, v := range e.variances {
		bySquare := perVariance*v + plain
		dst[i] += 2 * bySquare * y[i]
		dst[e.n+i] += bySquare
	}
}

// leastError keeps the angle of [Equations.Summary] finite.
const leastError = 1e-40

// Summary describes y along the axes of the isotropic student that has the same
// error and the same mean square of the margin.
func (e *Equations) Summary(y []float64) margin.Vector {
	e.State(0, y)
	return margin.Vector{
		margin.Angle:   math.Log(math.Tan(math.Pi / 2 * max(e.errorRate(), leastError))),
		margin.Norm:    math.Log(e.spread() * e.spread() / e.problem.Q0),
		margin.Queries: y[2*e.n], margin.Mistakes: y[2*e.n+1],
	}
}

// PullSummary adds to dst the gradient in y of weight·[Equations.Summary].
func (e *Equations) PullSummary(y []float64, weight margin.Vector, dst []float64) {
	e.State(0, y)
	var byError float64
	if rate := e.errorRate(); rate > leastError {
		byError = weight[margin.Angle] * math.Pi / math.Sin(math.Pi*rate)
	}
	bySquare := weight[margin.Norm] / (e.spread() * e.spread())
	for k, a := range e.centres {
		e.byCentre[k] = 2 * bySquare * e.weights[k] * a
	}
	e.pullMargin(y, 2*bySquare*e.width+e.pullError(byError), 0, dst)
	dst[2*e.n] += weight[margin.Queries]
	dst[2*e.n+1] += weight[margin.Mistakes]
}
