package boundary

import (
	"context"
	"math/rand/v2"

	"github.com/margincheck/margincheck/internal/boundary"
	"github.com/margincheck/margincheck/internal/boundary/oracle"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

func exampleClaims() []verify.Claim {
	return []verify.Claim{
		claim.New(verify.Claim{
			ID: "boundary/rate-order", Source: paper,
			Statement: "Ranking cells by their rate of positives is not optimal: " +
				"on one grid it selects 10 positives in 20 rows, and the optimum 11 in 24.",
			Sides: [2]string{"the searches", "every boundary"},
		}, rateOrder, general, map[string]search{"cells are ranked by rate": isotonic}),
		claim.New(verify.Claim{
			ID: "boundary/subset-sum", Source: reconstructed,
			Statement: "The best boundary on unequal cells solves subset sum, so the problem is NP-hard.",
			Sides:     [2]string{"the general DP on the reduction", "every subset"},
		}, onDraws("sets", subsetSum), general, map[string]search{"the bound is strict": general.strict()}),
		claim.New(verify.Claim{
			ID: "boundary/threshold-beats-grid", Source: claim.Derived,
			Statement: "A single threshold can beat the optimum of a coarse grid, because it may cut inside a bin.",
			Sides:     [2]string{"ST and the DP", "a recount at every score, and every boundary"},
		}, thresholdBeatsGrid, 2, map[string]int{"each row has its own bin": 4}),
	}
}

func rateOrder(t *claim.T, exact search) {
	p := oracle.Problem{P: [][]int{{10}, {5}, {1}}, N: [][]int{{20}, {15}, {4}}, Sigma: oracle.Sigma{9, 20}}
	dp, gmt, mist := exact.on(t.Ctx, p), greedy.on(t.Ctx, p), isotonic.on(t.Ctx, p)
	optimum := p.Optimum()
	t.Add(
		exactly("positives of the optimum", optimum.TP, 11), exactly("rows of the optimum", optimum.Count, 24),
		exactly("positives of the DP", dp.TP, optimum.TP), exactly("rows of the DP", dp.Count, optimum.Count),
		exactly("positives of GMT", gmt.TP, 10), exactly("positives of MIST", mist.TP, 10))
}

// subsetSum has a one-bin level with a positives in 3a rows for each item a, and
// one with T in T. At precision 1/2 the items chosen may then sum to at most T.
func subsetSum(ctx context.Context, r *rand.Rand, exact search) bool {
	target := 1 + r.IntN(200)
	p := oracle.Problem{P: [][]int{{target}}, N: [][]int{{target}}, Sigma: oracle.Sigma{1, 2}}
	items := make([]int, 1+r.IntN(10))
	for i := range items {
		items[i] = 1 + r.IntN(60)
		p.P, p.N = append(p.P, []int{items[i]}), append(p.N, []int{3 * items[i]})
	}
	return exact.on(ctx, p).TP == target+oracle.LargestSubsetSum(items, target)
}

// thresholdBeatsGrid has the three highest of eight scores positive. Two levels
// of two bins must take them with a negative, or leave one of them out.
func thresholdBeatsGrid(t *claim.T, bins int) {
	d := oracle.Data{
		Score:       []float64{1, 2, 3, 4, 5, 6, 7, 8},
		Uncertainty: []float64{1, 5, 2, 6, 3, 7, 4, 8},
		Label:       []int{0, 0, 0, 0, 0, 1, 1, 1},
	}
	sigma := oracle.Sigma{9, 10}
	f := claim.Must(boundary.Fit(t.Ctx, rowsOf(d), boundary.Settings{
		Bound: boundOf(sigma), Scheme: boundary.UncScore, Levels: 2, Bins: bins, Methods: boundary.Methods(),
	}))
	st, dp := f.InSample.Selected[boundary.ST].TP, f.InSample.Selected[boundary.DP].TP
	t.Add(
		exactly("positives of ST", st, d.BestThreshold(sigma).TP),
		exactly("positives of the DP", dp, d.Problem("unc-score", 2, bins, sigma).Optimum().TP),
		check.Below("the DP against ST", float64(dp), float64(st), 0, "whole numbers, so exact"))
}
