package stream_test

import (
	"context"
	"fmt"
	"log"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim/stream"
)

// Does a shrinking threshold, once tuned, beat buying every label?
func ExampleCompare() {
	at := func(k []float64) (stream.Method, error) {
		policy := model.KOverT{K: k[0]}
		return stream.Method{Name: policy.String(), Policy: policy}, nil
	}
	shrinking := stream.Family{At: at, Parameters: []stream.Parameter{{Values: []float64{0.1, 4, 100}}}}
	shrinking.Method, _ = at([]float64{1})
	always := stream.Family{Method: stream.Method{Name: "all", Policy: model.All{}}}

	// For your own rows, pass the result of stream.Prepare in place of the Gaussian.
	results, err := stream.Compare(context.Background(), stream.Gaussian{D: 50, Rows: 2000},
		[]stream.Contest{{Delta: 0.2, Families: []stream.Family{shrinking, always}}},
		stream.Options{Learner: stream.Learner{Rule: model.Adatron{}, Eta: 1, Q0: 1}, Shuffles: 20, TuningShuffles: 10})
	if err != nil {
		log.Fatal(err)
	}
	for _, r := range results[0] {
		fmt.Printf("%s costs %.1f a row; clearly worse than the best: %v\n", r.Method.Name, r.Cost.Mean,
			r.Excess.Low > 0)
	}
	// Output:
	// k-over-t:4 costs 0.1 a row; clearly worse than the best: false
	// all costs 0.2 a row; clearly worse than the best: true
}
