package boundary

import (
	"context"
	"math/rand/v2"

	"github.com/margincheck/margincheck/internal/boundary"
	"github.com/margincheck/margincheck/internal/boundary/oracle"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

// The two sides share no type. This file translates between them, and draws their inputs.

// A search is one side of a claim about grids.
type search func(ctx context.Context, g boundary.Grid, bound boundary.Bound) (boundary.Heights, error)

func direct(f func(boundary.Grid, boundary.Bound) boundary.Heights) search {
	return func(_ context.Context, g boundary.Grid, bound boundary.Bound) (boundary.Heights, error) {
		return f(g, bound), nil
	}
}

func limited(f func(context.Context, boundary.Grid, boundary.Bound, bool) (boundary.Heights, error)) search {
	return func(ctx context.Context, g boundary.Grid, bound boundary.Bound) (boundary.Heights, error) {
		return f(ctx, g, bound, false)
	}
}

var (
	greedy      = direct(boundary.Greedy)
	isotonic    = direct(boundary.Isotonic)
	equalWeight = limited(boundary.EqualWeight)
	monotone    = limited(boundary.Monotone)
	general     = limited(boundary.General)
)

// on runs the search, and has the other side count what its boundary selects.
func (s search) on(ctx context.Context, p oracle.Problem) oracle.Outcome {
	return p.Recount(claim.Must(s(ctx, gridOf(p.P, p.N), boundOf(p.Sigma))))
}

// strict is a planted fault: the search tests the bound with > for ≥.
func (s search) strict() search {
	return func(ctx context.Context, g boundary.Grid, bound boundary.Bound) (boundary.Heights, error) {
		return s(ctx, g, justAbove(bound))
	}
}

func justAbove(b boundary.Bound) boundary.Bound {
	return boundary.Bound{Num: b.Num<<30 + 1, Den: b.Den << 30}
}

func boundOf(s oracle.Sigma) boundary.Bound {
	return boundary.Bound{Num: uint64(s[0]), Den: uint64(s[1])}
}

func gridOf(p, n [][]int) boundary.Grid {
	g := make(boundary.Grid, len(p))
	for i := range p {
		for j := range p[i] {
			g[i] = append(g[i], boundary.Tally{TP: p[i][j], Count: n[i][j]})
		}
	}
	return g
}

func rowsOf(d oracle.Data) []boundary.Row {
	rows := make([]boundary.Row, len(d.Label))
	for i, label := range d.Label {
		rows[i] = boundary.Row{Score: d.Score[i], Uncertainty: d.Uncertainty[i], Positive: label == 1}
	}
	return rows
}

// drawSigma keeps denominators small, so that selections often meet the bound exactly.
func drawSigma(r *rand.Rand) oracle.Sigma {
	den := 2 + r.Int64N(9)
	return oracle.Sigma{1 + r.Int64N(den), den}
}

// shape is the largest grid to draw.
type shape struct {
	levels, bins, cell int
	equal              bool // otherwise cells vary, and some are empty
}

func (s shape) draw(r *rand.Rand) oracle.Problem {
	p := oracle.Problem{Sigma: drawSigma(r)}
	bins, rows := 1+r.IntN(s.bins), 1+r.IntN(s.cell)
	for range 1 + r.IntN(s.levels) {
		positives, sizes := make([]int, bins), make([]int, bins)
		for j := range bins {
			if !s.equal {
				rows = r.IntN(s.cell + 1)
			}
			positives[j], sizes[j] = r.IntN(rows+1), rows
		}
		p.P, p.N = append(p.P, positives), append(p.N, sizes)
	}
	return p
}

// drawData draws up to 40 rows. Each axis has a few distinct values, or hardly any ties.
func drawData(r *rand.Rand) (d oracle.Data) {
	distinct := []int{1, 3, 11, 1 << 30}
	scores, uncertainties := distinct[r.IntN(len(distinct))], distinct[r.IntN(len(distinct))]
	for range 1 + r.IntN(40) {
		d.Score = append(d.Score, float64(r.IntN(scores))/10)
		d.Uncertainty = append(d.Uncertainty, -float64(r.IntN(uncertainties))/7)
		d.Label = append(d.Label, r.IntN(2))
	}
	return d
}
