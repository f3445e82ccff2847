package control

import (
	"cmp"
	"context"
	"math"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// cheapestExtremal finds Adatron's least cost by the maximum principle: it queries where
// Φ(−a) + μ(t)·(the fall of θ) > Δ, with μ(T) = 0. That is only necessary for an optimum, so it runs
// back from every final angle that a policy can reach, and compares all the paths that arrive at the start.
func (t Task) cheapestExtremal(ctx context.Context) (Result, error) {
	start := margin.Start(t.Problem)
	p := path{
		learner: margin.NewLearner(t.Problem), horizon: t.Horizon,
		Switching: margin.Switching{MistakeCost: 1, Price: t.Problem.Delta},
		extremal:  true, backward: true, ceiling: start[margin.Angle],
	}
	if t.Problem.Eta > 2 { // A query can then widen the angle, up to π/2.
		p.ceiling = max(p.ceiling, 0)
	}
	fastest := path{learner: p.learner, horizon: t.Horizon, Switching: greedy}
	floor, failure := fastest.run(ctx, start, roughPath)
	var back margin.Vector
	missAt := func(final, tolerance float64) float64 {
		var err error
		back, err = p.run(ctx, margin.Vector{margin.Angle: final}, tolerance)
		failure = cmp.Or(failure, err)
		return back[margin.Angle] - start[margin.Angle]
	}
	// An error in a path grows with the angle as it runs back.
	rough := max(100*roughPath*math.Exp(floor[margin.Angle]-p.ceiling), finePath)
	miss := func(final float64) float64 {
		if gap := missAt(final, rough); math.Abs(gap) > 0.01 {
			return gap
		}
		return missAt(final, finePath)
	}

	best, bestFinal := math.Inf(1), 0.0
	finals := finalAngles(floor[margin.Angle], p.ceiling)
	wasShort := true // No policy gets below the first.
	for i := 1; i < len(finals) && failure == nil; i++ {
		short := miss(finals[i]) < 0
		if short != wasShort {
			final, err := numeric.Root(miss, finals[i-1], finals[i], finePath)
			missAt(final, finePath)
			failure = cmp.Or(failure, err)
			if cost := -back[margin.Mistakes] - t.Problem.Delta*back[margin.Queries]; cost < best {
				best, bestFinal = cost, final
			}
		}
		wasShort = short
	}
	if failure != nil || math.IsInf(best, 1) {
		return Result{}, cmp.Or(failure, fail.NoAnswer("no path of the maximum principle arrives at the start"))
	}
	policy, err := p.policy(ctx, string(Optimum), margin.Vector{margin.Angle: bestFinal})
	return Result{Policy: policy, Estimate: best, Stop: Solved}, err
}

// finalAngles is the grid of z that is scanned for roots. The ceiling can be a
// root itself, that of never querying, so it has a cell of its own.
func finalAngles(floor, ceiling float64) (grid []float64) {
	const cells, sliver = 16, 1e-6
	floor -= sliver + (ceiling-floor)/100
	for i := range cells + 1 {
		grid = append(grid, floor+(ceiling-floor)*(1-sliver)*float64(i)/cells)
	}
	return append(grid, ceiling)
}
