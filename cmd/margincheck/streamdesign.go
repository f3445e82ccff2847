package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/internal/policy/schedule"
	"github.com/margincheck/margincheck/model"
)

// useDesignFlags takes from a saved design the flags that were not given, so that it runs as it was designed.
// It reports whether the design fixes q0, which otherwise depends on the rule.
func (f *streamFlags) useDesignFlags(c *command, d *schedule.Design) (fixedStart bool) {
	unlessGiven(c, "rule", &f.setting.Rule, d.Learner.Rule)
	unlessGiven(c, "eta", &f.Eta, d.Learner.Eta)
	unlessGiven(c, "eta-schedule", &f.setting.EtaSchedule, d.Learner.EtaSchedule)
	unlessGiven(c, "decay", &f.Decay, d.Learner.Decay)
	unlessGiven(c, "delta", &f.comparison.Deltas, []float64{d.Delta})
	if d.Budget < 1 && !c.given("budget") {
		c.warn(fmt.Sprintf("the design is for --budget %g, and without that flag nothing cuts it off", d.Budget))
	}
	customary := f.Q0
	if d.Learner.Rule == (model.Perceptron{}).String() {
		customary = 0
	}
	if d.Learner.Q0 == customary { // The rivals with other rules then keep their own starts.
		return false
	}
	unlessGiven(c, "q0", &f.Q0, d.Learner.Q0)
	return true
}

func unlessGiven[T any](c *command, flag string, target *T, value T) {
	if !c.given(flag) {
		*target = value
	}
}

func (f *streamFlags) saveDesign(r *view.Result) error {
	designed := f.lineup.Undesigned[0]
	d := schedule.Design{
		Schedule: designed.Policy.(model.Schedule), Learner: schedule.Describe(*designed.Learner),
		Delta: designed.Delta, Budget: cmp.Or(f.model.Budget, 1), Rows: f.model.Rows, D: f.model.D,
	}
	if file := f.comparison.File; file != nil {
		d.Preprocess, d.Scaler = f.input.preparation.Steps, f.input.preparation.Scaler
		d.FeatureNames = file.FeatureNames
	}
	if err := schedule.WriteDesign(f.save, d); err != nil {
		return err
	}
	if strings.EqualFold(filepath.Ext(f.save), ".csv") {
		r.Warnings = append(r.Warnings, f.save+" holds JSON, as every design does, so a name in .json suits it better")
	}
	r.Notes = append(r.Notes, fmt.Sprintf("Saved the design in %s, with its learner and its preprocessing.", f.save))
	return nil
}
