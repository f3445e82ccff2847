package theory_test

import (
	"math"
	"testing"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
)

// twoRates queries at one rate until Q = at, and then at another.
type twoRates struct{ first, at, second float64 }

func (p twoRates) Prob(s model.State, _ float64) float64 {
	if s.Queries < p.at {
		return p.first
	}
	return p.second
}

func (twoRates) Edges(dst []float64, _ model.State) []float64 { return dst }
func (p twoRates) Switches(dst []float64, s model.State) []float64 {
	return append(dst, s.Queries-p.at)
}

// The time of the switch is negative binomial, and the later queries are binomial.
func TestVarianceOfQueriesAcrossASwitch(t *testing.T) {
	const horizon = 2
	for _, policy := range []twoRates{{0.4, 0.5, 0.9}, {0.8, 1, 0.1}, {0.4, 0.5, 0}} {
		p := model.Problem{Rule: model.Adatron{}, Policy: policy, Eta: 1, Q0: 1}
		spreads, err := theory.Fluctuations(t.Context(), p, []float64{horizon})
		if err != nil {
			t.Fatal(err)
		}
		a, b := policy.first, policy.second
		want := b*b*policy.at*(1-a)/(a*a) + b*(1-b)*(horizon-policy.at/a)
		if got := spreads[0].Of(model.Queries, model.Queries); !(math.Abs(got-want) <= 1e-6*want) {
			t.Errorf("%+v: d·Var Q = %.9g, want %.9g", policy, got, want)
		}
	}
}
