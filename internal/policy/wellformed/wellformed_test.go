package wellformed_test

import (
	"math"
	"strings"
	"testing"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/policy/formula"
	"github.com/margincheck/margincheck/internal/policy/wellformed"
	"github.com/margincheck/margincheck/model"
)

// otherRate makes the promises of a formula, but has another rate.
type otherRate struct {
	*formula.Policy
	rate func(s model.State, margin float64) float64
}

func (p otherRate) Rates(s model.State, margin float64, _, wrong bool) model.Memory {
	return model.Memory{1 + numeric.Indicator(wrong)*p.rate(s, margin)}
}

func TestThePromisesOfAPolicyAreTriedOnItsRates(t *testing.T) {
	declared, err := formula.Compile("abs(margin) < s; s(0) = 1; ds/dt = 1 + wrong*(s > 2)", formula.Constants{})
	if err != nil {
		t.Fatal(err)
	}
	for broken, rate := range map[string]func(s model.State, margin float64) float64{
		"":      func(s model.State, _ float64) float64 { return numeric.Indicator(s.Memory[0] > 2) },
		"jumps": func(s model.State, _ float64) float64 { return numeric.Indicator(s.Memory[0] > 1.5) },
		"edges": func(_ model.State, margin float64) float64 { return numeric.Indicator(math.Abs(margin) > 0.3) },
		"blind": func(s model.State, _ float64) float64 { return s.Overlap },
	} {
		p := model.Problem{Rule: model.Adatron{}, Policy: otherRate{declared, rate}, Eta: 1, Q0: 1}
		findings, err := wellformed.Check(t.Context(), p, 2, 1)
		if err != nil || len(findings) != 6 {
			t.Fatalf("got %v and %v", findings, err)
		}
		for _, f := range findings {
			if (f.Err != nil) != (f.ID == broken) || f.Err != nil && !strings.Contains(f.Err.Error(), "rate of s") {
				t.Errorf("with %q broken, %s gives %v", broken, f.ID, f.Err)
			}
		}
	}
}
