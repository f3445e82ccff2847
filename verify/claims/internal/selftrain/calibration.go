package selftrain

import (
	"context"
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/selftrain"
	oracle "github.com/margincheck/margincheck/internal/selftrain/oracle"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

func calibrationClaims() []verify.Claim {
	closedOnLeft := func(confidence []float64, correct []bool, bins int) float64 {
		nudged := make([]float64, len(confidence))
		for i, c := range confidence {
			nudged[i] = math.Nextafter(c, 1)
		}
		return binnedECE(nudged, correct, bins)
	}
	return []verify.Claim{{
		ID: "selftrain/calibration", Source: derived,
		Statement: "The calibration error of the reliability diagram is the summed size of each bin's residuals, over n.",
		Sides:     [2]string{"weighted gaps between accuracy and confidence", "residuals summed between the bins' edges"},
		Test:      calibration(binnedECE),
		Faults:    []verify.Fault{{Name: "bins are closed on the left", Test: calibration(closedOnLeft)}},
	}}
}

func binnedECE(confidence []float64, correct []bool, bins int) float64 {
	diagram := make(selftrain.Reliability, bins)
	for i, c := range confidence {
		diagram.Add(c, correct[i])
	}
	return diagram.ECE()
}

func calibration(ece func([]float64, []bool, int) float64) verify.Test {
	return func(_ context.Context, env verify.Env) (checks []verify.Check, _ error) {
		r := rng.New(env.Seed)
		confidence, correct := make([]float64, 1000), make([]bool, 1000)
		for i := range confidence {
			if confidence[i] = r.Float64(); i%2 == 0 {
				confidence[i] = math.Round(16*confidence[i]) / 16 // On edges, 0 and 1 included.
			}
			correct[i] = r.Float64() < 0.25+confidence[i]/2
		}
		for _, bins := range []int{1, 4, 10, 16, 2000} {
			checks = append(checks, check.Close(fmt.Sprintf("%d bins", bins),
				ece(confidence, correct, bins), oracle.ECE(confidence, correct, bins), rounding, "rounding"))
		}
		return checks, nil
	}
}
