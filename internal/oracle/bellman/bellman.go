// Package bellman finds the best margin policy for Adatron by dynamic
// programming on a grid in (t, θ). It is the second side of theory/control's
// optimum, and takes nothing from the theory but [theory.Drift].
//
// The margins are cut into cells, and every state chooses any set of them. The
// scheme is monotone, so it converges to the global optimum, at first order.
package bellman

import (
	"context"
	"math"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
)

// cell holds what querying one cell of margins does in unit time.
type cell struct{ queries, saved, fall float64 } // labels, mistakes avoided, and fall of the error

// grid has the cells at errors 0, spacing, 2·spacing, … up to that of the start.
type grid struct {
	cells   [][]cell
	spacing float64
}

// Solver holds three grids, each twice as fine as the one before.
type Solver struct {
	grids [3]grid
	speed float64 // bounds the fall of the error in unit time
}

// New tabulates the drift at up to 4n angles and 2n cells of margins, for an even n. The error
// must never rise, so it needs Adatron with η ≤ 2. The price and the policy are ignored.
func New(ctx context.Context, p model.Problem, n int) (*Solver, error) {
	if err := p.Only("dynamic programming", 0); err != nil {
		return nil, err
	}
	if !model.SameRule(p.Rule, model.Adatron{}) || p.Eta > 2 || n < 2 || n%2 != 0 {
		return nil, fail.Invalid("dynamic programming needs adatron, η ≤ 2 and an even size")
	}
	var s Solver
	for level := range s.grids {
		angles := n << level
		g := grid{cells: make([][]cell, angles+1), spacing: p.Start().Angle() / math.Pi / float64(angles)}
		for i := 1; i <= angles; i++ {
			cells, err := tabulate(p, float64(i)*g.spacing, angles/2)
			if err != nil {
				return nil, err
			}
			var speed float64
			for _, c := range cells {
				speed += c.fall
			}
			g.cells[i], s.speed = cells, max(s.speed, speed)
		}
		s.grids[level] = g
	}
	return &s, ctx.Err()
}

// tabulate cuts the margins evenly in √u, to resolve the narrow bands of small angles.
func tabulate(p model.Problem, generalisation float64, count int) ([]cell, error) {
	const lastEdge, beyondAll = 4, 40
	sin, cos := math.Sincos(math.Pi * generalisation)
	cells, lo := make([]cell, count), 0.0
	for j := range cells {
		hi := lastEdge * math.Pow(float64(j+1)/float64(count), 2)
		if j == count-1 {
			hi = beyondAll
		}
		p.Policy = model.Band{Lo: lo, Hi: hi}
		rate, err := theory.Drift(p, model.State{Norm2: 1, Overlap: cos, Perp: sin})
		if err != nil {
			return nil, err
		}
		cells[j], lo = cell{rate.Queries, generalisation - rate.Mistakes, -rate.Error}, hi
	}
	return cells, nil
}

// prices define the objective label·Q + mistake·M + final·ε(T).
type prices struct{ label, mistake, final float64 }

// least steps Bellman's equation back from the horizon. Between two angles of
// the grid the value is linear, so each cell can be decided alone.
func (g grid) least(p prices, horizon float64, steps int) float64 {
	value := make([]float64, len(g.cells))
	for i := range value {
		value[i] = p.final * float64(i) * g.spacing
	}
	for range steps {
		for i := len(value) - 1; i > 0; i-- {
			slope := (value[i] - value[i-1]) / g.spacing
			rate := p.mistake * float64(i) * g.spacing
			for _, c := range g.cells[i] {
				if change := p.label*c.queries - p.mistake*c.saved - slope*c.fall; change < 0 {
					rate += change
				}
			}
			value[i] += rate * horizon / float64(steps)
		}
	}
	return value[len(value)-1]
}

// Estimate is a value extrapolated from the two finer grids. Its Error is the
// distance from the one that the two coarser grids give.
type Estimate struct{ Value, Error float64 }

func (s *Solver) extrapolate(horizon float64, solve func(g grid, steps int) float64) Estimate {
	steps := int(horizon*s.speed/s.grids[0].spacing) + 1 // No step may cross a whole spacing.
	var v [3]float64
	for level, g := range s.grids {
		v[level] = solve(g, steps<<level)
	}
	return Estimate{2*v[2] - v[1], math.Abs(2*v[2] - 3*v[1] + v[0])}
}

// Cost returns the least M + ΔQ.
func (s *Solver) Cost(delta, horizon float64) Estimate {
	return s.extrapolate(horizon, func(g grid, steps int) float64 {
		return g.least(prices{label: delta, mistake: 1}, horizon, steps)
	})
}

// Error returns the greatest of the lower bounds min(ε + λQ) − λ·budget·horizon
// on the error under a budget. They are concave in the price λ.
func (s *Solver) Error(budget, horizon float64) Estimate {
	return s.extrapolate(horizon, func(g grid, steps int) float64 {
		shortfall := func(logPrice float64) float64 {
			price := math.Exp(logPrice)
			return price*budget*horizon - g.least(prices{label: price, final: 1}, horizon, steps)
		}
		const least, most, inside = -14, 2, 2 - 16/math.Phi // of ln λ
		return -numeric.GoldenSection(shortfall,
			numeric.Probe{X: least}, numeric.Probe{X: inside, F: shortfall(inside)}, numeric.Probe{X: most},
			func(left, _, right numeric.Probe) bool { return right.X-left.X <= 1e-3 }).F
	})
}
