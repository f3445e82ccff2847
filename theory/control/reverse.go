package control

import (
	"context"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
	"github.com/margincheck/margincheck/theory/internal/mixture"
)

// structured holds the features under which the state has many numbers.
const structured = model.Anisotropic | model.Mixed

// dynamics is an ODE of many coordinates under a band. The search sees them only
// through their summary, along the axes of an isotropic student.
type dynamics interface {
	Start() []float64
	SetTolerances(dst, y []float64, tol, fewQueries, fewMistakes float64)
	BandDrift(b model.Block, t float64, y, dy []float64) error
	Summary(y []float64) margin.Vector
	// PullBand sets dst to the gradient in y of weight·BandDrift, and returns its derivatives in the band's Lo, Hi and P.
	PullBand(b model.Block, t float64, y, weight, dst []float64) (model.Block, error)
	// PullSummary adds to dst the gradient in y of weight·Summary.
	PullSummary(y []float64, weight margin.Vector, dst []float64)
}

// recorder holds the last run of such dynamics. Variational equations would cost as
// many runs as there are coordinates, so the gradient is taken back through its steps.
type recorder struct {
	dynamics
	tape  ode.Tape
	ends  [][]float64 // the coordinates after each block
	steps []int       // the length of the tape before each block, and at the end
}

func newRecorder(p model.Problem) *recorder {
	if p.Mixture != nil {
		return &recorder{dynamics: mixture.New(p)}
	}
	return &recorder{dynamics: newGroups(p)}
}

// record is [shooter.shoot] for structured inputs. The gradient of its result lasts until the next run.
func (s *shooter) record(ctx context.Context, blocks int, law controlLaw) (trajectory, error) {
	if s.recorder == nil {
		s.recorder = newRecorder(s.task.Problem)
	}
	r := s.recorder
	r.tape.Reset()
	r.ends, r.steps = r.ends[:0], append(r.steps[:0], 0)
	solver := ode.NewSolver(ode.System{
		F: s.recordedDrift, Explicit: true, Tape: &r.tape,
		Tolerance: func(y, dst []float64) { r.SetTolerances(dst, y, s.tolerance, fewQueries, fewMistakes) },
	}, 0, r.Start())
	result := trajectory{arcs: make([]arc, blocks), end: r.Summary(solver.Y)}
	for k := range result.arcs {
		a := s.open(&result, k, solver.T, law)
		if err := margin.Advance(ctx, solver, s.task.Problem, a.End); err != nil {
			return trajectory{}, err
		}
		result.end = r.Summary(solver.Y)
		r.ends, r.steps = append(r.ends, slices.Clone(solver.Y)), append(r.steps, r.tape.Len())
	}
	result.rewind = func() pullback { return s.rewind(result.arcs) }
	return result, nil
}

func (s *shooter) recordedDrift(t float64, y, dy []float64) error {
	if s.evaluationsLeft--; s.evaluationsLeft < 0 {
		return errWorkLimit
	}
	return s.recorder.BandDrift(s.current.Block, t, y, dy)
}

// rewind returns the pullback of the last recorded run. It keeps the whole costate, and
// takes that of the summary as something to add.
func (s *shooter) rewind(arcs []arc) pullback {
	r := s.recorder
	costate := make([]float64, len(r.ends[0]))
	return func(k int, summary *margin.Vector) (by [inputs]float64) {
		a := &arcs[k]
		r.PullSummary(r.ends[k], *summary, costate)
		*summary = margin.Vector{}
		drift := func(t float64, y, dy []float64) error { return r.BandDrift(a.Block, t, y, dy) }
		pull := func(t float64, y, weight, dst []float64) error {
			s.evaluationsLeft -= 2
			band, err := r.PullBand(a.Block, t, y, weight, dst)
			by[byLo], by[byHi], by[byP] = by[byLo]+a.root*band.Lo, by[byHi]+a.root*band.Hi, by[byP]+band.P
			return err
		}
		for i := r.steps[k+1] - 1; i >= r.steps[k]; i-- {
			if r.tape.Back(i, costate, drift, pull) != nil { // The run passed these points, so only rounding can fail them.
				return [inputs]float64{byLo: math.NaN(), byHi: math.NaN(), byP: math.NaN()}
			}
		}
		return by
	}
}
