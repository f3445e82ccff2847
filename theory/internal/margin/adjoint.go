package margin

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
)

// BandODE is the ODE of a student with a teacher, under one band of margins, with its adjoint.
// Its coordinates are the axes, and then the shape of any spectrum. It serves one goroutine.
type BandODE struct {
	*Learner
	Spectrum *Spectrum

	rates    []float64
	jacobian ode.Jacobian
	points   []*bandPoint // Those from index used on are free.
	used     int
}

// NewBandODE needs a valid problem, and ignores its policy.
func NewBandODE(p model.Problem) *BandODE {
	e := &BandODE{Learner: NewLearner(p), Spectrum: new(Spectrum)}
	if p.Spectrum != nil {
		e.Spectrum = NewSpectrum(*p.Spectrum)
	}
	return e
}

// Summary returns the axes.
func (*BandODE) Summary(y []float64) Vector { return Vector(y) }

// PullSummary adds to dst the gradient in y of weight·Summary.
func (*BandODE) PullSummary(_ []float64, weight Vector, dst []float64) {
	floats.Add(dst[:Axes], weight[:])
}

// StudentAt returns the student at y, unless it has run away. Within |z| < 100, sin θ is above 1e-43.
func (l *Learner) StudentAt(t float64, y []float64) (Student, error) {
	if !(math.Abs(y[Angle]) < 100) {
		return Student{}, fmt.Errorf("%w: the student's angle runs away; try a smaller η or horizon", model.ErrDiverged)
	}
	s := State(l.Problem, t, y)
	return l.At(s), l.Check(s)
}

var quickRule = numeric.Gauss(8)

// bandPoint is one evaluation of the drift, with what its pullback needs.
type bandPoint struct {
	*BandODE
	student      Student
	band         band
	t, lo, hi, p float64 // The edges are in units of √q.
	y            []float64
	sums         Sums
}

// Reset lets later calls reuse the memory of the pullbacks so far, which must not be called again.
func (e *BandODE) Reset() { e.used = 0 }

// BandDrift sets dy under a band. The parameters of its pullback are the band's Lo, Hi and P.
func (e *BandODE) BandDrift(b model.Block, t float64, y, dy []float64) (ode.Pullback, error) {
	student, err := e.StudentAt(t, y)
	if err != nil {
		return nil, err
	}
	if e.used == len(e.points) {
		e.points = append(e.points, new(bandPoint))
	}
	at := e.points[e.used]
	e.used++
	*at = bandPoint{
		BandODE: e, student: student, band: band{tabulated: true}, y: append(at.y[:0], y...),
		t: t, lo: b.Lo / student.Root, hi: b.Hi / student.Root, p: b.P, sums: e.Spectrum.Sums(y),
	}
	at.student.integrate(&at.band, at.lo, at.hi, &quickRule)
	e.Spectrum.Drift(dy, &at.student, at.band.value.moments(), y, at.sums)
	dy[Queries], dy[Mistakes] = at.band.value[queryTerm], -at.band.value[avoidedTerm]
	floats.Scale(b.P, dy)
	idle := at.student.Unqueried()
	floats.Add(dy[:Axes], idle.Value[:])
	return at.pull, nil
}

// pull is the [ode.Pullback]. The drift depends on y through the integrals, through θ itself, and through the shape.
func (at *bandPoint) pull(weight, dst []float64) {
	n, s := len(at.y), &at.student
	if len(at.rates) != n {
		at.rates = make([]float64, n)
	}
	weight = weight[:n]
	weigh := func(s *Student, m Moments) float64 {
		at.Spectrum.Drift(at.rates, s, m, at.y, at.sums)
		return floats.Dot(weight, at.rates)
	}
	byIntegral := integrals{
		turnTerm: weigh(s, Moments{Tangential: 1}), radialTerm: weigh(s, Moments{Outward: 1}),
		squareTerm: weigh(s, Moments{Square: 1}), queryTerm: weight[Queries], avoidedTerm: -weight[Mistakes],
	}
	clear(dst)
	dst[Angle], dst[Norm] = byIntegral.dot(&at.band.byAngle), byIntegral.dot(&at.band.byNorm)
	lower, upper := s.byEdge(at.lo), s.byEdge(at.hi)
	dst[n], dst[n+1] = -byIntegral.dot(&lower)/s.Root, byIntegral.dot(&upper)/s.Root
	if at.lo < at.hi {
		const shift = 1e-5 // of z, for a central difference
		m, turned := at.band.value.moments(), *s
		for _, h := range [...]float64{-shift, shift} {
			turned.Cot, turned.Cosec = s.Cot-h*s.Cosec, s.Cosec-h*s.Cot
			dst[Angle] += weigh(&turned, m) / (2 * h)
		}
		if n > Axes {
			at.pullShape(m, weight, dst[:n])
		}
		if s.stateful != nil {
			at.pullRule(&byIntegral, dst)
		}
	}
	floats.Scale(at.p, dst)
	dst[n+2] = byIntegral.dot(&at.band.value)
	dst[Angle] += weight[Mistakes] * s.Unqueried().ByAngle[Mistakes]
}

// pullShape adds the gradient in the shape of a spectrum, from its Jacobian.
func (at *bandPoint) pullShape(m Moments, weight, dst []float64) {
	j := &at.jacobian
	j.Reset(len(dst), Axes, len(at.sums))
	at.Spectrum.Linearise(j, &at.student, m, at.y)
	for i, slope := range j.Diagonal {
		dst[i] += slope * weight[i]
	}
	for k, row := range j.Rows {
		floats.AddScaled(dst, floats.Dot(j.Columns[Axes+k], weight), row)
	}
}

// pullRule adds the gradient through a rule that reads the state, by differences in which only the rule moves.
func (at *bandPoint) pullRule(byIntegral *integrals, dst []float64) {
	const shift = 1e-7
	for _, axis := range [...]int{Angle, Norm, Queries} {
		moved, y := at.student, Vector(at.y)
		y[axis] += shift
		moved.Rule, moved.kinks = moved.stateful.At(State(moved.Problem, at.t, y[:])), nil
		there := band{tabulated: true}
		moved.integrate(&there, at.lo, at.hi, &quickRule)
		dst[axis] += (byIntegral.dot(&there.value) - byIntegral.dot(&at.band.value)) / shift
	}
}
