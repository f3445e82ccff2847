package verify_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"slices"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/claims"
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

// The built-in claims run from Go as they do from the command line.
func ExampleRun() {
	chosen := slices.DeleteFunc(claims.All(), func(c verify.Claim) bool { return c.ID != "limit/adatron-inner" })
	results, err := verify.Run(context.Background(), chosen, verify.Env{}, nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, r := range results {
		fmt.Println(r.Claim.ID, r.Verdict)
	}
	// Output: limit/adatron-inner pass
}
