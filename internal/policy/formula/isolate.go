package formula

import (
	"math"

	"github.com/margincheck/margincheck/internal/policy/formula/interval"
)

// Two counts of adjacent floats.
const (
	grain  = 1 << 4 // a few roundings, within which a search does not look for a band
	octave = 1 << 52
)

// bisection finds where a stepwise node changes along one variable. It halves the bit
// patterns of positive floats, so it is as quick at 1e-30 as at 1. It leaves a cell alone
// if its ends agree and interval arithmetic shows the node constant or monotone there.
type bisection struct {
	node  *node
	box   box     // its wide variable is the one searched
	sign  float64 // of that variable
	limit int     // on len(found)
	cells int     // the undecided cells that it may still split

	found    []float64 // the sizes at which a new value begins
	complete float64   // the size up to which found has every change
}

// run appends the changes between the sizes from and to, in increasing order. If it
// runs out of cells or reaches its limit, it returns the size that it got to, and otherwise +Inf.
func (s *bisection) run(from, to float64) (complete float64) {
	s.complete = math.Inf(1)
	s.bisect(from, to, s.at(from), s.at(to), false)
	return s.complete
}

func (s *bisection) at(size float64) float64 {
	state := s.box.state
	if s.box.wide == timeVar {
		state.T = size
	}
	return s.node.eval(state, s.sign*size)
}

func (s *bisection) narrowTo(from, to float64) *box {
	s.box.time = interval.New(from, to)
	s.box.margin = interval.New(min(s.sign*from, s.sign*to), max(s.sign*from, s.sign*to))
	return &s.box
}

// monotoneOn reports whether the bounds on its slope show that the node only rises or only falls.
func (s *bisection) monotoneOn(from, to float64) bool {
	x, slope := s.node.args[0].slope(s.narrowTo(from, to))
	if s.node.op == opLess {
		y, other := s.node.args[1].slope(&s.box)
		slope = interval.Sub(slope, other).OrNaN(y.NaN)
	}
	return !slope.NaN && !x.NaN && (slope.Lo >= 0 || slope.Hi <= 0)
}

// bisect searches one cell, on which the node may be known to be monotone.
func (s *bisection) bisect(from, to, atFrom, atTo float64, monotone bool) {
	if from >= to {
		return
	}
	if len(s.found) >= s.limit || s.cells <= 0 {
		s.complete = min(s.complete, from)
		return
	}
	floats := math.Float64bits(to) - math.Float64bits(from)
	switch agree := atFrom == atTo || math.IsNaN(atFrom) && math.IsNaN(atTo); {
	case !agree && floats == 1:
		s.found = append(s.found, to)
		return
	case !agree:
		monotone = monotone || floats < octave && s.monotoneOn(from, to)
	case monotone || floats <= grain || s.node.enclose(s.narrowTo(from, to)).Single() || s.monotoneOn(from, to):
		return
	default:
		s.cells--
	}
	middle := math.Float64frombits(math.Float64bits(from) + floats/2)
	atMiddle := s.at(middle)
	s.bisect(from, middle, atFrom, atMiddle, monotone)
	s.bisect(middle, to, atMiddle, atTo, monotone)
}
