package formula

import (
	"math"

	"github.com/margincheck/margincheck/internal/policy/formula/interval"
)

// grain is the number of adjacent floats, a few roundings, below which a search does not look for a band.
const grain = 1 << 4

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
	s.bisect(from, to, s.at(from), s.at(to))
	return s.complete
}

func (s *bisection) at(size float64) float64 {
	state := s.box.state
	if s.box.wide == timeVar {
		state.T = size
	}
	return s.node.eval(state, s.sign*size)
}

// turnsAtMostOnce reports whether the node is constant or monotone between two sizes.
func (s *bisection) turnsAtMostOnce(from, to float64) bool {
	s.box.time = interval.New(from, to)
	s.box.margin = interval.New(min(s.sign*from, s.sign*to), max(s.sign*from, s.sign*to))
	if s.node.enclose(&s.box).Single() {
		return true
	}
	slope := s.node.args[0].slope(&s.box)
	if s.node.op == opLess {
		slope = interval.Sub(slope, s.node.args[1].slope(&s.box))
	}
	return !slope.NaN && (slope.Lo >= 0 || slope.Hi <= 0)
}

func (s *bisection) bisect(from, to, atFrom, atTo float64) {
	if from >= to {
		return
	}
	if len(s.found) >= s.limit || s.cells <= 0 {
		s.complete = min(s.complete, from)
		return
	}
	floats := math.Float64bits(to) - math.Float64bits(from)
	if atFrom == atTo || math.IsNaN(atFrom) && math.IsNaN(atTo) {
		if floats <= grain || s.turnsAtMostOnce(from, to) {
			return
		}
		s.cells--
	} else if floats == 1 {
		s.found = append(s.found, to)
		return
	}
	middle := math.Float64frombits(math.Float64bits(from) + floats/2)
	atMiddle := s.at(middle)
	s.bisect(from, middle, atFrom, atMiddle)
	s.bisect(middle, to, atMiddle, atTo)
}
