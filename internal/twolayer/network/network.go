// Package network is a real two-layer network on d-dimensional inputs. It knows
// no formula for a mistake or a drift: package twolayer is its second side.
package network

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
)

// Head is the part of a network above its preactivations h.
type Head struct {
	// Gradient holds ∂f/∂h, from the last call of Output.
	Gradient []float64

	readout []float64
	unit    func(h float64) (value, slope float64)
}

// NewHead takes the readout and the activation of a valid network.
func NewHead(n model.Network) Head {
	return Head{Gradient: make([]float64, n.Units()), readout: n.Readout, unit: units[n.Activation]}
}

// Output returns f = Σ aₖ σ(hₖ). The prediction is +1 if f > 0, and otherwise −1.
func (head Head) Output(h []float64) (f float64) {
	for k, a := range head.readout {
		value, slope := head.unit(h[k])
		f += a * value
		head.Gradient[k] = a * slope
	}
	return f
}

// units holds σ(h) and σ′(h).
var units = map[model.Activation]func(h float64) (value, slope float64){
	model.GeLU: func(h float64) (value, slope float64) {
		gate := numeric.NormalCDF(h)
		return h * gate, gate + h*numeric.NormalPDF(h)
	},
	model.ReLU: func(h float64) (value, slope float64) {
		if h > 0 {
			return h, 1
		}
		return 0, 0
	},
	model.Erf: func(h float64) (value, slope float64) {
		return math.Erf(h / math.Sqrt2), math.Sqrt(2/math.Pi) * math.Exp(-h*h/2)
	},
	model.Tanh: func(h float64) (value, slope float64) {
		sech := 1 / math.Cosh(h)
		return math.Tanh(h), sech * sech
	},
	model.Linear: func(h float64) (value, slope float64) { return h, 1 },
}

// Network holds the weights of a student, beside the teacher that labels x by sign(β·x).
// It is not safe for concurrent use.
type Network struct {
	Head
	Weights [][]float64 // W, a row for each unit
	Teacher []float64   // β, with |β|² = d
	H       []float64   // the preactivations of the last input

	description model.Network
}

// New returns a network in dimension d. Its weights and teacher are 0, for the caller to set.
func New(n model.Network, d int) *Network {
	net := &Network{Head: NewHead(n), Teacher: make([]float64, d), H: make([]float64, n.Units()), description: n}
	for range n.Units() {
		net.Weights = append(net.Weights, make([]float64, d))
	}
	return net
}

// Forward returns the output f and the teacher's field λ at an input.
func (n *Network) Forward(x []float64) (f, field float64) {
	root := math.Sqrt(float64(len(x)))
	for k, row := range n.Weights {
		n.H[k] = floats.Dot(row, x) / root
	}
	return n.Output(n.H), floats.Dot(n.Teacher, x) / root
}

// Learn adds step·aₖσ′(hₖ)·x/√d to each unit, where x is the input of the last Forward. The step is η g(yf) y.
func (n *Network) Learn(x []float64, step float64) {
	for k, row := range n.Weights {
		floats.AddScaled(row, step*n.Gradient[k]/math.Sqrt(float64(len(x))), x)
	}
}

// Overlaps returns the network with its present order parameters, Wβ/d and WWᵀ/d.
func (n *Network) Overlaps() model.Network {
	d, now := float64(len(n.Teacher)), n.description
	now.Overlaps, now.Gram = nil, nil
	for i, row := range n.Weights {
		now.Overlaps = append(now.Overlaps, floats.Dot(row, n.Teacher)/d)
		now.Gram = append(now.Gram, make([]float64, len(n.Weights)))
		for j, other := range n.Weights[:i+1] {
			now.Gram[i][j] = floats.Dot(row, other) / d
			now.Gram[j][i] = now.Gram[i][j]
		}
	}
	return now
}
