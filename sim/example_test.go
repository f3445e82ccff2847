package sim_test

import (
	"context"
	"fmt"
	"log"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
)

// Many runs of SGD in 500 dimensions. The digits printed are far above the standard error.
func ExampleEnsemble() {
	p := model.Problem{Rule: model.Adatron{}, Policy: model.Inner{K: 1}, Eta: 1, Delta: 0.1, Q0: 1}
	summary, err := sim.Ensemble(context.Background(), p, sim.Options{D: 500, Runs: 1000, Times: []float64{1, 5}})
	if err != nil {
		log.Fatal(err)
	}
	for _, mean := range summary.Mean {
		fmt.Printf("t = %g: error %.2f\n", mean.T, mean.Error)
	}
	// Output:
	// t = 1: error 0.46
	// t = 5: error 0.30
}
