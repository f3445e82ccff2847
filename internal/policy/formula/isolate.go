package formula

import (
	"math"

	"github.com/margincheck/margincheck/internal/policy/formula/interval"
)

// A search bisects the bit patterns of positive floats, so it is as quick at
// 1e-30 as at 1. It leaves a cell alone if its ends agree and either interval
// arithmetic shows it constant, or it holds fewer floats than the grain.
//
// The first grain is a few roundings. Bounds can be too loose for that, as with
// x − x, so a search that runs out of patience starts again with the next. The
// last is 1/64 of an octave, which makes it a plain scan where the bounds fail.
var grains = [...]uint64{1 << 4, 1 << 30, 1 << 40, 1 << 46}

const patience = 3000

// search finds where a stepwise node changes along one variable.
type search struct {
	node  *node
	box   box     // its wide variable is the one searched
	sign  float64 // of that variable
	limit int     // on len(found)

	found    []float64 // the sizes at which a new value begins
	grain    uint64
	patience int
}

// run appends the changes between the sizes from and to, in increasing order,
// and reports whether the finest grain did.
func (s *search) run(from, to float64) (sharp bool) {
	start := len(s.found)
	for i, grain := range grains {
		s.found, s.grain, s.patience = s.found[:start], grain, patience
		if i == len(grains)-1 {
			s.patience = math.MaxInt
		}
		if s.bisect(from, to, s.at(from), s.at(to)); s.patience > 0 {
			return i == 0
		}
	}
	return false
}

func (s *search) at(size float64) float64 {
	state := s.box.state
	if s.box.wide == timeVar {
		state.T = size
	}
	return s.node.eval(state, s.sign*size)
}

func (s *search) constantOn(from, to float64) bool {
	s.box.time = interval.New(from, to)
	s.box.margin = interval.New(min(s.sign*from, s.sign*to), max(s.sign*from, s.sign*to))
	return s.node.enclose(&s.box).Single()
}

func (s *search) bisect(from, to, atFrom, atTo float64) {
	if len(s.found) >= s.limit || s.patience <= 0 || from >= to {
		return
	}
	floats := math.Float64bits(to) - math.Float64bits(from)
	if atFrom == atTo || math.IsNaN(atFrom) && math.IsNaN(atTo) {
		if floats <= s.grain || s.constantOn(from, to) {
			return
		}
		s.patience--
	} else if floats == 1 {
		s.found = append(s.found, to)
		return
	}
	middle := math.Float64frombits(math.Float64bits(from) + floats/2)
	atMiddle := s.at(middle)
	s.bisect(from, middle, atFrom, atMiddle)
	s.bisect(middle, to, atMiddle, atTo)
}
