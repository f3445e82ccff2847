package boundary

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/margincheck/margincheck/internal/boundary"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

type (
	cellFunc      func(boundary.Binning, boundary.Row) (level, bin int)
	thresholdFunc func([]boundary.Row, boundary.Bound) float64
)

func rowClaims() []verify.Claim {
	strict := func(rows []boundary.Row, bound boundary.Bound) float64 {
		return boundary.SingleThreshold(rows, justAbove(bound))
	}
	tiesGoDown := func(b boundary.Binning, row boundary.Row) (level, bin int) {
		row.Score = math.Nextafter(row.Score, math.Inf(-1))
		return b.Cell(row)
	}
	return []verify.Claim{
		claim.New(verify.Claim{
			ID: "boundary/binning", Source: reconstructed,
			Statement: "The stored edges of all three binnings put each row in the cell that its rank or span defines.",
			Sides:     [2]string{"a search in stored edges", "a count of ranks, or the formula of the span"},
		}, onDraws("tables", binnings), boundary.Binning.Cell, map[string]cellFunc{
			"a score on an edge goes in the lower bin": tiesGoDown,
		}),
		claim.New(verify.Claim{
			ID: "boundary/st", Source: reconstructed,
			Statement: "ST finds the best single threshold on the score, also when scores are tied.",
			Sides:     [2]string{"one sorted sweep", "a recount at every score"},
		}, onDraws("tables", singleThreshold), boundary.SingleThreshold, map[string]thresholdFunc{
			"the bound is strict": strict,
		}),
	}
}

func binnings(_ context.Context, r *rand.Rand, cell cellFunc) bool {
	d, levels, bins := drawData(r), 1+r.IntN(5), 1+r.IntN(10)
	rows := rowsOf(d)
	for _, scheme := range boundary.Schemes() {
		b := boundary.NewBinning(rows, scheme, levels, bins)
		wantLevel, wantBin := d.Cells(string(scheme), levels, bins)
		for i, row := range rows {
			if level, bin := cell(b, row); level != wantLevel[i] || bin != wantBin[i] {
				return false
			}
		}
	}
	return true
}

func singleThreshold(_ context.Context, r *rand.Rand, threshold thresholdFunc) bool {
	d, sigma := drawData(r), drawSigma(r)
	return d.AtLeast(threshold(rowsOf(d), boundOf(sigma))) == d.BestThreshold(sigma)
}
