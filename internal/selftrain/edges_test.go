package selftrain

import (
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestBoundsRefuseWhereTheyDoNotHold(t *testing.T) {
	for _, c := range [][3]float64{{10, 0.4, 0.5}, {10, 0.5, 0}, {0, 0.8, 0.5}, {10, 1.1, 0.5}, {10, math.NaN(), 0.5}} {
		if b := Chernoff(int(c[0]), c[1], c[2]); !math.IsNaN(b.KL) || !math.IsNaN(b.Lemma) {
			t.Errorf("Chernoff%v: got %v", c, b)
		}
	}
	if b := EnsembleBound(10, 0.5); !math.IsNaN(b) {
		t.Errorf("EnsembleBound at 1/2: got %v", b)
	}
}

func TestCertainVotes(t *testing.T) {
	for q, want := range map[float64]float64{0.5: 0, 1: 1} {
		if b := Chernoff(3, 1, q); b.KL != want {
			t.Errorf("q = %g: got %+v; want KL = %g", q, b, want)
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
