package model

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"
)

// MaxUnits limits the hidden units of a [Network]. The ODE covers fewer.
const MaxUnits = 1000

// Activation names the function σ of a hidden unit.
type Activation string

// The activations.
const (
	GeLU   Activation = "gelu"   // h Φ(h)
	ReLU   Activation = "relu"   // max(h, 0)
	Erf    Activation = "erf"    // erf(h/√2)
	Tanh   Activation = "tanh"   // tanh h
	Linear Activation = "linear" // h
)

// Activations returns every activation.
func Activations() []Activation { return []Activation{GeLU, ReLU, Erf, Tanh, Linear} }

// Network is a two-layer student with K hidden units. Its output is
//
//	f = Σ aₖ σ(hₖ),   h = Wx/√d,
//
// and it predicts +1 if f > 0, and otherwise −1. The readout a is fixed. A label y moves the weights by
//
//	Wₖ ← Wₖ + η g(yf) y aₖ σ′(hₖ) x/√d.
//
// A policy sees f as the margin. The m and q of a [Point] are those of the vector Σ aₖWₖ.
type Network struct {
	Readout    []float64 // a, one weight for each unit
	Activation Activation

	// The start. Gram − Overlaps·Overlapsᵀ must be positive definite.
	Overlaps []float64   // Wβ/d; nil means 0
	Gram     [][]float64 // WWᵀ/d; nil means diag(2j/(K + 1)) for j = 1…K, so that no two units are alike
}

// Units returns K.
func (n Network) Units() int { return len(n.Readout) }

func (n Network) String() string {
	var weights []string
	for _, a := range n.Readout {
		weights = append(weights, fmt.Sprintf("%g", a))
	}
	return fmt.Sprintf("%s network with the readout %s", n.Activation, strings.Join(weights, ","))
}

// Start returns the overlaps and the Gram matrix at t = 0, with their defaults. The shapes must be valid.
func (n Network) Start() (overlaps *mat.VecDense, gram *mat.SymDense) {
	units := n.Units()
	overlaps, gram = mat.NewVecDense(units, slices.Clone(n.Overlaps)), mat.NewSymDense(units, slices.Concat(n.Gram...))
	if n.Gram == nil {
		for j := range units {
			gram.SetSym(j, j, 2*float64(j+1)/float64(units+1))
		}
	}
	return overlaps, gram
}

// state returns m, q and √(q − m²) of the vector Σ aₖWₖ at t = 0.
func (n Network) state(memory *Memory) State {
	overlaps, gram := n.Start()
	readout := mat.NewVecDense(n.Units(), n.Readout)
	m, q := mat.Dot(readout, overlaps), mat.Inner(readout, gram, readout)
	return State{Overlap: m, Norm2: q, Perp: math.Sqrt(q - m*m), Memory: memory}
}

// Validate reports a value out of range, or a start that no weights can have.
func (n Network) Validate() error {
	for _, a := range n.Readout {
		if size := math.Abs(a); !(1/maxScale <= size && size <= maxScale) {
			return require(false, "readout", a, "each weight must have a size from 1e-30 to 1e30")
		}
	}
	units := n.Units()
	err := cmp.Or(
		require(1 <= units && units <= MaxUnits, "units", units, fmt.Sprint("must be from 1 to ", MaxUnits)),
		require(slices.Contains(Activations(), n.Activation), "activation", n.Activation,
			"must be gelu, relu, erf, tanh or linear"),
	)
	if err != nil {
		return err
	}
	reason := n.faultOfStart()
	return require(reason == "", "start", "(the overlaps and the Gram matrix)", reason)
}

func (n Network) faultOfStart() string {
	units := n.Units()
	ragged := slices.ContainsFunc(n.Gram, func(row []float64) bool { return len(row) != units })
	if n.Overlaps != nil && len(n.Overlaps) != units || n.Gram != nil && (len(n.Gram) != units || ragged) {
		return fmt.Sprintf("%d units need %[1]d overlaps and a %[1]d × %[1]d matrix", units)
	}
	for i, row := range n.Gram {
		for j, entry := range row {
			if entry != n.Gram[j][i] || !(math.Abs(entry) <= maxScale) {
				return "the matrix must be symmetric, with entries of at most 1e30"
			}
		}
	}
	overlaps, across := n.Start()
	across.SymRankOne(across, -1, overlaps)
	var factor mat.Cholesky
	if math.IsNaN(mat.Sum(across)) || !factor.Factorize(across) {
		return "no independent weights have them: the matrix less the outer product of the overlaps " +
			"must be positive definite"
	}
	return ""
}

// validateNetwork refuses the parts of a problem that have no meaning for a two-layer student.
func (p Problem) validateNetwork() error {
	const ownStart = "belongs to a linear student; a network has a start of its own"
	gain := func(s State, h float64) float64 { return p.RuleAt(s).Gain(h) }
	return cmp.Or(
		p.Network.Validate(),
		require(p.M0 == 0, "m0", p.M0, ownStart),
		require(p.Q0 == 0 || p.Q0 == 1, "q0", p.Q0, ownStart),
		require(p.Rule == nil || !readsOverlaps(gain, nil), "rule", p.Rule, notForNetworks),
	)
}

const notForNetworks = "it reads m, q or the error of a linear student, so it cannot go with a network"

// validateNetworkPolicy lets the myopic policy through, since it has a form for networks.
func (p Problem) validateNetworkPolicy() error {
	if _, myopic := p.Policy.(myopicCost); myopic || p.Network == nil || p.Policy == nil {
		return nil
	}
	return require(!readsOverlaps(p.Policy.Prob, StartMemory(p.Policy)), "policy", p.Policy, notForNetworks)
}

// readsOverlaps reports whether f changes with m or q anywhere on a grid of times, margins and states.
// If the grid misses such a change, the ODE and SGD still agree: both pass the m and q of Σ aₖWₖ.
func readsOverlaps(f func(s State, margin float64) float64, memory *Memory) bool {
	for _, t := range [...]float64{0.01, 1, 100} {
		for _, margin := range [...]float64{-10, -1, -0.1, -0.001, 0.003, 0.3, 3} {
			usual := f(State{T: t, Norm2: 1, Perp: 1, Memory: memory}, margin)
			for _, s := range [...]State{{Overlap: 1e3, Perp: 1e-3}, {Overlap: -1e-3, Perp: 1e-6}, {Perp: 1e3}} {
				s.T, s.Norm2, s.Memory = t, s.Overlap*s.Overlap+s.Perp*s.Perp, memory
				if cmp.Compare(f(s, margin), usual) != 0 {
					return true
				}
			}
		}
	}
	return false
}
