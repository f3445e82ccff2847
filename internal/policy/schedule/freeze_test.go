package schedule

import (
	"errors"
	"math"
	"testing"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/control"
)

func TestFrozenOracleKeepsItsValueAndBudget(t *testing.T) {
	task := control.Task{Problem: model.Problem{Rule: model.Adatron{}, Eta: 1, Q0: 1}, Objective: control.Error,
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

func TestTrimStopsWhenTheLabelsRunOut(t *testing.T) {
	s := model.Schedule{Blocks: []model.Block{{End: 1, Hi: 1, P: 1}, {End: 2, Hi: 1, P: 1}, {End: 3, Hi: 1, P: 1}}}
	trimmed := trim(s, []model.Point{{Queries: 0.5}, {Queries: 1}, {Queries: 1.5}}, 0.625)
	if b := s.Blocks; !trimmed || b[0].P != 1 || b[1].P != 0.25 || b[2].Hi != 0 {
		t.Errorf("got %+v", b)
	}
}

type twoBands struct{}

func (twoBands) Edges(dst []float64, _ model.State) []float64 { return append(dst, 1, 2) }
func (twoBands) Prob(s model.State, margin float64) float64 {
	return 1 - model.Band{Lo: 1, Hi: 2}.Prob(s, margin)
}

func TestTwoBandsAreNoSchedule(t *testing.T) {
	if _, err := blockAt(twoBands{}, model.State{Norm2: 1}, 1); !errors.Is(err, model.ErrNoAnswer) {
		t.Errorf("got %v", err)
	}
}
