package boundary

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/margincheck/margincheck/internal/boundary/oracle"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

var (
	equalGrids   = shape{levels: 4, bins: 4, cell: 8, equal: true}
	unequalGrids = shape{levels: 4, bins: 4, cell: 12}
	largeGrids   = shape{levels: 8, bins: 20, cell: 20}
)

// onDraws counts the drawn cases in which a statement fails. It must hold in every one.
func onDraws[Side any](cases string, holds func(context.Context, *rand.Rand, Side) bool) claim.Test[Side] {
	return func(t *claim.T, side Side) {
		r := rand.New(rng.New(t.Seed))
		draws, failures := check.ByTier(t.Env, 400, 10_000), 0
		for range draws {
			if !holds(t.Ctx, r, side) {
				failures++
			}
		}
		t.Add(exactly(fmt.Sprintf("failures in %d drawn %s", draws, cases), failures, 0))
	}
}

// against tests a search against brute force, on grids of this shape.
func (s shape) against(want func(oracle.Problem) oracle.Outcome) claim.Test[search] {
	return onDraws("grids", func(ctx context.Context, r *rand.Rand, side search) bool {
		p := s.draw(r)
		return side.on(ctx, p) == want(p)
	})
}

// faults returns the search with a strict bound, and a rival in its place.
func (s search) faults(rivalName string, rival search) map[string]search {
	return map[string]search{"the bound is strict": s.strict(), rivalName: rival}
}

func searchClaims() []verify.Claim {
	bestCutOff := func(p oracle.Problem) oracle.Outcome {
		best, _ := p.BestCutOff()
		return best
	}
	return []verify.Claim{
		claim.New(verify.Claim{
			ID: "boundary/gmt", Source: reconstructed,
			Statement: "GMT finds the best threshold of each level taken alone.",
			Sides:     [2]string{"one sweep a level", "brute force on each level"},
		}, unequalGrids.against(oracle.Problem.LevelByLevel), greedy,
			greedy.faults("levels share their spare precision", general)),
		claim.New(verify.Claim{
			ID: "boundary/mist", Source: reconstructed,
			Statement: "MIST finds the best cut-off on the isotonic rates of all levels.",
			Sides:     [2]string{"pooling of adjacent violators", "the min-max formula, and every cut-off"},
		}, unequalGrids.against(bestCutOff), isotonic,
			isotonic.faults("each level has its own cut-off", greedy)),
		claim.New(verify.Claim{
			ID: "boundary/equal-weight-dp", Source: reconstructed,
			Statement: "EW-DPMT finds the best boundary on a grid of equal cells.",
			Sides:     [2]string{"the DP over bins", "every boundary"},
		}, equalGrids.against(oracle.Problem.Optimum), equalWeight,
			equalWeight.faults("only monotone boundaries are tried", monotone)),
		claim.New(verify.Claim{
			ID: "boundary/monotone-dp", Source: reconstructed,
			Statement: "The monotone DP finds the best boundary that selects no more bins as uncertainty rises.",
			Sides:     [2]string{"the DP with suffix maxima", "every monotone boundary"},
		}, equalGrids.against(oracle.Problem.BestMonotone), monotone,
			monotone.faults("the constraint is dropped", equalWeight)),
		claim.New(verify.Claim{
			ID: "boundary/general-dp", Source: claim.Derived,
			Statement: "The general DP finds the best boundary on a grid of unequal and empty cells.",
			Sides:     [2]string{"the pruned DP over positives", "every boundary"},
		}, unequalGrids.against(oracle.Problem.Optimum), general,
			general.faults("cells are ranked by rate", isotonic)),
		claim.New(verify.Claim{
			ID: "boundary/general-dp-large", Source: claim.Derived,
			Statement: "Pruning costs the general DP nothing on grids too large for brute force.",
			Sides:     [2]string{"the pruned DP over positives", "the full table over rows"},
		}, largeGrids.against(oracle.Problem.OptimumByRows), general,
			general.faults("cells are ranked by rate", isotonic)),
		claim.New(verify.Claim{
			ID: "boundary/orderings", Source: claim.Derived,
			Statement: "In sample, GMT, MIST and the monotone DP never beat the optimum, " +
				"and MIST falls short by less than the first group of cells that it leaves out.",
			Sides: [2]string{"the searches", "every boundary"},
		}, onDraws("grids", orderings), isotonic, map[string]search{"GMT is held to the guarantee of MIST": greedy}),
	}
}

func orderings(ctx context.Context, r *rand.Rand, mist search) bool {
	grids := equalGrids
	grids.equal = r.IntN(2) == 0
	p := grids.draw(r)
	searches := []search{greedy, mist}
	if grids.equal {
		searches = append(searches, monotone)
	}
	optimum, holds := p.Optimum(), true
	var found []int
	for _, s := range searches {
		o := s.on(ctx, p)
		found, holds = append(found, o.TP), holds && p.Sigma.Feasible(o) && o.TP <= optimum.TP
	}
	_, nextGroup := p.BestCutOff()
	return holds && (len(p.P) > 1 || found[0] == optimum.TP) &&
		optimum.TP < found[1]+max(nextGroup, 1) &&
		(!grids.equal || p.BestConstant().TP <= found[2])
}
