package control

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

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
	// rewind starts a pass back over the blocks.
	rewind func() pullback
}

// pullback takes the costate from the end of block k to its start, and returns the
// derivatives in the block's band. It must be called for each block, from the last.
type pullback func(k int, costate *margin.Vector) (by [inputs]float64)

// throughJacobians is the [pullback] of isotropic inputs.
func (s trajectory) throughJacobians(k int, costate *margin.Vector) (by [inputs]float64) {
	for j, derivative := range s.arcs[k].jacobian {
		by[j] = dot(*costate, derivative)
	}
	copy(costate[:], by[:byLo])
	return by
}

func dot(a, b margin.Vector) float64 { return floats.Dot(a[:], b[:]) }

// controlLaw gives the band of block k, which starts at this state.
type controlLaw func(k int, s model.State) model.Block

// shooter runs schedules.
type shooter struct {
	task            Task
	learner         *margin.Learner
	tolerance       float64
	evaluationsLeft int // of the drift
	current         *arc
	recorder        *recorder // for structured inputs
}

func (s *shooter) shoot(ctx context.Context, blocks int, law controlLaw) (trajectory, error) {
	if s.task.Problem.Features()&structured != 0 {
		return s.record(ctx, blocks, law)
	}
	result := trajectory{arcs: make([]arc, blocks), end: margin.Start(s.task.Problem)}
	solver := ode.NewSolver(ode.System{F: s.drift, Tolerance: s.tolerances, Explicit: true}, 0, make([]float64, margin.Axes*(1+inputs)))
	for k := range result.arcs {
		a := s.open(&result, k, solver.T, law)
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
	result.rewind = func() pullback { return result.throughJacobians }
	return result, nil
}

// open starts block k where the trajectory ends so far, at time t.
func (s *shooter) open(sofar *trajectory, k int, t float64, law controlLaw) *arc {
	a, state := &sofar.arcs[k], margin.State(s.task.Problem, t, sofar.end[:])
	a.Block, a.start, a.root = law(k, state), sofar.end, math.Sqrt(state.Norm2)
	a.End, s.current = s.task.blockEnd(k, len(sofar.arcs)), a
	return a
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
	_, r, err := ratesOf(s.learner, s.current.Block, t, margin.Vector(y))
	if err != nil {
		return err
	}
	forcing := [inputs]margin.Vector{byP: r.byP}
	for i := range margin.Axes {
		forcing[byLo][i], forcing[byHi][i] = s.current.root*r.byLo[i], s.current.root*r.byHi[i]
	}
	copy(dy, r.Value[:])
	for j := range inputs {
		from, to := column(y, j), column(dy, j)
		for i := range margin.Axes {
			to[i] = forcing[j][i] + r.ByAngle[i]*from[margin.Angle] + r.ByNorm[i]*from[margin.Norm] + r.ByQueries[i]*from[margin.Queries]
		}
	}
	return nil
}

// bandRates is the isotropic drift under a band, with its derivatives in the band too.
type bandRates struct {
	margin.Rates
	byLo, byHi, byP margin.Vector
}

func ratesOf(l *margin.Learner, b model.Block, t float64, y margin.Vector) (student margin.Student, r bandRates, err error) {
	if student, err = studentAt(l, t, y[:]); err != nil {
		return student, r, err
	}
	lo, hi := b.Lo/student.Root, b.Hi/student.Root
	student.AddBand(&r.Rates, lo, hi, &quickRule)
	student.AddRuleChange(&r.Rates, t, y, lo, hi, &quickRule)
	r.byLo, r.byHi, r.byP = student.ByEdge(lo), student.ByEdge(hi), r.Value
	for i := range margin.Axes {
		r.byLo[i] *= -b.P / student.Root
		r.byHi[i] *= b.P / student.Root
		r.Value[i], r.ByAngle[i], r.ByNorm[i], r.ByQueries[i] = b.P*r.Value[i], b.P*r.ByAngle[i], b.P*r.ByNorm[i], b.P*r.ByQueries[i]
	}
	student.AddUnqueried(&r.Rates)
	return student, r, nil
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
