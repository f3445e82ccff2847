package golden_test

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"github.com/margincheck/margincheck/internal/reference"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/verify/claimtest"
)

type setting = reference.Setting

var twoClouds = &model.Mixture{Variances: []float64{2, 0.5}, Weights: []float64{0.3, 0.7}, Means: [][]float64{{1, 0.2}, {0.5, -0.4}}}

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
	noisy := setting{Rule: "hinge", Policy: "myopic-cost", Noise: "flip:0.05,probit:0.3", EtaSchedule: "anneal:3", Decay: 0.2}
	grouped := setting{Rule: "logistic", Policy: "inner:1", M0: 0.5, Spectrum: "2:0.21:2,1:0.33,0.25:0.46"}
	mixed := setting{Rule: "logistic", Policy: "expr:abs(margin) < sqrt(q)", Eta: 0.7, Decay: 0.2, Mixture: twoClouds}
	late := []float64{10, 300}
	recorded := map[string]string{}
	for name, c := range map[string]struct {
		setting
		sim.Options
	}{
		"vector":                    {plain, sim.Options{Engine: sim.Vector}},
		"vector, noisy":             {noisy, sim.Options{Engine: sim.Vector}},
		"vector, spectrum":          {grouped, sim.Options{Engine: sim.Vector}},
		"vector, mixture":           {mixed, sim.Options{Engine: sim.Vector}},
		"vector, rule of the state": {setting{Rule: "kinouchi-caticha", Policy: "all", M0: 0.5}, sim.Options{Engine: sim.Vector}},
		"vector, signs":             {plain, sim.Options{Inputs: sim.Sign, D: 150}},
		"vector, uniform":           {plain, sim.Options{Inputs: sim.Uniform}},
		"reduced":                   {plain, sim.Options{}},
		"reduced, noisy":            {noisy, sim.Options{}},
		"reduced, spectrum":         {grouped, sim.Options{}},
		"reduced, mixture":          {mixed, sim.Options{}},
		"reduced, mixture, d = 2":   {mixed, sim.Options{D: 2}},
		"reduced, mixture, d = 4":   {mixed, sim.Options{D: 4}},
		"reduced, memory":           {setting{Policy: "adaptive-b:1"}, sim.Options{}},
		"event, myopic":             {setting{Policy: "myopic-cost", Eta: 1.5}, sim.Options{Engine: sim.Event, Times: late}},
		"event, K/t":                {setting{Policy: "k-over-t:8", M0: -0.5}, sim.Options{Engine: sim.Event, Times: late}},
		"event, flips":              {setting{Policy: "inner:0.6", Noise: "flip:0.1", Eta: 0.3, M0: 1.3}, sim.Options{Engine: sim.Event, Times: late}},
		"event, never skipping":     {plain, sim.Options{Engine: sim.Event}},
	} {
		o := c.Options
		if o.D, o.Runs, o.Seed, o.Kernel = cmp.Or(o.D, 30), 5, 1, "portable"; o.Times == nil {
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

// A plan picks the engine, and with it the random stream. It also decides what is refused.
func TestPlansAreAsRecorded(t *testing.T) {
	myopic, narrow := setting{Policy: "myopic-cost", Eta: 2}, setting{Policy: "inner:0.05", Eta: 0.1, M0: 1.41}
	recorded := map[string]string{}
	for name, c := range map[string]struct {
		setting
		horizon float64
		sim.Options
	}{
		"too early to skip":      {narrow, 199, sim.Options{}},
		"late enough to skip":    {narrow, 200, sim.Options{}},
		"too many events":        {myopic, 300, sim.Options{}},
		"no time":                {myopic, 0, sim.Options{Engine: sim.Event}},
		"under one unit":         {myopic, 0.5, sim.Options{Engine: sim.Event}},
		"one unit":               {narrow, 1, sim.Options{Engine: sim.Event}},
		"cheaper than a pilot":   {setting{Policy: "inner:0.01", Eta: 2}, 1e4, sim.Options{Engine: sim.Event, D: 100}},
		"logarithmic":            {myopic, 1e12, sim.Options{D: 1e5}},
		"below the critical K":   {setting{Policy: "k-over-t:5", Eta: 2}, 1e8, sim.Options{}},
		"linear":                 {setting{Policy: "inner:0.01", Eta: 2}, 1e5, sim.Options{Engine: sim.Event}},
		"a cap on events":        {myopic, 1e6, sim.Options{MaxEvents: 1000}},
		"a fine spectrum":        {setting{Policy: "myopic-cost", Eta: 2, Spectrum: "2:1,1:99"}, 1e5, sim.Options{}},
		"vector":                 {myopic, 10, sim.Options{Engine: sim.Vector}},
		"vector, mixture":        {setting{Policy: "all", Mixture: twoClouds}, 10, sim.Options{Engine: sim.Vector}},
		"reduced, mixture":       {setting{Policy: "all", Mixture: twoClouds}, 10, sim.Options{}},
		"a cap of one event":     {myopic, 1, sim.Options{MaxEvents: 1}},
		"refused: just":          {setting{Policy: "all"}, 1.1e8, sim.Options{}},
		"refused: on any engine": {setting{Policy: "all"}, 1.1e8, sim.Options{Engine: sim.Vector}},
		"refused: just, for d":   {setting{Policy: "all"}, 6e7, sim.Options{D: 2000}},
		"refused: memory":        {myopic, 1e-9, sim.Options{Engine: sim.Vector, D: 6e7, Workers: 4}},
		"refused: engine":        {myopic, 1e4, sim.Options{Engine: sim.Vector, D: 1e4}},
		"refused: runs":          {setting{Policy: "all"}, 7e6, sim.Options{Runs: 4000}},
		"refused: d":             {setting{Policy: "all"}, 7e6, sim.Options{Runs: 400, D: 4000}},
		"refused: d, vector":     {setting{Policy: "all"}, 1e4, sim.Options{Inputs: sim.Sign, D: 1e5}},
		"refused: no skipping":   {setting{Policy: "myopic-cost", Decay: 0.1}, 1e12, sim.Options{}},
		"refused: signs":         {myopic, 1e9, sim.Options{Inputs: sim.Sign}},
		"refused: stalling":      {setting{Policy: "inner:1"}, 1e10, sim.Options{}},
	} {
		o := c.Options
		o.D, o.Runs, o.Times, o.Kernel = cmp.Or(o.D, 1000), cmp.Or(o.Runs, 10), slices.Compact([]float64{0, c.horizon}), "portable"
		plan, err := sim.NewPlan(problemOf(t, c.setting), o)
		if recorded[name] = fmt.Sprint(err); err == nil {
			recorded[name] = fmt.Sprintf("%s: work %.6g, %.6g events of %d", plan.Engine, plan.Work, plan.Events, plan.MaxEvents)
		}
	}
	claimtest.Recorded(t, "testdata/plans.json", recorded)
}
