package control

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// What the end of a block depends on, after the first three axes at its start.
// The edges are in units of √q at that start.
const (
	byLo = iota + 3
	byHi
	byP
	inputs
)

const shootingTolerance = 1e-8

// Below these counts the tolerance of a search is absolute. They are loose, since its result is replayed.
const fewQueries, fewMistakes = 0.01, 0.1

var quickRule = numeric.Gauss(8)

var errWorkLimit = errors.New("the search reached its limit on work")

// arc is one block of a trajectory.
type arc struct {
	model.Block
	start    margin.Vector
	root     float64               // √q at the start
	jacobian [inputs]margin.Vector // of the end
}

// trajectory is a run of a schedule, with what its adjoint needs.
type trajectory struct {
	arcs []arc
	end  margin.Vector
}

// controlLaw gives the band of block k, which starts at this state.
type controlLaw func(k int, s model.State) model.Block

// shooter runs schedules of equal blocks.
type shooter struct {
	task            Task
	learner         *margin.Learner
	tolerance       float64
	evaluationsLeft int // of the drift
	current         *arc
}

func (s *shooter) shoot(ctx context.Context, blocks int, law controlLaw) (trajectory, error) {
	result := trajectory{arcs: make([]arc, blocks), end: margin.Start(s.task.Problem)}
	solver := ode.NewSolver(ode.System{F: s.drift, Tolerance: s.tolerances, Explicit: true}, 0, make([]float64, margin.Axes*(1+inputs)))
	for k := range result.arcs {
		a, state := &result.arcs[k], margin.State(s.task.Problem, solver.T, result.end[:])
		a.Block, a.start, a.root = law(k, state), result.end, math.Sqrt(state.Norm2)
		a.End, s.current = s.task.Horizon*(float64(k+1)/float64(blocks)), a
		clear(solver.Y)
		copy(solver.Y, a.start[:])
		for axis := range byLo {
			column(solver.Y, axis)[axis] = 1
		}
		if err := margin.Advance(ctx, solver, s.learner.Problem, a.End); err != nil {
			return trajectory{}, err
		}
		result.end = margin.Vector(solver.Y)
		for j := range inputs {
			a.jacobian[j] = *column(solver.Y, j)
		}
	}
	return result, nil
}

// column returns the derivatives in input j, which follow the axes in y.
func column(y []float64, j int) *margin.Vector { return (*margin.Vector)(y[margin.Axes*(1+j):]) }

func (s *shooter) tolerances(y, dst []float64) {
	margin.SetTolerances(dst, y, s.tolerance, fewQueries, fewMistakes)
	for i := margin.Axes; i < len(y); i++ {
		dst[i] = 1e3 * s.tolerance * (1 + math.Abs(y[i])) // A gradient needs fewer digits.
	}
}

// drift is the ODE together with its variational equations, so a block's
// Jacobian is the exact derivative of the steps that crossed it.
func (s *shooter) drift(t float64, y, dy []float64) error {
	if s.evaluationsLeft--; s.evaluationsLeft < 0 {
		return errWorkLimit
	}
	student, err := studentAt(s.learner, t, y)
	if err != nil {
		return err
	}
	lo, hi := s.current.Lo/student.Root, s.current.Hi/student.Root
	var r margin.Rates
	student.AddBand(&r, lo, hi, &quickRule)
	student.AddRuleChange(&r, t, margin.Vector(y), lo, hi, &quickRule)
	forcing := [inputs]margin.Vector{byLo: student.ByEdge(lo), byHi: student.ByEdge(hi), byP: r.Value}
	p := s.current.P
	for i := range margin.Axes {
		forcing[byLo][i] *= -p * s.current.root / student.Root
		forcing[byHi][i] *= p * s.current.root / student.Root
		r.Value[i], r.ByAngle[i], r.ByNorm[i], r.ByQueries[i] = p*r.Value[i], p*r.ByAngle[i], p*r.ByNorm[i], p*r.ByQueries[i]
	}
	student.AddUnqueried(&r)
	copy(dy, r.Value[:])
	for j := range inputs {
		from, to := column(y, j), column(dy, j)
		for i := range margin.Axes {
			to[i] = forcing[j][i] + r.ByAngle[i]*from[margin.Angle] + r.ByNorm[i]*from[margin.Norm] + r.ByQueries[i]*from[margin.Queries]
		}
	}
	return nil
}

// studentAt returns the student at y, unless it has run away. Within |z| < 100, sin θ is above 1e-43.
func studentAt(l *margin.Learner, t float64, y []float64) (margin.Student, error) {
	if !(math.Abs(y[margin.Angle]) < 100) {
		return margin.Student{}, fmt.Errorf("%w: the student's angle runs away; try a smaller η or horizon", model.ErrDiverged)
	}
	s := margin.State(l.Problem, t, y)
	return l.At(s), l.Check(s)
}

// errorAt returns θ/π.
func errorAt(z float64) float64 { return 2 * math.Atan(math.Exp(z)) / math.Pi }
