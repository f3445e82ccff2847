package theory

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// covered holds the features of a problem that a flow implements.
const covered = model.Flips | model.Probit | model.VaryingRate | model.Decaying | model.StatefulRule | model.Anisotropic

// smallCount is the Q, M or regret below which their tolerance is absolute.
const smallCount = 1e-3

// maxCancellation is the [margin.Spectrum.Cancellation] past which too few digits are left.
const maxCancellation = 2e8

// flow is the [equations] of a problem with a teacher. Its coordinates are the axes of package margin, and
// then the shape of a spectrum. The regret or the covariance may follow them.
type flow struct {
	*averager
	spectrum *margin.Spectrum // nil for isotropic inputs
	size     int              // the number of coordinates
	// switches appends those of the policy and the rule. It is nil if there are none.
	switches func(dst []float64, t float64, y []float64) []float64

	sum [driftTerms]float64 // the integrals of the last drift
	// cancellation is that of a spectrum, in the last drift.
	cancellation float64
	// noise is the error that the rounding of the policy has lately been able to cause in a step.
	noise struct{ student, queries, mistakes, regret float64 }
}

func newFlow(p model.Problem) (*flow, error) {
	if err := validate(p, "the ODE", covered); err != nil {
		return nil, err
	}
	f := &flow{averager: newAverager(p), size: margin.Axes}
	f.switches = switchesAlong(p, f.stateAt)
	if p.Spectrum != nil {
		f.spectrum = margin.NewSpectrum(*p.Spectrum)
		f.size = f.spectrum.Size()
	}
	return f, nil
}

func (f *flow) stateAt(t float64, y []float64) model.State { return margin.State(f.Problem, t, y) }
func (f *flow) spent() int64                               { return f.work }

func (f *flow) measure(t float64, y []float64) (model.Point, float64) {
	point := f.Problem.Measure(f.stateAt(t, y), max(y[margin.Mistakes], 0))
	if f.bayes == nil {
		return point, point.Cost
	}
	return point, max(y[f.size], 0)
}

func (f *flow) displace(y []float64, angle, norm, queries float64) {
	floats.Add(y[:margin.Mistakes], []float64{margin.Angle: angle, margin.Norm: norm, margin.Queries: queries})
}

// start returns the coordinates at t = 0, and the regret if it is wanted.
func (f *flow) start() []float64 {
	axes := margin.Start(f.Problem)
	y := axes[:]
	if f.spectrum != nil {
		y = f.spectrum.AppendStart(y)
	}
	if f.bayes != nil {
		y = append(y, 0)
	}
	return y
}

func (f *flow) system(tol float64) ode.System {
	system := ode.System{F: f.drift, Tolerance: func(y, dst []float64) { f.setTolerances(dst, y, tol) }, Switches: f.switches}
	if f.spectrum != nil {
		system.Jacobian = func(t float64, y []float64, dst *ode.Jacobian) error {
			_, err := f.linearise(dst, t, y, make([]float64, len(y)))
			return err
		}
	}
	return system
}

func (f *flow) setTolerances(dst, y []float64, tol float64) {
	// A solution that checks another must stay coarser than it.
	tol = max(tol, 0x1p-53*f.cancellation*min(tol/fineTolerance, 100))
	margin.SetTolerances(dst, y, tol, smallCount, smallCount)
	dst[margin.Angle] += f.noise.student
	dst[margin.Norm] += f.noise.student
	dst[margin.Queries] += f.noise.queries
	dst[margin.Mistakes] += f.noise.mistakes
	if f.spectrum != nil {
		f.spectrum.SetTolerances(dst, y, tol+f.noise.student)
	}
	if f.bayes != nil {
		dst[f.size] = tol*(math.Abs(y[f.size])+smallCount) + f.noise.regret
	}
}

// noteNoise takes in the noise of the last drift. No step can be more accurate than
// its drift, and asking for that would shrink the steps without end.
func (f *flow) noteNoise() {
	const memory = 0.8 // One estimate may be small by chance.
	noise, t := f.quadrature.Noise, f.state.T
	keep := func(level *float64, latest float64) {
		if *level = max(memory**level, latest); !(*level > 1e-100) {
			*level = 0
		}
	}
	// A student that is drawn to a slow path errs by the relative noise, however long the step.
	m, size := momentsOf(noise), math.Abs(f.sum[tangential])+math.Abs(f.sum[outward])+math.Abs(f.sum[inward])+f.sum[square]
	rate := f.student.Cosec*(m.Tangential+math.Abs(f.student.Cot)*m.Square/2) + 2*(m.Outward+m.Inward) + m.Square
	keep(&f.noise.student, min(t*rate, floats.Sum(noise[:square+1])/(size+math.SmallestNonzeroFloat64), 1e-4))
	keep(&f.noise.queries, t*noise[queried])
	keep(&f.noise.mistakes, t*noise[missed])
	if f.bayes != nil {
		keep(&f.noise.regret, t*noise[excess])
	}
}

// linearise sets the rates and their Jacobian. Along the axes it takes finite differences, so
// it includes the policy's own dependence on the state. No policy reads M, so that column is 0.
// It reports whether the last queries end here, where the true Jacobian is unbounded.
func (f *flow) linearise(dst *ode.Jacobian, t float64, y, rates []float64) (closes bool, _ error) {
	const shift = 1e-4
	if f.spectrum == nil {
		dst.Reset(len(y), margin.Axes, 0)
	} else {
		dst.Reset(len(y), margin.Axes, len(margin.Sums{}))
	}
	moved := make([]float64, len(y))
	for k, h := range [...]float64{margin.Angle: shift, margin.Norm: shift, margin.Queries: shift * y[margin.Queries]} {
		if h < 1e-100 {
			continue
		}
		stencil, h := f.stencil(t, y, k, h)
		least, most := 1.0, 0.0 // of the query rate
		for _, term := range stencil {
			copy(moved, y)
			moved[k] += term.offset * h
			if err := f.drift(t, moved, rates); err != nil {
				return false, err
			}
			floats.AddScaled(dst.Columns[k], term.weight/h, rates)
			least, most = min(least, rates[margin.Queries]), max(most, rates[margin.Queries])
		}
		closes = closes || least == 0 && most > 1e-12 // Less may be a tail that leaves the range of the integrals.
	}
	if err := f.drift(t, y, rates); err != nil {
		return false, err
	}
	if f.spectrum != nil {
		f.spectrum.Linearise(dst, &f.student, momentsOf(f.sum[:]), y)
	}
	return closes, nil
}
