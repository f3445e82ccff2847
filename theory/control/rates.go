package control

import (
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
)

// This file holds the drift of a band and its derivatives. It is a quick form of
// theory.Drift for searches; no reported value comes from it.

// The coordinates of a run. The drift depends on the first two alone.
const (
	angleAxis = iota // z = ln tan(θ/2)
	normAxis         // ln q
	queriesAxis
	mistakesAxis
	axes
)

type vector = [axes]float64

func startOf(p model.Problem) vector {
	s := p.Start()
	return vector{angleAxis: -math.Asinh(s.Overlap / s.Perp), normAxis: math.Log(p.Q0)}
}

func errorAt(z float64) float64 { return 2 * math.Atan(math.Exp(z)) / math.Pi }

// student is a learner at one state.
type student struct {
	rule                   model.Rule
	eta                    float64
	root, cot, cosec, miss float64 // √q, cot θ, 1/sin θ and θ/π
}

func studentAt(p *model.Problem, z, logNorm float64) (student, error) {
	root := math.Exp(logNorm / 2)
	if q := root * root; !(1/model.MaxNorm2 <= q && q <= model.MaxNorm2 && math.Abs(z) < 100) {
		return student{}, fmt.Errorf("%w: the student's norm or angle runs away; try a smaller η or horizon", model.ErrDiverged)
	}
	cot := -math.Sinh(z)
	return student{p.Rule, p.Eta, root, cot, math.Sqrt(1 + cot*cot), errorAt(z)}, nil
}

// sample describes the samples with one normalised margin u = |ω|/√q.
type sample struct {
	u, a, pdf    float64 // a = u cot θ, and φ(a)
	right, wrong float64 // Φ(a) and Φ(−a): the chances of each outcome
	keep, fix    float64 // G = η g(±√q u)/√q: the step after each outcome
}

func (s *student) sample(u float64) sample {
	m := sample{u: u, a: u * s.cot}
	m.pdf, m.wrong = numeric.NormalPDF(m.a), numeric.NormalCDF(-m.a)
	m.right = 1 - m.wrong
	m.keep, m.fix = s.eta/s.root*s.rule.Gain(s.root*u), s.eta/s.root*s.rule.Gain(-s.root*u)
	return m
}

func (m *sample) shake() float64 { return m.keep*m.keep*m.right + m.fix*m.fix*m.wrong }

// gain is d times the expected fall of θ from one query.
func (s *student) gain(m *sample) float64 { return (m.keep+m.fix)*m.pdf - s.cot*m.shake()/2 }

// effect is what one query adds to the rate along each axis.
func (s *student) effect(m *sample) vector {
	return vector{
		angleAxis:    -s.cosec * s.gain(m),
		normAxis:     2*m.u*(m.keep*m.right-m.fix*m.wrong) + m.shake(),
		queriesAxis:  1,
		mistakesAxis: -m.wrong,
	}
}

// edgeEffect is the derivative of the rates in the upper edge u of a band.
func (s *student) edgeEffect(u float64) (e vector) {
	if u > farthest {
		return e
	}
	m := s.sample(max(u, nearest))
	e = s.effect(&m)
	density := 2 * numeric.NormalPDF(u)
	for i := range e {
		e[i] *= density
	}
	return e
}

// rates holds what the queries add to the rate along each axis, and its
// derivatives along the first two at fixed raw margins.
type rates struct{ value, byAngle, byNorm vector }

const (
	// nearest stands for a margin just above 0, where a gain may jump.
	nearest = 1e-100
	// farthest is where margins end, in units of √q. The mass beyond is 4e-33.
	farthest = 12
	// An integral takes up to three panels of this width on each of its scales.
	panelWidth, panelsEnd = 2.4, 7.2
)

// Their relative errors on a panel are about 1e-9 and 1e-13.
var quickRule, fineRule = numeric.Gauss(8), numeric.Gauss(11)

// addBand adds the rates of the band lo < u < hi.
func (s *student) addBand(r *rates, lo, hi float64, rule *numeric.GaussRule) {
	if hi = min(hi, farthest); !(lo < hi) {
		return
	}
	r.value[queriesAxis] += math.Erfc(lo/math.Sqrt2) - math.Erfc(hi/math.Sqrt2)
	r.byNorm[queriesAxis] += lo*numeric.NormalPDF(lo) - hi*numeric.NormalPDF(hi)
	for hi = min(hi, s.lastEffect()); lo < hi; {
		next := min(s.panelEnd(lo), hi)
		for j, node := range rule.Nodes {
			s.addNode(r, lo+(next-lo)*node, (next-lo)*rule.Weights[j])
		}
		lo = next
	}
}

// lastEffect is the margin beyond which a query changes nothing but the count.
func (s *student) lastEffect() float64 {
	switch s.rule.(type) {
	case model.Adatron, model.Perceptron:
		if s.cot > 0 {
			return panelsEnd / s.cosec
		}
	}
	return panelsEnd
}

// panelEnd follows the scales of the integrand: sin θ, 1 and, unless the gain is a power, 1/√q.
func (s *student) panelEnd(u float64) float64 {
	width := panelWidth
	if u*s.cosec < 0.99*panelsEnd {
		width /= s.cosec
	}
	switch s.rule.(type) {
	case model.Adatron, model.Perceptron, model.Hebb:
	default:
		width = min(width, max(panelWidth/s.root, u))
	}
	return u + width
}

func (s *student) addNode(r *rates, u, weight float64) {
	weight *= 2 * numeric.NormalPDF(u)
	m := s.sample(u)
	e := s.effect(&m)
	pull, shake := (m.keep+m.fix)*m.pdf, m.shake()
	skew := (m.keep*m.keep - m.fix*m.fix) * m.pdf // ∂shake/∂a
	swell := 2*u*pull + skew                      // ∂e[normAxis]/∂a
	spread := (u*u - 1) / 2                       // ∂ ln(density of ω)/∂ ln q

	gainByCot := -m.a*u*pull - shake/2 - m.a*skew/2
	gainByNorm := (m.a*m.a-1)*pull/2 + s.cot*(shake/2+m.a*skew/4)
	// Along z, cot θ changes by −cosec θ and cosec θ by −cot θ.
	r.byAngle[angleAxis] += weight * (s.cosec*s.cosec*gainByCot + s.cot*s.gain(&m))
	r.byAngle[normAxis] -= weight * s.cosec * u * swell
	r.byAngle[mistakesAxis] -= weight * s.cosec * u * m.pdf
	r.byNorm[angleAxis] += weight * (spread*e[angleAxis] - s.cosec*gainByNorm)
	r.byNorm[normAxis] += weight * ((spread-1)*e[normAxis] - m.a*swell/2)
	r.byNorm[mistakesAxis] += weight * (spread*e[mistakesAxis] - m.a*m.pdf/2)
	r.value[angleAxis] += weight * e[angleAxis]
	r.value[normAxis] += weight * e[normAxis]
	r.value[mistakesAxis] += weight * e[mistakesAxis]
}

// addIdle adds the mistakes that the student would make without queries.
func (s *student) addIdle(r *rates) {
	r.value[mistakesAxis] += s.miss
	r.byAngle[mistakesAxis] += 1 / (math.Pi * s.cosec)
}

// setTolerances is relative for every quantity, since the first two axes are logarithms.
func setTolerances(tol float64, y, dst []float64) {
	dst[angleAxis], dst[normAxis] = tol, tol
	dst[queriesAxis] = tol * (math.Abs(y[queriesAxis]) + 0.01)
	dst[mistakesAxis] = tol * (math.Abs(y[mistakesAxis]) + 0.1)
}
