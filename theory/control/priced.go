package control

import (
	"math"

	"gonum.org/v1/gonum/interp"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/even"
)

// priced is the oracle policy that strikes a bargain at the true state.
type priced struct {
	even.Mark
	name string
	rule model.Rule
	eta  float64
	// Its weight is the largest that the policy ever gives to the gain.
	bargain
	// weights, if set, gives the weight at each time, and holds its last value for ever.
	weights *interp.PiecewiseCubic
}

func (p *priced) at(s model.State) (student, bargain) {
	b, root := p.bargain, math.Sqrt(s.Norm2)
	if p.weights != nil {
		b.weight = min(max(p.weights.Predict(s.T), 0), p.weight)
	}
	perp := max(s.Perp, nearest*root)
	return student{rule: p.rule, eta: p.eta, root: root, cot: s.Overlap / perp, cosec: root / perp}, b
}

func (p *priced) Prob(s model.State, margin float64) float64 {
	// Most margins are ruled out by a Taylor polynomial below exp(3a²/8).
	x := 0.375 * min(margin*margin/s.Norm2, farthest*farthest) * s.Overlap * s.Overlap / (s.Perp * s.Perp)
	if p.height(s) < p.price*(1+x*(1+x*(1.0/2+x*(1.0/6+x/24)))) {
		return 0
	}
	if learner, b := p.at(s); b.worth(&learner, math.Abs(margin)/learner.root) > b.price {
		return 1
	}
	return 0
}

func (p *priced) Edges(dst []float64, s model.State) []float64 {
	learner, b := p.at(s)
	first := len(dst)
	dst = b.appendEdges(dst, &learner)
	for i := first; i < len(dst); i++ {
		dst[i] *= learner.root
	}
	return dst
}

// height bounds the worth of a label, at all times, by height·exp(−3a²/8).
// For θ < π/2 the gain is below (G₊ + G₋) φ(a); otherwise there is no bound.
func (p *priced) height(s model.State) float64 {
	gain := math.Inf(1)
	if s.Overlap > 0 && s.Perp > 0 {
		switch p.rule.(type) {
		case model.Adatron:
			gain = 0.485 * p.eta * s.Perp / s.Overlap // a φ(a) ≤ 0.485 exp(−3a²/8)
		case model.Perceptron, model.Hebb, model.Logistic:
			gain = 0.8 * p.eta / math.Sqrt(s.Norm2) // g ≤ 1
		}
	}
	return p.mistake/2 + p.weight*gain
}

// Reach comes from the height, which is far cheaper than finding the last edge.
func (p *priced) Reach(s model.State) (margin, until float64) {
	u := s.Perp / s.Overlap * math.Sqrt(max(math.Log(p.height(s)/p.price), 0)*8/3)
	if !(0 <= u && u < farthest) {
		return math.Inf(1), math.Inf(1)
	}
	return u * math.Sqrt(s.Norm2), math.Inf(1)
}

func (*priced) Blind() bool      { return false }
func (p *priced) String() string { return p.name }
