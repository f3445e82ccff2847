package policytest_test

import (
	"context"
	"fmt"
	"math"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/policytest"
)

// Shrinking queries when |ω| < K/(1 + Q): each label bought narrows the band.
type Shrinking struct{ K float64 }

func (p Shrinking) threshold(s model.State) float64 { return p.K / (1 + s.Queries) }

func (p Shrinking) Prob(s model.State, margin float64) float64 {
	if math.Abs(margin) < p.threshold(s) {
		return 1
	}
	return 0
}

func (p Shrinking) Edges(dst []float64, s model.State) []float64 { return append(dst, p.threshold(s)) }
func (p Shrinking) Reach(s model.State) (margin, until float64)  { return p.threshold(s), math.Inf(1) }
func (Shrinking) Blind() bool                                    { return true }

// Stale is Shrinking with an Edges that forgets to shrink.
type Stale struct{ Shrinking }

func (p Stale) Edges(dst []float64, _ model.State) []float64 { return append(dst, p.K) }

func ExampleTestPolicy() {
	fmt.Printf("%.5s\n", policytest.TestPolicy(context.Background(), Stale{Shrinking{K: 3}}))
	// Output: edges
}

// A short horizon and a coarse resolution make a quick test.
func ExampleTestProblem() {
	p := model.Problem{Rule: model.Adatron{}, Policy: Shrinking{K: 3}, Eta: 1, Delta: 0.1, Q0: 1}
	design := verify.Design{Sim: sim.Options{Times: []float64{2}}, Resolution: 0.05}
	fmt.Println(policytest.TestProblem(context.Background(), p, design))
	// Output: <nil>
}
