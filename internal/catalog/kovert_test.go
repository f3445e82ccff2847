package catalog_test

import (
	"errors"
	"math"
	"testing"

	"github.com/margincheck/margincheck/internal/catalog"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
)

func TestKOverTTakesItsConstantFromALaw(t *testing.T) {
	for _, c := range []struct {
		text         string
		delta, q0, k float64
		warnings     int
	}{
		{"k-over-t:9", 0.1, 4, 9, 0},
		{"k-over-t:myopic", 0.1, 1, 7.9989598, 0},
		{"k-over-t: Best", 0.1, 4, 2 * 8.836698, 0},
		{"k-over-t:myopic", 0.4, 1, 15.417435, 1},
	} {
		p := model.Problem{Rule: model.Adatron{}, Eta: 2, Delta: c.delta, Q0: c.q0}
		p, warnings, err := catalog.WithPolicy(t.Context(), p, c.text, 10)
		policy, _ := p.Policy.(model.KOverT)
		if err != nil || !(math.Abs(policy.K/c.k-1) < 1e-6) || len(warnings) != c.warnings {
			t.Errorf("%+v: got %v, %q, %v", c, p.Policy, warnings, err)
		}
	}
}

// lateCost returns the ODE's cost per ln t.
func lateCost(t *testing.T, p model.Problem, policy model.Policy) float64 {
	p.Policy = policy
	const late = 1e11
	end, err := theory.Curve(t.Context(), p, []float64{late})
	if err != nil {
		t.Fatal(err)
	}
	rate, err := theory.Drift(p, end[0].State())
	if err != nil {
		t.Fatal(err)
	}
	return late * rate.Cost
}

// Away from η = 2 the final q is far from q0, and depends on K.
func TestKOverTIsBestOrMyopicAtAnyRate(t *testing.T) {
	for _, p := range []model.Problem{
		{Eta: 0.7, Delta: 0.005, Q0: 3, M0: 0.4},
		{Eta: 2.6, Delta: 0.05, Q0: 1},
	} {
		p.Rule = model.Adatron{}
		named := func(text string) model.KOverT {
			p, _, err := catalog.WithPolicy(t.Context(), p, text, 10)
			if err != nil {
				t.Fatal(err)
			}
			return p.Policy.(model.KOverT)
		}
		best := named("k-over-t:best")
		least := lateCost(t, p, best)
		for _, factor := range []float64{0.98, 1.02} {
			if other := lateCost(t, p, model.KOverT{K: factor * best.K}); !(least < other) {
				t.Errorf("%+v: K = %g costs %g per ln t, and %g times that K costs %g", p, best.K, least, factor, other)
			}
		}
		got, want := lateCost(t, p, named("k-over-t:myopic")), lateCost(t, p, model.MyopicCost(p.Delta, model.Noise{}))
		if !(math.Abs(got/want-1) < 1e-3) {
			t.Errorf("%+v: k-over-t:myopic costs %g per ln t, and the myopic policy %g", p, got, want)
		}
	}
}

func TestKOverTRefusesWhereItsLawFails(t *testing.T) {
	for name, change := range map[string]func(*model.Problem){
		"dear labels":       func(p *model.Problem) { p.Delta = 0.5 },
		"a stall or a jump": func(p *model.Problem) { p.Eta, p.M0 = 0.5, -0.9 },
		"probit noise":      func(p *model.Problem) { p.Noise.Sigma = 0.5 },
		"another rule":      func(p *model.Problem) { p.Rule = model.Perceptron{} },
	} {
		p := model.Problem{Rule: model.Adatron{}, Eta: 2, Delta: 0.1, Q0: 1}
		change(&p)
		if _, _, err := catalog.WithPolicy(t.Context(), p, "k-over-t:myopic", 10); !errors.Is(err, model.ErrNoAnswer) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
