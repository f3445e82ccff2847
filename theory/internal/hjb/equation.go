package hjb

import (
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// pair has a number for x = ln tan(θ/2) and one for y = ln(q sin²θ/q0). A box in
// these holds far fewer states that no policy reaches than one in θ and ln q.
type pair [2]float64

func (a pair) dot(b pair) float64 { return a[0]*b[0] + a[1]*b[1] }

var errWorkLimit = fail.NoAnswer("the grid would take too much work")

// equation evaluates the Hamiltonian, and counts the work.
type equation struct {
	*margin.Learner
	flat      bool // The angle does not depend on q, and so nor does W.
	stateful  bool
	clearance float64 // of the start, from the sides of the first box
	workLeft  int
}

func newEquation(p model.Problem) *equation {
	stateful := p.Features()&model.StatefulRule != 0
	_, optimal := p.Rule.(model.KinouchiCaticha)
	flat := optimal || !stateful && model.GainDegree(p.Rule) == 1
	e := &equation{Learner: margin.NewLearner(p), flat: flat, stateful: stateful, clearance: 0.1, workLeft: maxWork}
	if optimal { // Its gain is infinite at x = 0.
		e.clearance = min(e.clearance, -e.start()[0]/2)
	}
	if stateful { // Its kinks are found anew at each state.
		e.workLeft /= 3
	}
	return e
}

func (e *equation) start() pair {
	return e.locate(margin.Start(e.Problem)[margin.Angle], e.Problem.Start())
}

// locate returns the coordinates of a state whose x is known.
func (e *equation) locate(x float64, s model.State) pair {
	if e.flat {
		return pair{x, 0}
	}
	return pair{x, math.Log(s.Perp * s.Perp / e.Problem.Q0)}
}

func (e *equation) state(t float64, at pair) model.State {
	perp := math.Sqrt(e.Problem.Q0) * math.Exp(at[1]/2)
	overlap := -perp * math.Sinh(at[0])
	return model.State{T: t, Norm2: overlap*overlap + perp*perp, Overlap: overlap, Perp: perp}
}

// switching selects the margins that lower weight·cost + gradient·(x, y).
func (e *equation) switching(s *margin.Student, weight float64, gradient pair) margin.Switching {
	return margin.Switching{
		MistakeCost: weight, Price: weight * e.Problem.Delta,
		Costate: s.Cosec*gradient[0] + 2*s.Cot*gradient[1], NormCostate: gradient[1],
	}
}

// least returns the least rate of weight·cost + gradient·(x, y), and the drift that gives it.
func (e *equation) least(t float64, at pair, weight float64, gradient pair) (rate float64, drift pair, _ error) {
	e.workLeft--
	if e.workLeft < 0 {
		return 0, drift, errWorkLimit
	}
	state := e.state(t, at)
	if err := e.Check(state); err != nil {
		return 0, drift, err
	}
	s := e.At(state)
	f := e.switching(&s, weight, gradient)
	r := f.RoughDrift(&s)
	drift[0] = r[margin.Angle]
	if !e.flat {
		drift[1] = r[margin.Norm] + 2*s.Cot/s.Cosec*drift[0]
	}
	rate = weight*(r[margin.Mistakes]+e.Problem.Delta*r[margin.Queries]) + gradient.dot(drift)
	// A switching function that is NaN selects nothing, and would pass for a rule that never helps.
	if !numeric.Finite(rate + f.At(&s, 1/s.Stretch)) {
		return 0, drift, fmt.Errorf("%w: the drift is not finite at t = %.4g", model.ErrDiverged, t)
	}
	return rate, drift, nil
}
