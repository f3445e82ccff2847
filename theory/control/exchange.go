package control

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// A descent cannot open a closed block, since a thin band about 0 may teach nothing to first order in its
// width. The maximum principle can: to first order in the block's length, any other band changes the
// objective by that length times the change of the Hamiltonian, costate·drift.

// option is a band for one block, by the shares of samples below its edges, with the
// changes that it is predicted to make in the objective and in Q.
type option struct{ below, above, value, queries float64 }

// optionEdges are the coded edges that options choose from: 0, and a geometric grid up to the widest.
var optionEdges = func() (shares []float64) {
	for edge := float64(widest); edge > 1e-3; edge *= 0.6 {
		shares = append(shares, shareOf(edge))
	}
	shares = append(shares, 0)
	slices.Reverse(shares)
	return shares
}()

// options lists those of each block of the last run. The first is the band that the block has.
func (s *shooter) options(p candidate, m merit) (all [][]option, failure error) {
	costates := s.adjoint(p, m.weight, make([]float64, len(p.x)))
	n := len(costates[0])
	y, costate, dy, byQueries := make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n)
	s.system.PullSummary(p.states[0], margin.Vector{margin.Queries: 1}, byQueries)
	for k, a := range p.arcs {
		floats.Scale(0.5, floats.AddTo(y, p.states[k], p.states[k+1]))
		floats.Scale(0.5, floats.AddTo(costate, costates[k], costates[k+1]))
		effect := func(below, above float64) option {
			spread, length := p.growth[k]*a.root, a.End-a.from
			band := model.Block{Lo: spread * edgeOf(below), Hi: spread * edgeOf(above), P: 1}
			if _, err := s.system.BandDrift(band, a.from+length/2, y, dy); err != nil {
				failure = err
			}
			return option{below, above, length * floats.Dot(costate, dy), length * floats.Dot(byQueries, dy)}
		}
		below, width := p.split(p.x, k)
		now := effect(below, below+width*(1-below))
		list := []option{{below: now.below, above: now.above}}
		var inners []option // A band is the difference of two inner ones.
		for _, edge := range optionEdges {
			o := effect(0, edge)
			list = append(list, option{0, edge, o.value - now.value, o.queries - now.queries})
			for i := 1; p.shape == banded && i < len(inners); i++ {
				hole := inners[i]
				value := o.value - (hole.value - inners[0].value) - now.value
				list = append(list, option{hole.above, edge, value, o.queries - hole.queries - now.queries})
			}
			inners = append(inners, o)
		}
		all = append(all, list)
	}
	return all, failure
}

// mostPromising keeps the options of the blocks that gain most for each query that they
// add, and of as many that lose least for each query that they give up.
func mostPromising(options [][]option, count int) (kept [][]option) {
	for _, list := range options {
		kept = append(kept, list[:1])
	}
	for _, sign := range []float64{1, -1} {
		order, rates := make([]int, len(options)), slices.Repeat([]float64{math.Inf(1)}, len(options))
		for k, list := range options {
			order[k] = k
			for _, o := range list {
				if sign*o.queries > 1e-6 {
					rates[k] = min(rates[k], o.value/math.Abs(o.queries))
				}
			}
		}
		slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(rates[i], rates[j]) })
		for _, k := range order[:count] {
			kept[k] = options[k]
		}
	}
	return kept
}

// choose gives each block its best option at this price of a query. It also returns their total change of Q.
func choose(options [][]option, price float64) (chosen []option, queries float64) {
	for _, list := range options {
		best := slices.MinFunc(list, func(a, b option) int {
			return cmp.Compare(a.value+price*a.queries, b.value+price*b.queries)
		})
		chosen, queries = append(chosen, best), queries+best.queries
	}
	return chosen, queries
}

// within returns the code of the best options that add at most room to Q, and their predicted gain.
// It finds the price at which they pass that limit, and opens one block in part, so that none is left.
func (c encoding) within(options [][]option, room float64) (x []float64, gain float64) {
	wide, queries := choose(options, 0)
	narrow := wide
	if queries > room {
		for low, high := 1e-15, 1e9; high > low*(1+1e-4); {
			price := math.Sqrt(low * high)
			if chosen, added := choose(options, price); added > room {
				low, wide = price, chosen
			} else {
				high, narrow, queries = price, chosen, added
			}
		}
	}
	for k, o := range narrow {
		if more := wide[k].queries - o.queries; more > 0 && queries < room {
			share := min((room-queries)/more, 1)
			blend := func(from, to float64) float64 { return from + share*(to-from) }
			o.below, o.above = blend(o.below, wide[k].below), blend(o.above, wide[k].above)
			o.value, queries = blend(o.value, wide[k].value), queries+share*more
		}
		x, gain = c.appendCode(x, o.below, o.above), gain-o.value
	}
	return x, gain
}

// exchange returns the best of some schedules that differ from p by whole bands, if any promises
// to gain more than the tolerance. The prediction is linear, so it runs changes of few and of many blocks.
func (s *shooter) exchange(ctx context.Context, p candidate, m merit, tolerance float64) (best controlLaw) {
	p, err := s.run(ctx, p.encoding, p.x)
	if err != nil {
		return nil
	}
	options, err := s.options(p, m)
	if err != nil {
		return nil
	}
	meritOf := func(p candidate) float64 {
		e := s.evaluate(m, p)
		return m.Merit(e.Value, e.Excess)
	}
	room, lowest := math.Inf(1), math.Inf(1)
	if s.task.Objective == Error {
		room = s.task.Budget*s.task.Horizon - p.end[margin.Queries]
	}
	for count := 1; count <= len(options); count = 3*count + 1 {
		x, gain := p.within(mostPromising(options, count), room)
		if !(gain > tolerance) {
			continue
		}
		trial, err := s.run(ctx, p.encoding, x)
		// A large promise is worth a descent even if the schedule is no better before it.
		if err == nil && meritOf(trial) < lowest && (meritOf(trial) < meritOf(p) || gain > 1e-3) {
			best, lowest = p.decode(x), meritOf(trial)
		}
	}
	return best
}

// shifts lists the schedules that move one end of a window of open blocks by one block, either way.
// Such a move pays only once the other blocks have adapted, so no linear prediction finds it.
func (p candidate) shifts() (laws []controlLaw) {
	block := func(x []float64, k int) []float64 { return x[k*p.stride() : (k+1)*p.stride()] }
	copied := func(from, to int) controlLaw {
		x := slices.Clone(p.x)
		copy(block(x, to), block(p.x, from))
		return p.decode(x)
	}
	for k := 1; k < len(p.arcs); k++ {
		_, before := p.split(p.x, k-1)
		_, after := p.split(p.x, k)
		if (before > 0) != (after > 0) {
			laws = append(laws, copied(k-1, k), copied(k, k-1))
		}
	}
	return laws
}
