// Package hjb finds the least cost M + ΔQ of any margin policy, for any rule on
// isotropic inputs, from the Hamilton–Jacobi–Bellman equation of the cost to come:
//
//	∂W/∂t + H = 0,   W(T) = 0,   H = the least, over policies, of d(cost)/dt + ∇W·(the drift).
//
// For any continuous, piecewise smooth W with W(T) = 0, every policy costs at least
//
//	W(0) + ∫ min (∂W/∂t + H) dt,
//
// with the minimum over the states that it can reach. So an approximate solution
// gives a lower bound. The minimum is sampled, which makes that a numerical
// certificate and not a proof. The method is in docs/schedules.md.
package hjb

import (
	"cmp"
	"context"
	"math"

	"github.com/margincheck/margincheck/model"
)

// Solution is W on a grid that moves with the reachable states.
type Solution struct {
	// Estimate is W at the start. It may lie on either side of the least cost.
	Estimate float64
	// Lower is the bound. It is far below the Estimate where W has kinks.
	Lower float64

	equation *equation
	mesh     mesh
	steps    []step // back from the horizon
}

const (
	// The cells along each axis. A pilot tells how many the bound needs, and the work allows.
	pilotCells, fewestCells, mostCells = 8, 14, 24
	// NarrowGap is the share of the cost by which a good bound falls short. A finer grid aims below it.
	NarrowGap, aimedGap = 2e-3, 8e-4
	// maxWork limits the evaluations of H, of some microseconds each.
	maxWork = 3_000_000
	// quadratureError is taken off the bound, relatively, since H has it too.
	quadratureError = 1e-5
)

// Solve returns an error if the reachable states do not fit a grid, as when q can
// run away, the rule reads the queries, or the work runs out. The problem must be
// valid, and have no policy.
func Solve(ctx context.Context, p model.Problem, horizon float64) (*Solution, error) {
	e := newEquation(p)
	slabs, err := e.enclose(ctx, horizon)
	if err != nil {
		return nil, err
	}
	cells := pilotCells
	s, err := e.solve(ctx, slabs, cells)
	for err == nil && (cells < fewestCells || s.gap() > NarrowGap) {
		// Where W is smooth enough, the gap falls about as the fourth power of the cells.
		needed := min(float64(cells)*math.Pow(s.gap()/aimedGap, 0.25), mostCells)
		next := e.affordable(len(slabs), s, cells, max(int(math.Ceil(needed)), fewestCells))
		if next < cells+2 {
			break
		}
		finer, err := e.solve(ctx, slabs, next)
		if err != nil {
			break
		}
		s, cells = finer, next
	}
	return s, cmp.Or(ctx.Err(), err)
}

func (s *Solution) gap() float64 {
	return (s.Estimate - s.Lower) / max(math.Abs(s.Estimate), math.SmallestNonzeroFloat64)
}

func (e *equation) solve(ctx context.Context, slabs []slab, cells int) (*Solution, error) {
	s, err := e.march(ctx, slabs, e.mesh(cells))
	if err != nil {
		return nil, err
	}
	shortfall, err := s.shortfall(ctx)
	s.Estimate, _ = s.at(0, e.start())
	s.Lower = s.Estimate - quadratureError*math.Abs(s.Estimate) - shortfall
	return s, err
}

// affordable returns the most cells, up to those wanted, whose march and bound fit the
// work that is left. It judges by a solution on fewer cells.
func (e *equation) affordable(slabs int, coarse *Solution, fewer, wanted int) (cells int) {
	for cells = wanted; cells > fewer; cells-- {
		// About half a step of each slab is lost to its end, and the rest shrink with the cells.
		steps := slabs/2 + (len(coarse.steps)-slabs/2)*cells/fewer
		if m := e.mesh(cells); 3*steps*m.nodes()+(steps/stepsPerProbe+slabs/2)*m.doubled().nodes() <= e.workLeft*9/10 {
			break
		}
	}
	return cells
}

// mesh gives one axis more cells if it is the only one.
func (e *equation) mesh(cells int) mesh {
	if e.flat {
		return mesh{4 * cells, 0}
	}
	return mesh{cells, cells}
}
