package ode

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// ErrTapeFull is the error of a solution with more steps than its [Tape] may hold.
var ErrTapeFull = errors.New("the ODE takes too many steps to keep for its gradient")

// maxTapeValues limits a tape to 128 MiB.
const maxTapeValues = 1 << 24

// Tape keeps the explicit steps of a solution, so that a gradient can be taken back
// through them at a cost that does not grow with the number of parameters. The zero value is empty.
type Tape struct {
	steps  []tapedStep
	starts []float64 // y before each step

	points, slopes, pulled [lastStage][]float64
	weight                 []float64
}

// lastStage is the number of stages that make the solution.
const lastStage = len(dpNodes) - 1

type tapedStep struct{ t, h, from, to float64 }

// Len returns the number of steps.
func (p *Tape) Len() int { return len(p.steps) }

// Reset empties the tape, and keeps its memory.
func (p *Tape) Reset() { p.steps, p.starts = p.steps[:0], p.starts[:0] }

func (p *Tape) record(s *Solver, h float64) error {
	if len(p.starts)+len(s.Y) > maxTapeValues {
		return ErrTapeFull
	}
	p.steps, p.starts = append(p.steps, tapedStep{s.T, h, s.from, s.to}), append(p.starts, s.Y...)
	return nil
}

// Back turns costate, a gradient in y after step i, into the gradient in y before it.
// That is the exact derivative of the step, at its size. f is the system's F, and
// pull sets dst to the gradient of weight·F at (t, y). Added over its calls, the
// derivatives of weight·F in a parameter make the gradient in that.
func (p *Tape) Back(i int, costate []float64, f func(t float64, y, dy []float64) error, pull func(t float64, y, weight, dst []float64) error) error {
	n, step := len(costate), p.steps[i]
	if len(p.weight) != n {
		p.weight = make([]float64, n)
		for k := range lastStage {
			p.points[k], p.slopes[k], p.pulled[k] = make([]float64, n), make([]float64, n), make([]float64, n)
		}
	}
	time := func(k int) float64 { return min(max(step.t+dpNodes[k]*step.h, step.from), step.to) }
	for k, point := range p.points {
		copy(point, p.starts[i*n:])
		for j, a := range dpRows[k][:k] {
			floats.AddScaled(point, step.h*a, p.slopes[j])
		}
		if k == lastStage-1 {
			break // No point depends on its slope.
		}
		if err := f(time(k), point, p.slopes[k]); err != nil {
			return err
		}
	}
	for k, point := range slices.Backward(p.points[:]) {
		floats.ScaleTo(p.weight, step.h*dpRows[lastStage][k], costate)
		for j := k + 1; j < lastStage; j++ {
			floats.AddScaled(p.weight, step.h*dpRows[j][k], p.pulled[j])
		}
		if err := pull(time(k), point, p.weight, p.pulled[k]); err != nil {
			return err
		}
	}
	for _, pulled := range p.pulled {
		floats.Add(costate, pulled)
	}
	return nil
}
