package schedule

import (
	"errors"
	"math"
	"testing"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/control"
)

var adatron = model.Problem{Rule: model.Adatron{}, Eta: 1, Q0: 1}

func TestFrozenOracleKeepsItsValueAndBudget(t *testing.T) {
	task := control.Task{Problem: adatron, Objective: control.Error,
		Budget: 0.3, Horizon: 3}
	results, err := control.Optimize(t.Context(), task, control.Optimum)
	if err != nil {
		t.Fatal(err)
	}
	_, final, err := Freeze(t.Context(), task, results[0])
	if err != nil || math.Abs(final.Error-results[0].Value) > 1e-5 || final.Queries > 0.9+1e-6 {
		t.Errorf("the schedule ends at %+v (%v), and the oracle at %+v", final, err, results[0].Final)
	}
}

// A threshold that reads the state would buy nearly every label, far past the budget.
func TestAFrozenPolicyStopsWhenTheLabelsRunOut(t *testing.T) {
	task := control.Task{Problem: adatron, Objective: control.Error, Budget: 0.2, Horizon: 3}
	s, final, err := Freeze(t.Context(), task, control.Result{Policy: model.MyopicCost(1e-6, model.Noise{})})
	if err != nil || math.Abs(final.Queries-0.6) > 1e-5 || s.Blocks[len(s.Blocks)-1].Hi != 0 {
		t.Errorf("the schedule buys %g labels over d (%v), want 0.6", final.Queries, err)
	}
}

type twoBands struct{}

func (twoBands) Edges(dst []float64, _ model.State) []float64 { return append(dst, 1, 2) }
func (twoBands) Prob(s model.State, margin float64) float64 {
	return 1 - model.Band{Lo: 1, Hi: 2}.Prob(s, margin)
}

func TestTwoBandsAreNoSchedule(t *testing.T) {
	_, _, err := Freeze(t.Context(), control.Task{Problem: adatron, Horizon: 1}, control.Result{Policy: twoBands{}})
	if !errors.Is(err, model.ErrNoAnswer) {
		t.Errorf("got %v", err)
	}
}
