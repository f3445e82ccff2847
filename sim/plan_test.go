package sim_test

import (
	"errors"
	"regexp"
	"testing"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
)

var myopic = model.Problem{Rule: model.Adatron{}, Policy: model.MyopicCost(0.1, model.Noise{}), Eta: 2, Q0: 2}

func TestAutoSkipsSamplesOnlyWhereThatPays(t *testing.T) {
	decaying := myopic
	decaying.Decay = 0.1
	for _, c := range []struct {
		model.Problem
		horizon float64
		want    sim.Engine
	}{
		{myopic, 10, sim.Reduced}, {myopic, 1e4, sim.Event},
		{decaying, 1e4, sim.Reduced}, {adatronWith(model.Inner{K: 1}), 1e4, sim.Reduced},
	} {
		plan, err := sim.NewPlan(c.Problem, sim.Options{D: 1000, Runs: 10, Times: []float64{c.horizon}})
		if err != nil || plan.Engine != c.want {
			t.Errorf("%v to t = %g: got %s and %v, want %s", c.Policy, c.horizon, plan.Engine, err, c.want)
		}
	}
}

func TestAPlanForeseesTheEventsOfARun(t *testing.T) {
	narrow := myopic
	narrow.Policy = model.Inner{K: 0.01}
	for horizon, p := range map[float64]model.Problem{0.5: myopic, 1e9: myopic, 3e3: narrow} {
		o := sim.Options{D: 300, Runs: 4, Times: []float64{horizon}, Engine: sim.Event}
		s, err := sim.Ensemble(t.Context(), p, o)
		if ratio := s.Plan.Events / s.Events; err != nil || !(0.5 < ratio && ratio < 2) {
			t.Errorf("%v to t = %g: %g events were foreseen and %g came; %v",
				p.Policy, horizon, s.Plan.Events, s.Events, err)
		}
	}
}

func TestTooMuchWorkIsBlamedOnWhatCanBeChanged(t *testing.T) {
	all := adatronWith(model.All{})
	for _, c := range []struct {
		says    string
		problem model.Problem
		horizon float64
		sim.Options
	}{
		{"^engine .* 7 hours .*use the event engine", myopic, 1e4, sim.Options{D: 1e4, Engine: sim.Vector}},
		{"^runs .* days .*fewer", all, 7e6, sim.Options{D: 1000, Runs: 4000}},
		{"^d ", all, 6e7, sim.Options{D: 2000}},
		{"^d ", all, 1e4, sim.Options{D: 1e5, Inputs: sim.Sign}},
		{"^horizon .* years .*no sample can be skipped", all, 1e12, sim.Options{D: 1000}},
		{"^horizon .*too many samples", adatronWith(model.Inner{K: 1}), 1e10, sim.Options{D: 1000}},
	} {
		c.Runs, c.Times = max(c.Runs, 10), []float64{c.horizon}
		_, err := sim.NewPlan(c.problem, c.Options)
		if !errors.Is(err, sim.ErrTooMuchWork) || !regexp.MustCompile(c.says).MatchString(err.Error()) {
			t.Errorf("got %v, want %s", err, c.says)
		}
		c.Force = true
		if _, err := sim.NewPlan(c.problem, c.Options); err != nil {
			t.Errorf("with Force: %v", err)
		}
	}
}
