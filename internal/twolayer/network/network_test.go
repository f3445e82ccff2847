package network

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/proptest"
	"github.com/margincheck/margincheck/model"
)

func TestMain(m *testing.M) { proptest.Main(m) }

func randomNetwork(d int, readout []float64, activation model.Activation, source *rng.Source) *Network {
	n := New(model.Network{Readout: readout, Activation: activation}, d)
	n.Randomise(source)
	return n
}

func TestStepDescendsTheLogisticLoss(t *testing.T) {
	const shift, tol = 1e-5, 1e-8 // A central difference is off by about shift² + ε/shift.
	rapid.Check(t, func(t *rapid.T) {
		source := rng.New(rapid.Uint64().Draw(t, "seed"))
		readout := make([]float64, rapid.IntRange(1, 5).Draw(t, "K"))
		x := make([]float64, rapid.IntRange(2, 9).Draw(t, "d"))
		source.FillNormal(readout)
		source.FillNormal(x)
		eta := proptest.LogUniform(0.01, 3).Draw(t, "eta")
		n := randomNetwork(len(x), readout, rapid.SampledFrom(model.Activations()).Draw(t, "unit"), source)
		lossWith := func(weight *float64, change float64) float64 {
			defer func(was float64) { *weight = was }(*weight)
			*weight += change
			f, field := n.Forward(x)
			return model.Logistic{}.Loss(math.Copysign(1, field) * f)
		}
		var want []float64
		for _, row := range n.Weights {
			for i, w := range row {
				want = append(want, w-eta*(lossWith(&row[i], shift)-lossWith(&row[i], -shift))/(2*shift))
			}
		}
		f, field := n.Forward(x)
		label := math.Copysign(1, field)
		n.Learn(x, eta*model.Logistic{}.Gain(label*f)*label)
		for i, got := range slices.Concat(n.Weights...) {
			if !(math.Abs(got-want[i]) <= tol) {
				t.Fatalf("weight %d is %g after a step, want %g", i, got, want[i])
			}
		}
	})
}

func TestTrainStops(t *testing.T) {
	source := rng.New(1)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	err := randomNetwork(5, []float64{1}, model.GeLU, source).Train(ctx, math.MaxInt, 1, source)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("after a cancellation: %v", err)
	}
	err = randomNetwork(5, []float64{1e30}, model.Linear, source).Train(t.Context(), 100, 1e30, source)
	if !errors.Is(err, model.ErrDiverged) {
		t.Errorf("with a huge step: %v", err)
	}
}
