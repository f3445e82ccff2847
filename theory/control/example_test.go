package control_test

import (
	"context"
	"fmt"
	"log"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/control"
)

// How much does the myopic policy lose against the best of all policies?
func ExampleOptimize() {
	task := control.Task{
		Problem:   model.Problem{Rule: model.Adatron{}, Eta: 0.5, Delta: 0.3, Q0: 0.15},
		Objective: control.Cost, Horizon: 20,
	}
	results, err := control.Optimize(context.Background(), task, control.Myopic, control.Optimum)
	if err != nil {
		log.Fatal(err)
	}
	for _, r := range results {
		fmt.Printf("%s: %.3f\n", r.Family, r.Value)
	}
	// Output:
	// myopic: 4.812
	// optimum: 4.342
}
