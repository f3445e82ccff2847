package selftrain

import (
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/selftrain"
	"github.com/margincheck/margincheck/internal/selftrain/oracle"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

type eceFunc func(confidence []float64, correct []bool, bins int) float64

func calibrationClaim() verify.Claim {
	closedOnLeft := func(confidence []float64, correct []bool, bins int) float64 {
		nudged := make([]float64, len(confidence))
		for i, c := range confidence {
			nudged[i] = math.Nextafter(c, 1)
		}
		return binnedECE(nudged, correct, bins)
	}
	return claim.New(verify.Claim{
		ID: "selftrain/calibration", Source: claim.Derived,
		Statement: "The calibration error of the reliability diagram is Σ |sum of a bin's residuals| / n.",
		Sides: [2]string{
			"weighted gaps between accuracy and confidence", "residuals summed between the bins' edges",
		},
	}, calibration, binnedECE, map[string]eceFunc{"bins are closed on the left": closedOnLeft})
}

func binnedECE(confidence []float64, correct []bool, bins int) float64 {
	diagram := make(selftrain.Reliability, bins)
	for i, c := range confidence {
		diagram.Add(c, correct[i])
	}
	return diagram.ECE()
}

func calibration(t *claim.T, ece eceFunc) {
	r := rng.New(t.Seed)
	confidence, correct := make([]float64, 1000), make([]bool, 1000)
	for i := range confidence {
		confidence[i] = r.Float64()
		if i%2 == 0 {
			confidence[i] = math.Round(16*confidence[i]) / 16 // On edges, 0 and 1 included.
		}
		correct[i] = r.Float64() < 0.25+confidence[i]/2
	}
	for _, bins := range []int{1, 4, 10, 16, 2000} {
		t.Add(check.Close(fmt.Sprintf("%d bins", bins),
			ece(confidence, correct, bins), oracle.ECE(confidence, correct, bins), rounding, "rounding"))
	}
}
