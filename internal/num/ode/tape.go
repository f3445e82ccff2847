package ode

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// lastStage is the number of stages that make the solution.
const lastStage = len(dpNodes) - 1

// Pullback belongs to one evaluation of F. It sets dst to the gradient of weight·F at that
// point: first in y, and then in any parameters of F.
type Pullback func(weight, dst []float64)

// Tape keeps the explicit steps of a solution, so that a gradient can be taken back
// through them at a cost that does not grow with the number of parameters. The system's
// F must end each successful call with [Tape.Note]. The zero value is empty.
type Tape struct {
	steps []tapedStep
	// pending starts with the evaluation at the current point, and ends with those of the last attempt.
	pending []Pullback
	pulled  [lastStage][]float64
	weight  []float64
}

type tapedStep struct {
	h      float64
	stages [lastStage]Pullback
}

// Len returns the number of steps.
func (p *Tape) Len() int { return len(p.steps) }

// Reset empties the tape.
func (p *Tape) Reset() { p.steps, p.pending = p.steps[:0], p.pending[:0] }

// Note keeps the pullback of the latest evaluation of F.
func (p *Tape) Note(pull Pullback) { p.pending = append(p.pending, pull) }

func (p *Tape) record(s *Solver, h float64) error {
	const mostValues, overhead = 1 << 25, 50 // 256 MiB, if each pullback holds its point and a little more
	if len(p.steps)*lastStage*(len(s.Y)+overhead) > mostValues {
		return errors.New("the ODE takes too many steps to keep for its gradient")
	}
	step, last := tapedStep{h: h}, len(p.pending)-1
	step.stages[0] = p.pending[0]
	copy(step.stages[1:], p.pending[last-lastStage+1:])
	p.steps = append(p.steps, step)
	p.pending = append(p.pending[:0], p.pending[last])
	if h == s.end-s.T { // F may jump here, so the next step evaluates it anew.
		p.pending = p.pending[:0]
	}
	return nil
}

// Back turns costate, a gradient in y after step i, into the gradient in y before it. That is the exact
// derivative of the step, at its size. The costate goes on with a gradient in the parameters, to which it adds.
func (p *Tape) Back(i int, costate []float64) {
	step := &p.steps[i]
	if len(p.weight) != len(costate) {
		p.weight = make([]float64, len(costate))
		for k := range p.pulled {
			p.pulled[k] = make([]float64, len(costate))
		}
	}
	for k, pull := range slices.Backward(step.stages[:]) {
		floats.ScaleTo(p.weight, step.h*dpRows[lastStage][k], costate)
		for j := k + 1; j < lastStage; j++ {
			floats.AddScaled(p.weight, step.h*dpRows[j][k], p.pulled[j])
		}
		pull(p.weight, p.pulled[k])
	}
	for _, pulled := range p.pulled {
		floats.Add(costate, pulled)
	}
}
