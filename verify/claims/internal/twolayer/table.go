package twolayer

import (
	"math"

	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/reference"
	"github.com/margincheck/margincheck/internal/twolayer/study"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

func tableClaim() verify.Claim {
	halfTrained, linear := study.Paper(), study.Paper()
	halfTrained.Steps /= 2
	linear.Activation = model.Linear
	return claim.New(verify.Claim{
		ID: "twolayer/table", Source: paper, FullOnly: true,
		Statement: "The paper's network has the error, costs and overlaps that an independent implementation measured.",
		Sides:     [2]string{"100 networks trained here", "20 networks of an independent implementation"},
	}, tableTest, study.Paper(), map[string]study.Training{"half the training": halfTrained, "linear units": linear})
}

// measurement is a mean and a standard deviation over networks, rounded to Unit.
type measurement struct{ Mean, SD, Unit float64 }

// referenceTable is two-layer.json.
type referenceTable struct {
	Networks float64
	Error    measurement
	Rows     []struct {
		Delta                      float64
		Myopic, Threshold, Overlap measurement
	}
}

func tableTest(t *claim.T, training study.Training) {
	table := claim.Must(reference.Load[referenceTable]("two-layer.json"))
	o := study.Options{Training: training, Runs: 100, Samples: 1e5, Seed: t.Seed, Workers: t.Workers}
	for _, row := range table.Rows {
		o.Deltas = append(o.Deltas, row.Delta)
	}
	study := claim.Must(study.Run(t.Ctx, o))
	compare := func(name string, ours stats.Moments, theirs measurement) verify.Check {
		// The reference is itself a mean: allow three of its standard errors, and its rounding.
		s, spread := check.MeanOf(ours), theirs.SD+theirs.Unit/2
		s.Systematic = 3*spread/math.Sqrt(table.Networks) + theirs.Unit/2
		return s.Agrees(name, theirs.Mean, 3*spread)
	}
	t.Add(compare("error", study.ErrorRate, table.Error))
	for i, want := range table.Rows {
		got := study.Rows[i]
		t.Under("Δ = %g", want.Delta).Add(
			compare("myopic cost", got.MyopicCost, want.Myopic),
			compare("cost of the best threshold", got.ThresholdCost, want.Threshold),
			compare("overlap", got.Overlap, want.Overlap))
	}
}
