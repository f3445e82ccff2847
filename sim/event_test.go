package sim_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
)

// The law of the event engine is tested against the vector engine by the claim laws/event-engine.

func reflecting(policy model.Policy) model.Problem {
	return model.Problem{Rule: model.Adatron{}, Policy: policy, Eta: 2, Delta: 0.1, Q0: 1}
}

func eventRuns(t *rapid.T, p model.Problem, o sim.Options) (runs [][]model.Point) {
	o.Engine = sim.Event
	err := sim.Each(t.Context(), p, o, func(_ int, run []model.Point) error {
		runs = append(runs, run)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return runs
}

func TestEventRunIgnoresOutputTimesAndWorkers(t *testing.T) {
	policies := []model.Policy{
		model.MyopicCost(0.1, model.Noise{}), model.KOverT{K: 20}, model.Band{Lo: 0.01, Hi: 0.2}, model.Random{P: 0.5},
	}
	rapid.Check(t, func(t *rapid.T) {
		const horizon = 300
		p := reflecting(rapid.SampledFrom(policies).Draw(t, "policy"))
		o := sim.Options{
			D: rapid.IntRange(2, 12).Draw(t, "d"), Runs: 3, Seed: rapid.Uint64().Draw(t, "seed"), Workers: 1,
		}
		p.Eta, o.Times = 1, []float64{horizon}
		alone := eventRuns(t, p, o)
		o.Times, o.Workers = nil, 3
		for at, gap := 0.0, rapid.Float64Range(0.3, 50).Draw(t, "gap"); at < horizon; at += gap {
			o.Times = append(o.Times, at)
		}
		o.Times = append(o.Times, horizon)
		for i, run := range eventRuns(t, p, o) {
			if diff := cmp.Diff(alone[i][0], run[len(run)-1]); diff != "" {
				t.Fatalf("run %d changed:\n%s", i, diff)
			}
		}
	})
}

func TestEventKeepsItsDigitsPastTwoToThe53Steps(t *testing.T) {
	o := sim.Options{D: 400, Runs: 1, Times: []float64{1e6, 1e16}}
	s, err := sim.Ensemble(t.Context(), reflecting(model.MyopicCost(0.1, model.Noise{})), o)
	if err != nil {
		t.Fatal(err)
	}
	// t ε is steady, and one run's spread is 4% at this d.
	if ratio := s.Mean[1].Error * 1e10 / s.Mean[0].Error; !(math.Abs(ratio-1) < 0.3) || s.Plan.Engine != sim.Event {
		t.Errorf("t ε changed by a factor of %g, on the %s engine", ratio, s.Plan.Engine)
	}
}

func TestAutoPicksEventWhenItPays(t *testing.T) {
	for _, c := range []struct {
		policy  model.Policy
		horizon float64
		want    sim.Engine
	}{
		{model.MyopicCost(0.1, model.Noise{}), 10, sim.Reduced},
		{model.MyopicCost(0.1, model.Noise{}), 1e4, sim.Event},
		{model.KOverT{K: 12}, 1e12, sim.Event},
		{model.Inner{K: 1}, 1e4, sim.Reduced},
		{model.Exp{G: 100}, 1e4, sim.Reduced},
	} {
		plan, err := sim.NewPlan(reflecting(c.policy), sim.Options{D: 100, Runs: 1, Times: []float64{c.horizon}})
		if err != nil || plan.Engine != c.want {
			t.Errorf("%v to t = %g: got %q, %v; want %s", c.policy, c.horizon, plan.Engine, err, c.want)
		}
	}
}

func TestRefusalNamesTheSettingAtFault(t *testing.T) {
	myopic := reflecting(model.MyopicCost(0.1, model.Noise{}))
	for _, c := range []struct {
		param   string
		problem model.Problem
		o       sim.Options
	}{
		{"horizon", reflecting(model.All{}), sim.Options{D: 1000, Runs: 1}},
		{"horizon", reflecting(model.KOverT{K: 7}), sim.Options{D: 1000, Runs: 100}},
		{"engine", myopic, sim.Options{D: 1000, Runs: 1, Engine: sim.Reduced}},
		{"runs", myopic, sim.Options{D: 1000, Runs: 1e8}},
		{"d", myopic, sim.Options{D: 1e9, Runs: 100, Times: []float64{1e6}}},
	} {
		if c.o.Times == nil {
			c.o.Times = []float64{1e12}
		}
		_, err := sim.NewPlan(c.problem, c.o)
		if param, ok := errors.AsType[*model.ParamError](err); !ok || param.Param != c.param ||
			!strings.Contains(err.Error(), "about") {
			t.Errorf("got %v, want an estimate that blames %s", err, c.param)
		}
		c.o.Force = true
		if _, err := sim.NewPlan(c.problem, c.o); err != nil {
			t.Errorf("forced: %v", err)
		}
	}
}

func TestStalledRunsAreCountedOrRefused(t *testing.T) {
	p := reflecting(model.KOverT{K: 3})
	o := sim.Options{D: 50, Runs: 4, Times: []float64{10, 1e12}, MaxEvents: 1e4}
	if _, err := sim.Ensemble(t.Context(), p, o); !errors.Is(err, model.ErrNoAnswer) ||
		!strings.Contains(err.Error(), "stalled") {
		t.Errorf("got %v, want a report of the stall", err)
	}
	o.AllowStalls = true
	s, err := sim.Ensemble(t.Context(), p, o)
	if err != nil {
		t.Fatal(err)
	}
	if !cmp.Equal(s.Stalled, []int{0, 4}) || s.Events != 1e4 || !(s.Mean[0].Cost > 0) || !math.IsNaN(s.Mean[1].Cost) {
		t.Errorf("stalled %v after %g events, with means %+v", s.Stalled, s.Events, s.Mean)
	}
}

// The engine can only estimate its events, so a run's share is capped until it ends.
func TestEventReportsEachRunAsItEnds(t *testing.T) {
	var shown []float64
	o := sim.Options{D: 20, Runs: 16, Times: []float64{1e6}, Workers: 1}
	o.Progress = func(f float64) { shown = append(shown, 16*f) }
	runsOf(t, reflecting(model.MyopicCost(0.1, model.Noise{})), o)
	for run := 1.0; run <= 16; run++ {
		if !slices.ContainsFunc(shown, func(runs float64) bool { return math.Abs(runs-run) < 1e-9 }) {
			t.Fatalf("the end of run %g is not among %g", run, shown)
		}
	}
}

// misbounded is a policy whose reach is a constant, true or not.
type misbounded struct {
	model.Policy
	reach float64
}

func (p misbounded) Reach(model.State) (margin, until float64) { return p.reach, math.Inf(1) }

func TestEventReportsAFalseReach(t *testing.T) {
	negative := model.PolicyFunc(func(_ model.State, margin float64) float64 {
		return only(-0.1 < margin && margin < 0)
	})
	for _, reach := range []float64{0.07, -1, math.NaN()} {
		o := sim.Options{D: 50, Runs: 20, Times: []float64{100}, Engine: sim.Event}
		p := reflecting(misbounded{negative, reach})
		p.M0 = 0.95
		_, err := sim.Ensemble(t.Context(), p, o)
		if !errors.Is(err, model.ErrInvalid) || !strings.Contains(err.Error(), "Reach") {
			t.Errorf("reach %g: got %v, want bad input", reach, err)
		}
	}
}

// BenchmarkEvent is one run of 1e15 samples, with its pilot.
func BenchmarkEvent(b *testing.B) {
	var events float64
	for b.Loop() {
		s, err := sim.Ensemble(b.Context(), reflecting(model.MyopicCost(0.1, model.Noise{})), sim.Options{
			D: 1000, Runs: 1, Times: []float64{1e12},
		})
		if err != nil {
			b.Fatal(err)
		}
		events += s.Events
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/events, "ns/event")
}
