package view

import (
	"strings"
	"testing"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/control"
)

func TestSchedulesWarnsOnlyOfARefutedCertificate(t *testing.T) {
	row := func(delta, certificate float64) ScheduleRow {
		p := model.Problem{Rule: model.Hebb{}, Eta: 1, Delta: delta, Q0: 1}
		return ScheduleRow{
			Task:    control.Task{Problem: p, Objective: control.Cost, Horizon: 2},
			Results: []control.Result{{Family: control.Optimum, Value: 0.75, Certificate: certificate}},
		}
	}
	warnings := Schedules(t.Context(), []ScheduleRow{row(0.1, 0.749), row(0.3, 0.875)}).Warnings
	const want = "at Δ = 0.3, a policy that costs 0.75 refutes the grid's lower bound of 0.875,"
	if len(warnings) != 1 || !strings.HasPrefix(warnings[0], want) {
		t.Errorf("got %q, want one that begins %q", warnings, want)
	}
}
