package boundary

import (
	"context"
	"fmt"
	"math/rand/v2"

	oracle "github.com/margincheck/margincheck/internal/boundary/oracle"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

var (
	equalGrids   = shape{levels: 4, bins: 4, cell: 8, equal: true}
	unequalGrids = shape{levels: 4, bins: 4, cell: 12}
	largeGrids   = shape{levels: 8, bins: 20, cell: 20}
)

// onDraws counts the drawn cases in which a statement fails. It must hold in every one.
func onDraws(cases string, holds func(ctx context.Context, r *rand.Rand) (bool, error)) verify.Test {
	return func(ctx context.Context, env verify.Env) ([]verify.Check, error) {
		r := rand.New(rng.New(env.Seed))
		draws, failures := check.ByTier(env, 400, 10_000), 0
		for range draws {
			ok, err := holds(ctx, r)
			if err != nil {
				return nil, err
			}
			if !ok {
				failures++
			}
		}
		return []verify.Check{exactly(fmt.Sprintf("failures in %d drawn %s", draws, cases), failures, 0)}, ctx.Err()
	}
}

// searchClaim pairs a search with a brute force. Its faults are a strict bound, and a rival search in its place.
func searchClaim(c verify.Claim, grids shape, side search, want func(oracle.Problem) oracle.Outcome, rivalName string, rival search) verify.Claim {
	test := func(side search) verify.Test {
		return onDraws("grids", func(ctx context.Context, r *rand.Rand) (bool, error) {
			p := grids.draw(r)
			got, err := side.on(ctx, p)
			return got == want(p), err
		})
	}
	c.Test = test(side)
	c.Faults = []verify.Fault{{Name: "the bound is strict", Test: test(side.strict())}, {Name: rivalName, Test: test(rival)}}
	return c
}

func searchClaims() []verify.Claim {
	bestCutOff := func(p oracle.Problem) oracle.Outcome {
		best, _ := p.BestCutOff()
		return best
	}
	return []verify.Claim{
		searchClaim(verify.Claim{
			ID: "boundary/gmt", Source: reconstructed,
			Statement: "GMT finds the best threshold of each level taken alone.",
			Sides:     [2]string{"one sweep a level", "brute force on each level"},
		}, unequalGrids, greedy, oracle.Problem.LevelByLevel, "levels share their spare precision", general),
		searchClaim(verify.Claim{
			ID: "boundary/mist", Source: reconstructed,
			Statement: "MIST finds the best cut-off on the isotonic rates of all levels.",
			Sides:     [2]string{"pooling of adjacent violators", "the min-max formula, and every cut-off"},
		}, unequalGrids, isotonic, bestCutOff, "each level has its own cut-off", greedy),
		searchClaim(verify.Claim{
			ID: "boundary/equal-weight-dp", Source: reconstructed,
			Statement: "EW-DPMT finds the best boundary on a grid of equal cells.",
			Sides:     [2]string{"the DP over bins", "every boundary"},
		}, equalGrids, equalWeight, oracle.Problem.Optimum, "only monotone boundaries are tried", monotone),
		searchClaim(verify.Claim{
			ID: "boundary/monotone-dp", Source: reconstructed,
			Statement: "The monotone DP finds the best boundary that selects no more bins as uncertainty rises.",
			Sides:     [2]string{"the DP with suffix maxima", "every monotone boundary"},
		}, equalGrids, monotone, oracle.Problem.BestMonotone, "the constraint is dropped", equalWeight),
		searchClaim(verify.Claim{
			ID: "boundary/general-dp", Source: derived,
			Statement: "The general DP finds the best boundary on a grid of unequal and empty cells.",
			Sides:     [2]string{"the pruned DP over positives", "every boundary"},
		}, unequalGrids, general, oracle.Problem.Optimum, "cells are ranked by rate", isotonic),
		searchClaim(verify.Claim{
			ID: "boundary/general-dp-large", Source: derived,
			Statement: "Pruning costs the general DP nothing on grids too large for brute force.",
			Sides:     [2]string{"the pruned DP over positives", "the full table over rows"},
		}, largeGrids, general, oracle.Problem.OptimumByRows, "cells are ranked by rate", isotonic),
		{
			ID: "boundary/orderings", Source: derived,
			Statement: "In sample, GMT, MIST and the monotone DP are at most the optimum, and MIST is within one group of it.",
			Sides:     [2]string{"the searches", "every boundary"},
			Test:      orderings(isotonic),
			Faults:    []verify.Fault{{Name: "GMT is held to the guarantee of MIST", Test: orderings(greedy)}},
		},
	}
}

func orderings(mist search) verify.Test {
	return onDraws("grids", func(ctx context.Context, r *rand.Rand) (bool, error) {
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
			o, err := s.on(ctx, p)
			if err != nil {
				return false, err
			}
			found, holds = append(found, o.TP), holds && p.Sigma.Feasible(o) && o.TP <= optimum.TP
		}
		_, nextGroup := p.BestCutOff()
		return holds && (len(p.P) > 1 || found[0] == optimum.TP) &&
			optimum.TP < found[1]+max(nextGroup, 1) &&
			(!grids.equal || p.BestConstant().TP <= found[2]), nil
	})
}
