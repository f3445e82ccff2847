package theory_test

import (
	"context"
	"fmt"
	"log"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
)

// Under the myopic policy the error falls as 1/t, while the labels grow only as ln t.
func ExampleLimit() {
	p := model.Problem{Rule: model.Adatron{}, Policy: model.MyopicCost(0.1, model.Noise{}), Eta: 1, Delta: 0.1, Q0: 1}
	limit, err := theory.Limit(context.Background(), p, []float64{1e3, 1e6, 1e9})
	if err != nil {
		log.Fatal(err)
	}
	for _, at := range limit.Points {
		fmt.Printf("t = %.0e: error %.2e, labels %.1f·d\n", at.T, at.Error, at.Queries)
	}
	// Output:
	// t = 1e+03: error 2.45e-03, labels 39.9·d
	// t = 1e+06: error 2.46e-06, labels 94.5·d
	// t = 1e+09: error 2.46e-09, labels 149.2·d
}

// How far does one run stray from the limit?
func ExampleFluctuations() {
	p := model.Problem{Rule: model.Adatron{}, Policy: model.Inner{K: 1}, Eta: 1, Delta: 0.1, Q0: 1}
	covariances, err := theory.Fluctuations(context.Background(), p, []float64{10})
	if err != nil {
		log.Fatal(err)
	}
	for _, d := range []int{100, 10_000} {
		fmt.Printf("d = %d: the error has a spread of %.2g\n", d, covariances[0].SD(model.Error, d))
	}
	// Output:
	// d = 100: the error has a spread of 0.014
	// d = 10000: the error has a spread of 0.0014
}

// What will a simulation in 20 dimensions show?
func ExampleAtDimension() {
	p := model.Problem{Rule: model.Adatron{}, Policy: model.Inner{K: 1}, Eta: 1, Delta: 0.1, Q0: 1}
	runs, err := theory.AtDimension(context.Background(), p, 20, []float64{10})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("the error is %.4f ± %.3f\n", runs.Mean[0].Error, runs.SD[0].Error)
	// Output: the error is 0.1634 ± 0.032
}
