package control

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// design says how to search a family. No start comes from the global optimum,
// so the two methods check each other.
type design struct {
	shape    shape
	contains []sizedFamily
	starts   []controlLaw
	descents int // how many of the starts to descend from
}

func (t Task) design(f sizedFamily) design {
	switch f.family {
	case Random:
		return design{uniform, nil, uniformStarts(), 3}
	case ConstantInner:
		return design{inner, nil, t.constantStarts(false), 3}
	case ConstantBand:
		return design{banded, []sizedFamily{{ConstantInner, 1}}, t.constantStarts(true), 4}
	case ScheduledInner:
		return design{inner, []sizedFamily{{ConstantInner, 1}}, t.innerStarts(), 3}
	}
	return design{banded, []sizedFamily{{ScheduledInner, f.blocks}, {ConstantBand, 1}}, t.bandStarts(), 3}
}

func constant(b model.Block) controlLaw { return func(int, model.State) model.Block { return b } }

func uniformStarts() (starts []controlLaw) {
	for _, p := range []float64{0, 0.003, 0.01, 0.03, 0.1, 0.2, 0.35, 0.5, 0.75, 1} {
		starts = append(starts, constant(model.Block{Hi: math.Inf(1), P: p}))
	}
	return starts
}

// constantStarts is a geometric grid of edges. It spans both the first norm and
// the one that steps of size η build up.
func (t Task) constantStarts(bands bool) (starts []controlLaw) {
	const levels = 14
	variance := 1.0 // of a coordinate, where q is the plain norm
	if m := t.Problem.Mixture; m != nil {
		variance = stat.Mean(m.Variances, nil)
	}
	root, step := math.Sqrt(variance*t.Problem.Q0), variance*t.Problem.Eta
	least, most := 0.03*root, 4*root
	if model.GainDegree(t.Problem.Rule) != 1 {
		least, most = min(least, 0.03*step), most+step*(1+t.Horizon)
	}
	edge := func(i int) float64 { return least * math.Pow(most/least, float64(i)/(levels-1)) }
	add := func(lo, hi float64) { starts = append(starts, constant(model.Block{Lo: lo, Hi: hi, P: 1})) }
	if !bands {
		add(0, 0)
		add(0, math.Inf(1))
	}
	for i := range levels {
		if !bands {
			add(0, edge(i))
			continue
		}
		for _, above := range []int{1, 2, 4} {
			add(edge(i), edge(i+above))
		}
	}
	return starts
}

// window queries between two shares of the horizon. Its edges are normalised
// margins, which depend on tan θ, widened by probit noise.
func (t Task) window(from, to float64, band func(tan float64) (lo, hi float64)) controlLaw {
	return func(_ int, s model.State) model.Block {
		if share := s.T/t.Horizon + 1e-9; share < from || share >= to {
			return model.Block{P: 1}
		}
		root := math.Sqrt(s.Norm2)
		lo, hi := band(1 / max(s.Overlap/math.Hypot(s.Perp, t.Problem.Noise.Sigma*root), margin.Nearest))
		return model.Block{Lo: root * lo, Hi: root * hi, P: 1}
	}
}

func (t Task) innerStarts() (starts []controlLaw) {
	upTo := func(edge float64) func(float64) (_, _ float64) {
		return func(float64) (_, _ float64) { return 0, edge }
	}
	for _, share := range []float64{1, 0.6, 0.3} {
		for _, reach := range []float64{0.5, 1.5} {
			starts = append(starts, t.window(0, share, func(tan float64) (_, _ float64) { return 0, reach * tan }))
		}
	}
	for _, share := range []float64{0.02, 0.05, 0.12, 0.3} {
		starts = append(starts, t.window(0, share, upTo(math.Inf(1))))
	}
	length := 0.3
	if t.Objective == Error {
		length = t.Budget
		for _, rate := range []float64{1, 0.85} {
			starts = append(starts, t.window(0, length/rate, upTo(edgeOf(rate))))
		}
	}
	if t.Problem.Features()&(model.VaryingRate|model.Decaying|model.StatefulRule) != 0 { // Then waiting can pay.
		for _, wait := range []float64{1. / 3, 2. / 3, 1} {
			from := wait * (1 - length)
			starts = append(starts, t.window(from, from+length, upTo(math.Inf(1))))
		}
	}
	return starts
}

// bandStarts centre a band near u = tan θ, where Adatron learns most.
func (t Task) bandStarts() (starts []controlLaw) {
	for _, share := range []float64{1, 0.6, 0.3} {
		starts = append(starts,
			t.window(0, share, func(tan float64) (lo, hi float64) { return 0.3 * min(tan, 2), 1.8 * tan }))
	}
	if t.Objective == Error {
		starts = append(starts, t.window(0, 1, func(tan float64) (lo, hi float64) {
			below := min(max(shareOf(0.9*tan)-t.Budget/2, 0), 1-t.Budget)
			return edgeOf(below), edgeOf(below + t.Budget)
		}))
	}
	return starts
}
