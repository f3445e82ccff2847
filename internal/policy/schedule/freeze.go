package schedule

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/theory/control"
)

// Bands returns the bands of margins that a policy queries at a state, in
// order and without an End. The policy must be even, and constant between its edges.
func Bands(policy model.Policy, s model.State) (bands []model.Block) {
	edges := []float64{0, math.Inf(1)}
	if edged, ok := policy.(model.Edged); ok {
		for _, edge := range edged.Edges(nil, s) {
			if !math.IsNaN(edge) {
				edges = append(edges, math.Abs(edge))
			}
		}
	}
	slices.Sort(edges)
	edges = slices.Compact(edges)
	for i, hi := range edges[1:] {
		lo := edges[i]
		p := policy.Prob(s, lo+min((hi-lo)/2, lo+math.Sqrt(s.Norm2)))
		switch last := len(bands) - 1; {
		case p == 0:
		case last >= 0 && bands[last].Hi == lo && bands[last].P == p:
			bands[last].Hi = hi
		default:
			bands = append(bands, model.Block{Lo: lo, Hi: hi, P: p})
		}
	}
	return bands
}

// Best returns the result that is best to save. It prefers a family that a
// schedule holds exactly to one that reads the state, and then the lower value.
func Best(results []control.Result) control.Result {
	rank := func(r control.Result) int {
		switch {
		case r.Err != nil:
			return 2
		case r.Family == control.Myopic || r.Family == control.Optimum:
			return 1
		}
		return 0
	}
	return slices.MinFunc(results, func(a, b control.Result) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(a.Value, b.Value))
	})
}

// Freeze returns a result's policy as a schedule, and the point at which that
// ends. It is the same policy if that is blind, and otherwise a close one that
// keeps to the budget.
func Freeze(ctx context.Context, t control.Task, r control.Result) (model.Schedule, model.Point, error) {
	p := t.Problem
	p.Policy = r.Policy
	if schedule, ok := r.Policy.(model.Schedule); ok {
		return schedule, r.Final, nil
	}
	const blocks = 500
	var schedule model.Schedule
	ends, points, err := middles(ctx, p, t.Horizon, blocks)
	for k, point := range points {
		block, failure := blockAt(p.Policy, point.State(), ends[k])
		schedule.Blocks, err = append(schedule.Blocks, block), cmp.Or(err, failure)
	}
	if err != nil || model.IsBlind(r.Policy) {
		return schedule, r.Final, err
	}
	p.Policy = schedule
	limit, err := theory.Limit(ctx, p, ends)
	if err == nil && t.Objective == control.Error && trim(schedule, limit.Points, t.Budget*t.Horizon) {
		limit, err = theory.Limit(ctx, p, ends)
	}
	if err != nil {
		return schedule, model.Point{}, err
	}
	return schedule, limit.Points[len(ends)-1], nil
}

// middles returns the ends of blocks, and the limit at the middle of each. The ends
// are evenly spaced in ln(1 + t), since the angle changes fastest at first. The blind
// families that are no schedule are constant in time, so they get one block.
func middles(ctx context.Context, p model.Problem, horizon float64, blocks int) ([]float64, []model.Point, error) {
	if model.IsBlind(p.Policy) {
		return []float64{horizon}, []model.Point{{Norm2: p.Q0}}, nil
	}
	ends, times, from := make([]float64, blocks), make([]float64, blocks), 0.0
	for k := range ends {
		ends[k] = math.Expm1(math.Log1p(horizon) * float64(k+1) / float64(blocks))
		times[k], from = (from+ends[k])/2, ends[k]
	}
	ends[blocks-1] = horizon
	limit, err := theory.Limit(ctx, p, times)
	return ends, limit.Points, err
}

// Span is a block with its start.
type Span struct {
	Start float64
	model.Block
}

// Spans returns the bands that a tuned policy selects, in order of time. One that
// reads the state is sampled along its limit, and may have several bands at once.
func Spans(ctx context.Context, t control.Task, policy model.Policy) (spans []Span, sampled bool, err error) {
	from := 0.0
	if s, ok := policy.(model.Schedule); ok {
		for _, b := range s.Blocks {
			spans, from = append(spans, Span{from, b}), b.End
		}
		return spans, false, nil
	}
	p := t.Problem
	p.Policy = policy
	ends, points, err := middles(ctx, p, t.Horizon, control.DefaultBlocks)
	for k, point := range points {
		for _, band := range Bands(policy, point.State()) {
			band.End = ends[k]
			spans = append(spans, Span{from, band})
		}
		from = ends[k]
	}
	return spans, !model.IsBlind(policy), err
}

func blockAt(policy model.Policy, s model.State, end float64) (model.Block, error) {
	const unseen = 7 // standard deviations, with a mass of 3e-12 beyond
	bands := Bands(policy, s)
	if len(bands) > 1 && bands[1].Lo < unseen*math.Sqrt(s.Norm2) {
		return model.Block{}, fail.NoAnswer("at t = %.3g it selects two bands, and a schedule holds one", s.T)
	}
	block := append(bands, model.Block{P: 1})[0]
	block.End = end
	return block, nil
}

// trim thins the block in which the labels run out, closes those after it, and
// reports whether there was one.
func trim(s model.Schedule, ends []model.Point, labels float64) (trimmed bool) {
	before := 0.0
	for k, point := range ends {
		switch b := &s.Blocks[k]; {
		case trimmed:
			b.Lo, b.Hi = 0, 0
		case point.Queries > labels:
			b.P *= (labels - before) / (point.Queries - before)
			trimmed = true
		}
		before = point.Queries
	}
	return trimmed
}
