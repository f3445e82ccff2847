package model

import "math"

// Inner queries when |ω| < K.
type Inner struct {
	K float64 // at least 0
}

func (p Inner) Prob(_ State, margin float64) float64   { return indicator(math.Abs(margin) < p.K) }
func (p Inner) Edges(dst []float64, _ State) []float64 { return append(dst, p.K) }
func (p Inner) Reach(State) (margin, until float64)    { return p.K, math.Inf(1) }
func (Inner) NextJump(float64) float64                 { return math.Inf(1) }
func (Inner) Blind() bool                              { return true }
func (p Inner) String() string                         { return "inner:" + formatNumber(p.K) }

// Validate reports a K that is negative or not finite.
func (p Inner) Validate() error {
	return require(nonNegative(p.K), "policy", p, "K must be finite and at least 0")
}

// Band queries when Lo < |ω| < Hi.
type Band struct {
	Lo, Hi float64 // 0 ≤ Lo ≤ Hi
}

func (p Band) Prob(_ State, margin float64) float64 {
	size := math.Abs(margin)
	return indicator(p.Lo < size && size < p.Hi)
}

func (p Band) Edges(dst []float64, _ State) []float64 { return append(dst, p.Lo, p.Hi) }
func (p Band) Reach(State) (margin, until float64)    { return p.Hi, math.Inf(1) }
func (Band) NextJump(float64) float64                 { return math.Inf(1) }
func (Band) Blind() bool                              { return true }
func (p Band) String() string                         { return "band:" + formatNumber(p.Lo) + "," + formatNumber(p.Hi) }

// Validate reports bounds that are out of order, negative or not finite.
func (p Band) Validate() error {
	return require(nonNegative(p.Lo) && nonNegative(p.Hi) && p.Lo <= p.Hi,
		"policy", p, "LO and HI must be finite, with 0 ≤ LO ≤ HI")
}

// KOverT queries when |ω| < K/t, and so queries everything at t = 0.
type KOverT struct {
	K float64 // above 0
}

func (p KOverT) Prob(s State, margin float64) float64   { return indicator(math.Abs(margin)*s.T < p.K) }
func (p KOverT) Edges(dst []float64, s State) []float64 { return append(dst, p.K/s.T) }
func (KOverT) NextJump(float64) float64                 { return math.Inf(1) }
func (KOverT) Blind() bool                              { return true }
func (p KOverT) String() string                         { return "k-over-t:" + formatNumber(p.K) }

// Reach would hold for ever, but lapses at 2t so that it is renewed while tight.
func (p KOverT) Reach(s State) (margin, until float64) { return p.K / s.T, 2 * s.T }

// Validate reports a K that is not positive and finite.
func (p KOverT) Validate() error {
	return require(positive(p.K), "policy", p, "K must be finite and above 0")
}
