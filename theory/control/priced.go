package control

import (
	"math"

	"gonum.org/v1/gonum/interp"

	"github.com/margincheck/margincheck/model"
)

// priced is the oracle policy that strikes a bargain at the true state.
type priced struct {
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

// Reach bounds the worth of a label by height·exp(−3a²/8), which is far cheaper
// than finding the last edge. For θ < π/2 the gain is below (G₊ + G₋) φ(a).
func (p *priced) Reach(s model.State) (margin, until float64) {
	root, tan := math.Sqrt(s.Norm2), s.Perp/s.Overlap
	gain := math.Inf(1)
	switch p.rule.(type) {
	case model.Adatron:
		gain = 0.485 * p.eta * tan // a φ(a) ≤ 0.485 exp(−3a²/8)
	case model.Perceptron, model.Hebb, model.Logistic:
		gain = 0.8 * p.eta / root // g ≤ 1
	}
	height := p.mistake/2 + p.weight*gain
	u := tan * math.Sqrt(max(math.Log(height/p.price), 0)*8/3)
	if !(s.Overlap > 0 && s.Perp > 0 && u < farthest) {
		return math.Inf(1), math.Inf(1)
	}
	return root * u, math.Inf(1)
}

func (*priced) Blind() bool      { return false }
func (p *priced) String() string { return p.name }
