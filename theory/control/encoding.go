package control

import (
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// shape says which parts of a block a family chooses.
type shape int

const (
	uniform shape = iota // the probability
	inner                // the upper edge
	banded               // both edges
)

// encoding turns numbers in [0, 1] into blocks.
//
// An edge is coded by the share of samples below it, so the query rate is nearly
// linear in the code, and no gradient vanishes in the tail. A band is the share
// below it, then the share of the rest that it takes. The last number of a block
// is always its width.
type encoding struct {
	shape shape
	// growth is the spread of the margins in each block, over √q at its start.
	growth []float64
}

// widest is the edge that stands for "everything", in standard deviations. The mass beyond is 2e-9.
const widest = 6

var widestShare = math.Erf(widest / math.Sqrt2)

func edgeOf(share float64) float64 { return math.Sqrt2 * math.Erfinv(min(share, 1)*widestShare) }
func shareOf(edge float64) float64 { return min(math.Erf(edge/math.Sqrt2)/widestShare, 1) }

func (c encoding) stride() int {
	if c.shape == banded {
		return 2
	}
	return 1
}

func (c encoding) split(x []float64, k int) (below, width float64) {
	if c.shape == banded {
		return x[2*k], x[2*k+1]
	}
	return 0, x[k]
}

func (c encoding) decode(x []float64) controlLaw {
	return func(k int, s model.State) model.Block {
		below, width := c.split(x, k)
		if c.shape == uniform {
			return model.Block{Hi: math.Inf(1), P: width}
		}
		spread := c.growth[k] * math.Sqrt(s.Norm2)
		lo := spread * edgeOf(below)
		return model.Block{Lo: lo, Hi: max(lo, spread*edgeOf(below+width*(1-below))), P: 1}
	}
}

// widened scales the share of samples in each block. It moves the lower edge where
// there is one, since far margins change q so much that cutting them can add queries.
func (c encoding) widened(x []float64, factor float64) []float64 {
	x = slices.Clone(x)
	for k := range c.growth {
		below, width := c.split(x, k)
		share := width * (1 - below)
		if below > 0 {
			below = max(below+share-factor*share, 0)
			x[2*k] = below
		}
		x[(k+1)*c.stride()-1] = min(factor*share/max(1-below, margin.Nearest), 1)
	}
	return x
}

// encode returns an encoding that suits the trajectory, and the code of its blocks.
func encode(shape shape, s trajectory) (c encoding, x []float64) {
	c.shape = shape
	for k, a := range s.arcs {
		end := s.end
		if k+1 < len(s.arcs) {
			end = s.arcs[k+1].start
		}
		c.growth = append(c.growth, math.Exp(max(end[margin.Norm]-a.start[margin.Norm], 0)/2))
		spread := c.growth[k] * a.root
		if shape == uniform {
			x = append(x, a.P)
		} else {
			x = c.appendCode(x, shareOf(a.Lo/spread), shareOf(a.Hi/spread))
		}
	}
	return c, x
}

// appendCode appends the band that has these shares of samples below its edges.
func (c encoding) appendCode(x []float64, below, above float64) []float64 {
	if c.shape == banded {
		return append(x, below, (above-below)/max(1-below, margin.Nearest))
	}
	return append(x, above)
}

// pullCode turns the derivatives in the band of block k into those in its code, which it sets in
// gradient. Coded edges move with √q at the start of the block, and it returns the derivative in that ln q.
func (c encoding) pullCode(x []float64, k int, a arc, by model.Block, gradient []float64) (byNorm float64) {
	if c.shape == uniform {
		gradient[k] = by.P
		return 0
	}
	spread := c.growth[k] * a.root
	slope := func(edge float64) float64 { return spread * widestShare / (2 * numeric.NormalPDF(edge/spread)) }
	below, width := c.split(x, k)
	byAbove := by.Hi * slope(a.Hi)
	gradient[(k+1)*c.stride()-1] = byAbove * (1 - below)
	if c.shape == banded {
		gradient[2*k] = by.Lo*slope(a.Lo) + byAbove*(1-width)
	}
	return (by.Lo*a.Lo + by.Hi*a.Hi) / 2
}
