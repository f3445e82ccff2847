package control

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
	"github.com/margincheck/margincheck/theory/internal/system"
)

// Below these counts the tolerance of a search is absolute. They are loose, since its result is replayed.
const fewQueries, fewMistakes = 0.01, 0.1

var errWorkLimit = errors.New("the search reached its limit on work")

// arc is one block of a trajectory.
type arc struct {
	model.Block
	from      float64       // the time at its start
	start     margin.Vector // the summary of the state there
	root      float64       // √q there
	firstStep int           // on the tape
}

// trajectory is a run of a schedule.
type trajectory struct {
	arcs   []arc
	states [][]float64   // at the start of each block, and at the end
	end    margin.Vector // the summary of the last
}

// controlLaw gives the band of block k, which starts at this state.
type controlLaw func(k int, s model.State) model.Block

// shooter runs schedules, and takes gradients back through its last run.
type shooter struct {
	task            Task
	system          system.Adjoint
	tolerance       float64
	evaluationsLeft int // of the drift
	tape            ode.Tape
}

func (s *shooter) shoot(ctx context.Context, blocks int, law controlLaw) (trajectory, error) {
	var band model.Block
	s.tape.Reset()
	s.system.Reset()
	solver := ode.NewSolver(ode.System{
		F: func(t float64, y, dy []float64) error {
			s.evaluationsLeft--
			if s.evaluationsLeft < 0 {
				return errWorkLimit
			}
			pull, err := s.system.BandDrift(band, t, y, dy)
			s.tape.Note(pull)
			return err
		},
		Tolerance: func(y, dst []float64) { s.system.SetTolerances(dst, y, s.tolerance, fewQueries, fewMistakes) },
		Explicit:  true, Tape: &s.tape,
	}, 0, s.system.Start())
	run := trajectory{make([]arc, blocks), [][]float64{slices.Clone(solver.Y)}, s.system.Summary(solver.Y)}
	for k := range run.arcs {
		state := margin.State(s.task.Problem, solver.T, run.end[:])
		band = law(k, state)
		band.End = s.task.blockEnd(k, blocks)
		run.arcs[k] = arc{band, solver.T, run.end, math.Sqrt(state.Norm2), s.tape.Len()}
		if err := margin.Advance(ctx, solver, s.task.Problem, band.End); err != nil {
			return trajectory{}, err
		}
		run.states, run.end = append(run.states, slices.Clone(solver.Y)), s.system.Summary(solver.Y)
	}
	return run, nil
}

// adjoint sets the gradient in its code of weight·(the end of the last run), in one sweep back over the
// blocks. It returns the costates, which are the gradients in each of the run's states.
func (s *shooter) adjoint(run candidate, weight margin.Vector, gradient []float64) (costates [][]float64) {
	n, step := len(run.states[0]), s.tape.Len()
	costate := make([]float64, n+3) // It goes on with the block's Lo, Hi and P.
	costates = make([][]float64, len(run.states))
	pullSummary := func(k int, weight margin.Vector) {
		s.system.PullSummary(run.states[k], weight, costate[:n])
		costates[k] = slices.Clone(costate[:n])
	}
	pullSummary(len(run.arcs), weight)
	for k, a := range slices.Backward(run.arcs) {
		clear(costate[n:])
		for ; step > a.firstStep; step-- {
			s.tape.Back(step-1, costate)
		}
		by := model.Block{Lo: costate[n], Hi: costate[n+1], P: costate[n+2]}
		pullSummary(k, margin.Vector{margin.Norm: run.pullCode(run.x, k, a, by, gradient)})
	}
	return costates
}

// errorAt returns θ/π.
func errorAt(z float64) float64 { return 2 * math.Atan(math.Exp(z)) / math.Pi }
