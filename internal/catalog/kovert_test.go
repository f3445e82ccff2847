package catalog_test

import (
	"errors"
	"math"
	"testing"

	"github.com/margincheck/margincheck/internal/catalog"
	"github.com/margincheck/margincheck/model"
)

func TestKOverTTakesItsConstantFromALaw(t *testing.T) {
	for _, c := range []struct {
		text              string
		eta, delta, q0, k float64
		warnings          int
	}{
		{"k-over-t:9", 1, 0.1, 4, 9, 0},
		{"k-over-t:myopic", 2, 0.1, 1, 7.9989598, 0},
		{"k-over-t: Best", 2, 0.1, 4, 2 * 8.836698, 0},
		{"k-over-t:myopic", 2, 0.4, 1, 15.417435, 1},
		{"k-over-t:best", 1, 0.3, 1, 9.988507, 1},
	} {
		p := model.Problem{Rule: model.Adatron{}, Eta: c.eta, Delta: c.delta, Q0: c.q0}
		p, warnings, err := catalog.WithPolicy(t.Context(), p, c.text, 10)
		policy, _ := p.Policy.(model.KOverT)
		if err != nil || !(math.Abs(policy.K/c.k-1) < 1e-6) || len(warnings) != c.warnings {
			t.Errorf("%+v: got %v, %q, %v", c, p.Policy, warnings, err)
		}
	}
	p := model.Problem{Rule: model.Adatron{}, Eta: 2, Delta: 0.5, Q0: 1}
	for text, kind := range map[string]error{"k-over-t:myopic": model.ErrNoAnswer, "k-over-t:worst": model.ErrInvalid} {
		if _, _, err := catalog.WithPolicy(t.Context(), p, text, 10); !errors.Is(err, kind) {
			t.Errorf("%s: got %v, want %v", text, err, kind)
		}
	}
}

// Under flips K° is the t_threshold_over_sqrt_q of the reference values.
func TestKOverTKnowsOfFlipsAndRefusesProbitNoise(t *testing.T) {
	p := model.Problem{Rule: model.Adatron{}, Eta: 1, Delta: 0.25, Q0: 1, Noise: model.Noise{Flip: 0.1}}
	got, _, err := catalog.WithPolicy(t.Context(), p, "k-over-t:myopic", 10)
	if policy, _ := got.Policy.(model.KOverT); err != nil || !(math.Abs(policy.K-16.262481158) < 1e-7) {
		t.Errorf("got %v, %v", got.Policy, err)
	}
	p.Noise.Sigma = 0.5
	if _, _, err := catalog.WithPolicy(t.Context(), p, "k-over-t:best", 10); !errors.Is(err, model.ErrNoAnswer) {
		t.Errorf("under probit noise: got %v", err)
	}
}
