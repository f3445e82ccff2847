package golden_test

import (
	"testing"

	"github.com/margincheck/margincheck/internal/twolayer/study"
	"github.com/margincheck/margincheck/verify/claimtest"
)

func TestTwoLayerStudyIsAsRecorded(t *testing.T) {
	training := study.Paper()
	training.D, training.Steps, training.Readout = 30, 120, []float64{1, 1, -0.5}
	study, err := study.Run(t.Context(), study.Options{
		Training: training, Deltas: []float64{0.3}, Runs: 3, Samples: 2000, Seed: 1,
	})
	if err != nil {
		t.Fatal(err)
	}
	row := study.Rows[0]
	claimtest.Recorded(t, "testdata/twolayer-study.json", map[string]float64{
		"error":       study.ErrorRate.Mean(),
		"myopic_cost": row.MyopicCost.Mean(), "threshold_cost": row.ThresholdCost.Mean(),
		"overlap": row.Overlap.Mean(), "query_rate": row.QueryRate.Mean(),
	})
}
