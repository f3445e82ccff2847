// Package teacher holds the ODE of a linear student that learns from a teacher, on isotropic
// inputs or a spectrum. It averages the formulas of package margin under any policy.
package teacher

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// Covered holds the features of a problem that a [System] implements.
const Covered = model.Flips | model.Probit | model.VaryingRate | model.Decaying | model.StatefulRule |
	model.Anisotropic | model.SlowMemory

// System has as coordinates the axes of package margin, then the shape of a spectrum,
// then the policy's variables, and last the regret.
type System struct {
	*margin.BandODE
	*margin.Averager
	size  int    // the number of coordinates before the regret
	bayes *bayes // nil unless the regret is wanted

	// The average in hand.
	student margin.Student
	breaks  []float64
	terms   integrand
	node    node

	sum          []float64 // the integrals of the last drift
	cancellation float64   // that of a spectrum, in the last drift
	// roundoff is the error that the rounding of the policy has lately been able to cause in a step.
	roundoff struct {
		student, queries, mistakes, regret float64
		variables                          model.Memory
	}
}

// New needs a valid problem.
func New(p model.Problem) *System {
	s := &System{BandODE: margin.NewBandODE(p)}
	s.Averager = margin.NewAverager(p, s.Spectrum.Size())
	s.size = s.Spectrum.Size() + s.Variables.Len
	s.sum = make([]float64, driftTerms+2*s.Variables.Len)
	return s
}

func (s *System) Start() []float64 {
	axes := margin.Start(s.Problem)
	y := s.Variables.AppendStart(s.Spectrum.AppendStart(axes[:]))
	if s.bayes != nil {
		y = append(y, 0)
	}
	return y
}

func (s *System) State(t float64, y []float64) model.State {
	state := margin.State(s.Problem, t, y)
	state.Memory = s.Variables.Memory(y)
	return state
}

func (s *System) Measure(t float64, y []float64) model.Point {
	return s.Problem.Measure(s.State(t, y), max(y[margin.Mistakes], 0))
}

func (s *System) Displace(y []float64, angle, norm, queries float64, variables model.Memory) {
	s.Variables.Displace(y, variables)
	floats.Add(y[:margin.Mistakes], []float64{margin.Angle: angle, margin.Norm: norm, margin.Queries: queries})
}

func (s *System) SetTolerances(dst, y []float64, tol, fewQueries, fewMistakes float64) {
	// The last factor keeps a solution that checks the finest one coarser than it.
	tol = max(tol, 0x1p-53*s.cancellation*min(tol/1e-12, 100))
	margin.SetTolerances(dst, y, tol, fewQueries, fewMistakes)
	dst[margin.Angle] += s.roundoff.student
	dst[margin.Norm] += s.roundoff.student
	dst[margin.Queries] += s.roundoff.queries
	dst[margin.Mistakes] += s.roundoff.mistakes
	s.Spectrum.SetTolerances(dst, y, tol+s.roundoff.student)
	s.Variables.SetTolerances(dst, y, tol, fewQueries)
	floats.Add(dst[s.Variables.First:s.size], s.roundoff.variables[:s.Variables.Len])
	if s.bayes != nil {
		dst[s.size] = tol*(math.Abs(y[s.size])+fewMistakes) + s.roundoff.regret
	}
}

// trackRoundoff takes in the rounding errors of the last drift. No step can be more accurate than
// its drift, and asking for that would shrink the steps without end.
func (s *System) trackRoundoff(t float64) {
	const fading = 0.8 // One estimate may be small by chance, so earlier ones count too.
	keep := func(level *float64, latest float64) {
		*level = max(fading**level, latest)
		if !(*level > 1e-100) {
			*level = 0
		}
	}
	noise := s.Quadrature.Noise
	m := momentsOf(noise)
	rate := s.student.Cosec*(m.Tangential+math.Abs(s.student.Cot)*m.Square/2) + 2*(m.Outward+m.Inward) + m.Square
	// A student that is drawn to a slow path errs by the relative error, however long the step.
	relative := floats.Sum(noise[:square+1]) / (floats.Norm(s.sum[:square+1], 1) + math.SmallestNonzeroFloat64)
	keep(&s.roundoff.student, min(t*rate, relative, 1e-4))
	keep(&s.roundoff.queries, t*noise[queried])
	keep(&s.roundoff.mistakes, t*noise[missed])
	for j := range s.Variables.Len {
		keep(&s.roundoff.variables[j], t*noise[driftTerms+j])
	}
	if s.bayes != nil {
		keep(&s.roundoff.regret, t*noise[excess])
	}
}
