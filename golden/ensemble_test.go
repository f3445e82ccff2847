package golden_test

import (
	"cmp"
	"fmt"
	"testing"

	"github.com/margincheck/margincheck/internal/reference"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/verify/claimtest"
)

type setting = reference.Setting

var twoClouds = &model.Mixture{
	Variances: []float64{2, 0.5}, Weights: []float64{0.3, 0.7}, Means: [][]float64{{1, 0.2}, {0.5, -0.4}},
}

func problemOf(t *testing.T, s setting) model.Problem {
	t.Helper()
	s.Rule, s.Eta, s.Q0, s.Delta = cmp.Or(s.Rule, "adatron"), cmp.Or(s.Eta, 1), cmp.Or(s.Q0, 2), 0.1
	p, err := s.Problem(t.Context(), 10)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func shown(p model.Point, digits int) string {
	text := fmt.Sprintf("{%.*g", digits, p.T)
	for _, q := range model.Quantities() {
		text += fmt.Sprintf(" %.*g", digits, p.Get(q))
	}
	return text + "}"
}

// A change to the random streams changes users' results, so it must be a deliberate one.
func TestEnsemblesAreAsRecorded(t *testing.T) {
	plain := setting{Rule: "logistic", Policy: "cesa-bianchi:0.5", M0: 0.2, Q0: 1}
	noisy := setting{
		Rule: "hinge", Policy: "myopic-cost", Noise: "flip:0.05,probit:0.3", EtaSchedule: "anneal:3", Decay: 0.2,
	}
	grouped := setting{Rule: "logistic", Policy: "inner:1", M0: 0.5, Spectrum: "2:0.21:2,1:0.33,0.25:0.46"}
	mixed := setting{Rule: "logistic", Policy: "expr:abs(margin) < sqrt(q)", Eta: 0.7, Decay: 0.2, Mixture: twoClouds}
	late := []float64{10, 300}
	recorded := map[string]string{}
	for name, c := range map[string]struct {
		setting
		sim.Options
	}{
		"vector":           {plain, sim.Options{Engine: sim.Vector}},
		"vector, noisy":    {noisy, sim.Options{Engine: sim.Vector}},
		"vector, spectrum": {grouped, sim.Options{Engine: sim.Vector}},
		"vector, mixture":  {mixed, sim.Options{Engine: sim.Vector}},
		"vector, rule of the state": {
			setting{Rule: "kinouchi-caticha", Policy: "all", M0: 0.5}, sim.Options{Engine: sim.Vector},
		},
		"vector, signs":           {plain, sim.Options{Inputs: sim.Sign, D: 150}},
		"vector, uniform":         {plain, sim.Options{Inputs: sim.Uniform}},
		"reduced":                 {plain, sim.Options{}},
		"reduced, noisy":          {noisy, sim.Options{}},
		"reduced, spectrum":       {grouped, sim.Options{}},
		"reduced, mixture":        {mixed, sim.Options{}},
		"reduced, mixture, d = 2": {mixed, sim.Options{D: 2}},
		"reduced, mixture, d = 4": {mixed, sim.Options{D: 4}},
		"reduced, memory":         {setting{Policy: "adaptive-b:1"}, sim.Options{}},
		"event, myopic": {
			setting{Policy: "myopic-cost", Eta: 1.5}, sim.Options{Engine: sim.Event, Times: late},
		},
		"event, K/t": {
			setting{Policy: "k-over-t:8", M0: -0.5}, sim.Options{Engine: sim.Event, Times: late},
		},
		"event, flips": {
			setting{Policy: "inner:0.6", Noise: "flip:0.1", Eta: 0.3, M0: 1.3},
			sim.Options{Engine: sim.Event, Times: late},
		},
		"event, never skipping": {plain, sim.Options{Engine: sim.Event}},
	} {
		o := c.Options
		o.D, o.Runs, o.Seed, o.Kernel = cmp.Or(o.D, 30), 5, 1, "portable"
		if o.Times == nil {
			o.Times = []float64{1.01, 5}
		}
		s, err := sim.Ensemble(t.Context(), problemOf(t, c.setting), o)
		if err != nil {
			t.Fatal(name, err)
		}
		recorded[name] = fmt.Sprintf("mean [%s %s], SD %s, SE %s, %g events",
			shown(s.Mean[0], 6), shown(s.Mean[1], 6), shown(s.SD[1], 4), shown(s.SE[1], 4), s.Events)
	}
	claimtest.Recorded(t, "testdata/ensembles.json", recorded)
}
