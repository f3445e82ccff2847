package model_test

import (
	"context"
	"fmt"
	"log"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
)

// SquaredHinge learns until the margin reaches 1.
type SquaredHinge struct{}

func (SquaredHinge) Loss(h float64) float64 { return max(1-h, 0) * max(1-h, 0) / 2 }
func (SquaredHinge) Gain(h float64) float64 { return max(1-h, 0) }

// Kinks is optional. It spares the ODE a scan of the gain.
func (SquaredHinge) Kinks() []float64 { return []float64{1} }

// A rule of one's own goes wherever a built-in one does.
func ExampleRule() {
	for _, rule := range []model.Rule{model.Adatron{}, SquaredHinge{}} {
		p := model.Problem{Rule: rule, Policy: model.All{}, Eta: 0.5, Q0: 1}
		limit, err := theory.Limit(context.Background(), p, []float64{10})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%T: error %.3f\n", rule, limit.Points[0].Error)
	}
	// Output:
	// model.Adatron: error 0.196
	// model_test.SquaredHinge: error 0.090
}

// The myopic policy asks for a label only near the boundary, where a mistake is likelier than Δ.
func ExampleMyopicCost() {
	policy, state := model.MyopicCost(0.1, model.Noise{}), model.State{Norm2: 1, Overlap: 0.8, Perp: 0.6}
	fmt.Println(policy.Prob(state, 0.9), policy.Prob(state, 1))
	// Output: 1 0
}
