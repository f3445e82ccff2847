package selftrain

import (
	"errors"
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/margincheck/margincheck/model"
)

func TestBoundsRefuseWhereTheyDoNotHold(t *testing.T) {
	for _, c := range [][3]float64{{10, 0.4, 0.5}, {10, 0.5, 0}, {0, 0.8, 0.5}, {10, 1.1, 0.5}, {10, math.NaN(), 0.5}} {
		if _, err := Chernoff(int(c[0]), c[1], c[2]); !errors.Is(err, model.ErrInvalid) {
			t.Errorf("Chernoff%v: got %v", c, err)
		}
	}
	if _, err := EnsembleBound(10, 0.5); !errors.Is(err, model.ErrInvalid) {
		t.Errorf("EnsembleBound at 1/2: got %v", err)
	}
}

func TestCertainVotes(t *testing.T) {
	for q, want := range map[float64]float64{0.5: 0, 1: 1} {
		if b, err := Chernoff(3, 1, q); err != nil || b.KL != want {
			t.Errorf("q = %g: got %+v, %v; want KL = %g", q, b, err, want)
		}
	}
}

func TestNoiseWithNothingToCorrect(t *testing.T) {
	if lambda, ratio := NewNoise([][]float64{{1}}, [][]float64{{0}}, 2, 0.1).Best(); lambda != 0 || ratio != 1 {
		t.Errorf("got λ* = %g and ratio %g, want 0 and 1", lambda, ratio)
	}
}

func TestTiesGoToTheLowestIndex(t *testing.T) {
	if got := (Weights{{0}, {1}, {1}}).Predict(make([]float64, 3), []float64{1}); got != 1 {
		t.Errorf("label %d, want 1", got)
	}
	if got := (Votes{0, 2, 2}).Winner(2); got != 1 {
		t.Errorf("winner %d, want 1", got)
	}
	got, _ := Nearest(t.Context(), [][]float64{{1, 1}, {2, 1}, {0, 1}, {4, 1}}, 2)
	if diff := cmp.Diff([][]int{{1, 3}, {0, 3}, {0, 1}, {0, 1}}, got); diff != "" {
		t.Error(diff)
	}
}

// After 350 confident epochs, 1 − M·p is below the rounding of 1.
func TestEarlyLearningOutlastsItsMemory(t *testing.T) {
	trainer := NewTrainer(ELR, Defaults(), Weights{{100}, {-100}}, [][]float64{{1}})
	for range 1000 {
		trainer.Step([]int{0})
	}
	if got, want := trainer.W[0][0], 100*math.Pow(1-1e-4, 1000); !(math.Abs(got-want) < 1e-9) {
		t.Errorf("the weight is %g, want %g from its decay alone", got, want)
	}
}
