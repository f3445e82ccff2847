package control

import (
	"context"
	"errors"
	"math"

	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
)

// What the end of a block depends on, after the first two axes at its start.
// The edges are in units of √q at that start.
const (
	byLo = iota + 2
	byHi
	byP
	inputs
)

const shotTolerance = 1e-8

var errWorkLimit = errors.New("the search reached its limit on work")

// leg is one block of a shot.
type leg struct {
	model.Block
	start    vector
	jacobian [inputs]vector // of the end
}

// shot is a run of a schedule, with what its adjoint needs.
type shot struct {
	legs []leg
	end  vector
}

// steering gives the band of block k, which starts at y.
type steering func(k int, y vector) model.Block

// shooter runs schedules of equal blocks.
type shooter struct {
	task      Task
	tolerance float64
	fuel      int // evaluations of the drift that are left

	block model.Block // the one in force, and √q at its start
	unit  float64
}

func (s *shooter) shoot(ctx context.Context, blocks int, steer steering) (shot, error) {
	result := shot{legs: make([]leg, blocks), end: startOf(s.task.Problem)}
	solver := ode.NewSolver(ode.System{F: s.drift, Tolerance: s.tolerances, Explicit: true}, 0, make([]float64, axes*(1+inputs)))
	for k := range result.legs {
		s.block, s.unit = steer(k, result.end), math.Exp(result.end[normAxis]/2)
		s.block.End = s.task.Horizon * (float64(k+1) / float64(blocks))
		l := &result.legs[k]
		l.Block, l.start = s.block, result.end
		clear(solver.Y)
		copy(solver.Y, l.start[:])
		column(solver.Y, angleAxis)[angleAxis], column(solver.Y, normAxis)[normAxis] = 1, 1
		if err := solver.Advance(ctx, l.End); err != nil {
			return shot{}, err
		}
		result.end = vector(solver.Y)
		for j := range inputs {
			l.jacobian[j] = *column(solver.Y, j)
		}
	}
	return result, nil
}

// column returns the derivatives in input j, which follow the axes in y.
func column(y []float64, j int) *vector { return (*vector)(y[axes*(1+j):]) }

func (s *shooter) tolerances(y, dst []float64) {
	setTolerances(s.tolerance, y, dst)
	for i := axes; i < len(y); i++ {
		dst[i] = 1e3 * s.tolerance * (1 + math.Abs(y[i]))
	}
}

// drift is the ODE together with its variational equations, so a block's
// Jacobian is the exact derivative of the steps that crossed it.
func (s *shooter) drift(_ float64, y, dy []float64) error {
	if s.fuel--; s.fuel < 0 {
		return errWorkLimit
	}
	learner, err := studentAt(&s.task.Problem, y[angleAxis], y[normAxis])
	if err != nil {
		return err
	}
	lo, hi := s.block.Lo/learner.root, s.block.Hi/learner.root
	var r rates
	learner.addBand(&r, lo, hi, &quickRule)
	forcing := [inputs]vector{byLo: learner.edgeEffect(lo), byHi: learner.edgeEffect(hi), byP: r.value}
	p := s.block.P
	for i := range axes {
		forcing[byLo][i] *= -p * s.unit / learner.root
		forcing[byHi][i] *= p * s.unit / learner.root
		r.value[i], r.byAngle[i], r.byNorm[i] = p*r.value[i], p*r.byAngle[i], p*r.byNorm[i]
	}
	learner.addIdle(&r)
	copy(dy, r.value[:])
	for j := range inputs {
		from, to := column(y, j), column(dy, j)
		for i := range axes {
			to[i] = forcing[j][i] + r.byAngle[i]*from[angleAxis] + r.byNorm[i]*from[normAxis]
		}
	}
	return nil
}
