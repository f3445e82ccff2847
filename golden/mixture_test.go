package golden_test

import (
	"testing"

	"github.com/margincheck/margincheck/internal/files/mixturefile"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory/control"
	"github.com/margincheck/margincheck/verify/claimtest"
)

func TestMixtureIsAsRecorded(t *testing.T) {
	mixture, err := mixturefile.Read("../docs/examples/mixture.json")
	if err != nil {
		t.Fatal(err)
	}
	p := model.Problem{
		Rule: model.Perceptron{}, Policy: model.Inner{K: 0.5}, Eta: 1, Delta: 0.2, Q0: 1, Mixture: mixture,
	}
	values := map[string][]float64{}
	for _, engine := range []sim.Engine{sim.Vector, sim.Reduced} {
		summary, err := sim.Ensemble(t.Context(), p,
			sim.Options{D: 30, Runs: 5, Times: []float64{3}, Seed: 1, Engine: engine})
		if err != nil {
			t.Fatal(err)
		}
		values[string(engine)] = []float64{summary.Mean[0].Norm2, summary.Mean[0].Error, summary.Mean[0].Cost}
	}
	results, err := control.Optimize(t.Context(), control.Task{Problem: p, Objective: control.Cost, Horizon: 3},
		control.Random, control.ConstantInner)
	if err != nil {
		t.Fatal(err)
	}
	values["least costs"] = []float64{results[0].Value, results[1].Value}
	claimtest.Recorded(t, "testdata/mixture.json", values)
}
