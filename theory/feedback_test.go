package theory_test

import (
	"math"
	"testing"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
)

// Under p = 1 − Q a surplus of labels damps itself: dΣ/dt = −2Σ + p(1 − p), with p = e⁻ᵗ.
func TestTheSpreadFeelsAPolicyThatReadsItsQueries(t *testing.T) {
	const horizon = 2
	policy := model.PolicyFunc(func(s model.State, _ float64) float64 { return min(max(1-s.Queries, 0), 1) })
	p := model.Problem{Rule: model.Adatron{}, Policy: policy, Eta: 1, Q0: 1}
	spreads, err := theory.Fluctuations(t.Context(), p, []float64{horizon})
	if err != nil {
		t.Fatal(err)
	}
	got, want := spreads[0].Of(model.Queries, model.Queries), math.Exp(-2*horizon)*(math.Expm1(horizon)-horizon)
	if !(math.Abs(got/want-1) < 1e-4) {
		t.Errorf("d Var Q = %.8g, want %.8g", got, want)
	}
}
