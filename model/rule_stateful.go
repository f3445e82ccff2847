package model

import "math"

// Stateful is a [Rule] whose gain depends on the state, so that its own Gain and
// Loss are NaN. Like a policy it may be [Timed], [Switched] and [Blind].
type Stateful interface {
	// At returns the rule in force at a state. It must be pure.
	At(s State) Rule
}

// RuleAt returns the rule in force at a state: the problem's own, unless that is [Stateful].
func (p Problem) RuleAt(s State) Rule {
	if stateful, ok := p.Rule.(Stateful); ok {
		return stateful.At(s)
	}
	return p.Rule
}

// KinouchiCaticha is the oracle rule that lowers the error fastest at η = 1, after
// Kinouchi and Caticha (1992). With k = 1 − 2ρ, S = √(sin²θ + σ²),
// a = h cos θ/(S√q) and L(a) = ρ + kΦ(a), its loss is −q tan²θ ln L(a), and
//
//	g(h) = √q k sin θ tan θ φ(a)/(S L(a)).
//
// It needs m0 > 0.
type KinouchiCaticha struct {
	Noise Noise // that it expects
}

func (KinouchiCaticha) Gain(float64) float64     { return math.NaN() }
func (KinouchiCaticha) Loss(float64) float64     { return math.NaN() }
func (KinouchiCaticha) NextJump(float64) float64 { return math.Inf(1) }
func (KinouchiCaticha) Blind() bool              { return false }
func (KinouchiCaticha) String() string           { return "kinouchi-caticha" }

// Validate reports noise out of range.
func (r KinouchiCaticha) Validate() error { return r.Noise.Validate() }

// At returns the rule at the angle and the norm of s.
func (r KinouchiCaticha) At(s State) Rule {
	tan := s.Perp / s.Overlap
	width := math.Sqrt((s.Perp*s.Perp+r.Noise.Sigma*r.Noise.Sigma*s.Norm2)*s.Norm2) / s.Overlap
	return logLikelihoodRule{flip: r.Noise.Flip, weight: s.Norm2 * tan * tan, width: width}
}

// logLikelihoodRule has the loss −weight·ln L(h/width).
type logLikelihoodRule struct{ flip, weight, width float64 }

// farTail is the a below which Φ(a) nears underflow, and φ/Φ comes from its continued fraction.
const farTail = -30

func (r logLikelihoodRule) likelihood(a float64) float64 {
	return r.flip + (1-2*r.flip)*math.Erfc(-a/math.Sqrt2)/2
}

// score returns L′(a)/L(a).
func (r logLikelihoodRule) score(a float64) float64 {
	if r.flip > 0 || a > farTail {
		return (1 - 2*r.flip) * math.Exp(-a*a/2) / math.Sqrt(2*math.Pi) / r.likelihood(a)
	}
	ratio := -a
	for n := 8.0; n > 0; n-- {
		ratio = n/ratio - a
	}
	return ratio
}

func (r logLikelihoodRule) Gain(h float64) float64 { return r.weight / r.width * r.score(h/r.width) }

func (r logLikelihoodRule) Loss(h float64) float64 {
	a := h / r.width
	if r.flip > 0 || a > farTail {
		return -r.weight * math.Log(r.likelihood(a))
	}
	return r.weight * (a*a/2 + math.Log(math.Sqrt(2*math.Pi)*r.score(a)))
}

// Kinks marks the scale on which the gain turns, which shrinks with θ.
func (r logLikelihoodRule) Kinks() []float64 {
	return []float64{2 * r.width, 4.5 * r.width, 12 * r.width}
}
