package network

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/model"
)

// Randomise draws standard normal weights, and a teacher in a random direction.
func (n *Network) Randomise(source *rng.Source) {
	source.FillNormal(n.Teacher)
	floats.Scale(math.Sqrt(float64(len(n.Teacher)))/floats.Norm(n.Teacher, 2), n.Teacher)
	for _, row := range n.Weights {
		source.FillNormal(row)
	}
}

// inputs passes fresh Gaussian inputs to use, with the output and the teacher's label, until the context ends.
func (n *Network) inputs(
	ctx context.Context, count int, source *rng.Source, use func(x []float64, f, label float64),
) error {
	x := make([]float64, len(n.Teacher))
	stride := 1 + 1<<20/(len(x)*len(n.Weights))
	for i := range count {
		if i%stride == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		source.FillNormal(x)
		f, field := n.Forward(x)
		use(x, f, math.Copysign(1, field))
	}
	return nil
}

// Train takes logistic steps on fresh samples, and buys every label.
func (n *Network) Train(ctx context.Context, steps int, eta float64, source *rng.Source) error {
	err := n.inputs(ctx, steps, source, func(x []float64, f, label float64) {
		n.Learn(x, eta*model.Logistic{}.Gain(label*f)*label)
	})
	if err != nil {
		return err
	}
	for _, row := range n.Weights {
		if !(floats.Dot(row, row)/float64(len(row)) <= model.MaxNorm2) {
			return fmt.Errorf("%w: a unit's squared norm passed %.0e; try a smaller η",
				model.ErrDiverged, model.MaxNorm2)
		}
	}
	return nil
}

// Outcome is what the network did with one input.
type Outcome struct {
	H      []float64 // the preactivations
	Output float64   // f
	Wrong  bool
}

// Test runs the network on fresh inputs, without learning.
func (n *Network) Test(ctx context.Context, samples int, source *rng.Source) ([]Outcome, error) {
	outcomes, store := make([]Outcome, 0, samples), make([]float64, 0, samples*len(n.H))
	err := n.inputs(ctx, samples, source, func(_ []float64, f, label float64) {
		store = append(store, n.H...)
		outcomes = append(outcomes, Outcome{H: store[len(store)-len(n.H):], Output: f, Wrong: (f > 0) != (label > 0)})
	})
	return outcomes, err
}
