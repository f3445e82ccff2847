package control

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/numeric"
	"github.com/margincheck/margincheck/internal/ode"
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
	solver := ode.NewSolver(ode.System{F: s.drift, Tolerance: s.tolerances}, 0, make([]float64, axes*(1+inputs)))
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

// shape says which parts of a block a family chooses.
type shape int

const (
	uniform shape = iota // the probability
	inner                // the upper edge
	banded               // both edges
)

// coding turns numbers in [0, 1] into blocks.
//
// An edge is coded by the share of samples below it, so the query rate is nearly
// linear in the code, and no gradient vanishes in the tail. A band is the share
// below it, then the share of the rest that it takes. The last number of a block
// is always its width.
type coding struct {
	shape shape
	// growth is the spread of the margins in each block, over √q at its start.
	growth []float64
}

// widest is the edge that stands for "everything", in standard deviations. The mass beyond is 2e-9.
const widest = 6

var widestShare = math.Erf(widest / math.Sqrt2)

func edgeOf(share float64) float64 { return math.Sqrt2 * math.Erfinv(min(share, 1)*widestShare) }
func shareOf(edge float64) float64 { return min(math.Erf(edge/math.Sqrt2)/widestShare, 1) }

func (c coding) stride() int {
	if c.shape == banded {
		return 2
	}
	return 1
}

func (c coding) split(x []float64, k int) (below, width float64) {
	if c.shape == banded {
		return x[2*k], x[2*k+1]
	}
	return 0, x[k]
}

func (c coding) steering(x []float64) steering {
	return func(k int, y vector) model.Block {
		below, width := c.split(x, k)
		if c.shape == uniform {
			return model.Block{Hi: math.Inf(1), P: width}
		}
		spread := c.growth[k] * math.Exp(y[normAxis]/2)
		lo := spread * edgeOf(below)
		return model.Block{Lo: lo, Hi: max(lo, spread*edgeOf(below+width*(1-below))), P: 1}
	}
}

// widened scales the share of samples in each block. A band grows outwards, and inwards once it cannot.
func (c coding) widened(x []float64, factor float64) []float64 {
	x = slices.Clone(x)
	for k := range c.growth {
		below, width := c.split(x, k)
		x[(k+1)*c.stride()-1] = min(factor*width, 1)
		if c.shape == banded && factor*width > 1 {
			x[2*k] = max(1-factor*width*(1-below), 0)
		}
	}
	return x
}

// encode returns a coding that suits the shot, and the code of its blocks.
func encode(shape shape, s shot) (c coding, x []float64) {
	c.shape = shape
	for k, l := range s.legs {
		end := s.end
		if k+1 < len(s.legs) {
			end = s.legs[k+1].start
		}
		c.growth = append(c.growth, math.Exp(max(end[normAxis]-l.start[normAxis], 0)/2))
		spread := c.growth[k] * math.Exp(l.start[normAxis]/2)
		below, above := shareOf(l.Lo/spread), shareOf(l.Hi/spread)
		switch shape {
		case uniform:
			x = append(x, l.P)
		case inner:
			x = append(x, above)
		case banded:
			x = append(x, below, (above-below)/max(1-below, nearest))
		}
	}
	return c, x
}

// adjoint sets the gradient in x of costate·(the end of the shot), in one pass back over the blocks.
func (c coding) adjoint(s shot, x []float64, costate vector, gradient []float64) {
	for k, l := range slices.Backward(s.legs) {
		var by [inputs]float64
		for j, derivative := range l.jacobian {
			for i, weight := range costate {
				by[j] += weight * derivative[i]
			}
		}
		costate[angleAxis], costate[normAxis] = by[angleAxis], by[normAxis]
		if c.shape == uniform {
			gradient[k] = by[byP]
			continue
		}
		unit := math.Exp(l.start[normAxis] / 2)
		lo, hi := l.Lo/unit, l.Hi/unit
		costate[normAxis] += (by[byLo]*lo + by[byHi]*hi) / 2 // Coded edges move with √q.
		slope := func(edge float64) float64 {
			return c.growth[k] * widestShare / (2 * numeric.NormalPDF(edge/c.growth[k]))
		}
		below, width := c.split(x, k)
		byAbove := by[byHi] * slope(hi)
		gradient[(k+1)*c.stride()-1] = byAbove * (1 - below)
		if c.shape == banded {
			gradient[2*k] = by[byLo]*slope(lo) + byAbove*(1-width)
		}
	}
}
