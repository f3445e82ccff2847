package verify_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/verify"
)

// A policy written once drives both the ODE and the simulation.
func ExampleConverge() {
	bell := model.PolicyFunc(func(s model.State, margin float64) float64 {
		return math.Exp(-margin * margin / s.Norm2)
	})
	problem := model.Problem{Rule: model.Adatron{}, Policy: bell, Eta: 1, Delta: 0.1, Q0: 1}
	study, err := verify.Converge(context.Background(), problem, verify.Design{
		Dims: []int{50, 200, 800},
		Sim:  sim.Options{Runs: 1000, Times: []float64{2}},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s: the query rate tends to %.4f\n", study.Verdict, study.Orders[model.Queries].Limit/2)
	// Output: pass: the query rate tends to 0.5774
}
