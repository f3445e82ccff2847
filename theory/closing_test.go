package theory_test

import (
	"math"
	"testing"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/model/catalog"
	"github.com/margincheck/margincheck/theory"
)

func TestNoSpreadIsPredictedOnceTheMyopicBandHasClosed(t *testing.T) {
	for _, rate := range []string{"0.05", "0.1", "0.2", "0.3"} {
		learner := model.Problem{Rule: model.Adatron{}, Eta: 0.5, Q0: 0.15}
		p, _, err := catalog.WithPolicy(t.Context(), learner, "myopic-budget:"+rate, 20)
		if err != nil {
			t.Fatal(err)
		}
		spreads, err := theory.Fluctuations(t.Context(), p, []float64{1, 20})
		if err != nil {
			t.Fatal(err)
		}
		if open, closed := spreads[0].SD(model.Error, 1), spreads[1].SD(model.Error, 1); !(open > 0) || !math.IsNaN(closed) {
			t.Errorf("rate %s: the spread is %g while the band is open, and %g after", rate, open, closed)
		}
	}
}
