// Package network trains and runs a real two-layer network on d-dimensional
// Gaussian inputs. It knows no formula for a mistake: package twolayer is its
// second side.
package network

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/model"
)

// Activation returns σ(h) and σ′(h).
type Activation func(h float64) (value, slope float64)

// GeLU is h Φ(h).
func GeLU(h float64) (value, slope float64) {
	gate := numeric.NormalCDF(h)
	return h * gate, gate + h*numeric.NormalPDF(h)
}

// Linear is h.
func Linear(h float64) (value, slope float64) { return h, 1 }

// Network is f(x) = Σ aₖ σ(Wₖ·x/√d), beside the teacher that labels x by sign(β·x).
// It is not safe for concurrent use.
type Network struct {
	Weights [][]float64 // W, a row for each unit
	Teacher []float64   // β, with |β|² = d

	readout    []float64
	activation Activation
	h, slopes  []float64 // of the last input
}

// New draws standard normal weights, and a teacher in a random direction.
func New(d int, readout []float64, activation Activation, source *rng.Source) *Network {
	n := &Network{
		Teacher: make([]float64, d), readout: readout, activation: activation,
		h: make([]float64, len(readout)), slopes: make([]float64, len(readout)),
	}
	source.FillNormal(n.Teacher)
	floats.Scale(math.Sqrt(float64(d))/floats.Norm(n.Teacher, 2), n.Teacher)
	for range readout {
		row := make([]float64, d)
		source.FillNormal(row)
		n.Weights = append(n.Weights, row)
	}
	return n
}

// forward returns f(x) and the teacher's label.
func (n *Network) forward(x []float64) (f, label float64) {
	root := math.Sqrt(float64(len(x)))
	for k, row := range n.Weights {
		var value float64
		n.h[k] = floats.Dot(row, x) / root
		value, n.slopes[k] = n.activation(n.h[k])
		f += n.readout[k] * value
	}
	return f, math.Copysign(1, floats.Dot(n.Teacher, x))
}

// learn takes one logistic step: Wₖ ← Wₖ + η g(yf) y aₖ σ′(hₖ) x/√d.
func (n *Network) learn(x []float64, eta float64) {
	f, label := n.forward(x)
	step := eta * model.Logistic{}.Gain(label*f) * label / math.Sqrt(float64(len(x)))
	for k, row := range n.Weights {
		floats.AddScaled(row, step*n.readout[k]*n.slopes[k], x)
	}
}

// inputs passes fresh Gaussian inputs to use, until the context ends.
func (n *Network) inputs(ctx context.Context, count int, source *rng.Source, use func(x []float64)) error {
	x := make([]float64, len(n.Teacher))
	stride := 1 + 1<<20/(len(x)*len(n.Weights))
	for i := range count {
		if i%stride == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		source.FillNormal(x)
		use(x)
	}
	return nil
}

// Train takes logistic steps on fresh samples, and buys every label.
func (n *Network) Train(ctx context.Context, steps int, eta float64, source *rng.Source) error {
	if err := n.inputs(ctx, steps, source, func(x []float64) { n.learn(x, eta) }); err != nil {
		return err
	}
	for _, row := range n.Weights {
		if !(floats.Dot(row, row)/float64(len(row)) <= model.MaxNorm2) {
			return fmt.Errorf("%w: a unit's squared norm passed %.0e; try a smaller η", model.ErrDiverged, model.MaxNorm2)
		}
	}
	return nil
}

// Overlaps returns the order parameters Ω = WWᵀ/d and μ = Wβ/d.
func (n *Network) Overlaps() (omega *mat.SymDense, mu []float64) {
	d := float64(len(n.Teacher))
	omega = mat.NewSymDense(len(n.Weights), nil)
	for i, row := range n.Weights {
		mu = append(mu, floats.Dot(row, n.Teacher)/d)
		for j, other := range n.Weights[:i+1] {
			omega.SetSym(i, j, floats.Dot(row, other)/d)
		}
	}
	return omega, mu
}

// Outcome is what the network did with one input.
type Outcome struct {
	H      []float64 // the preactivations
	Output float64   // f; the prediction is +1 if f > 0, and otherwise −1
	Wrong  bool
}

// Test runs the network on fresh inputs, without learning.
func (n *Network) Test(ctx context.Context, samples int, source *rng.Source) ([]Outcome, error) {
	outcomes, store := make([]Outcome, 0, samples), make([]float64, 0, samples*len(n.h))
	err := n.inputs(ctx, samples, source, func(x []float64) {
		f, label := n.forward(x)
		store = append(store, n.h...)
		outcomes = append(outcomes, Outcome{H: store[len(store)-len(n.h):], Output: f, Wrong: (f > 0) != (label > 0)})
	})
	return outcomes, err
}
