package control

import (
	"math"

	"gonum.org/v1/gonum/interp"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// feedback is the oracle policy that evaluates a switching function at the true state.
type feedback struct {
	margin.Even
	name      string
	learner   *margin.Learner
	switching // with the largest costate of any time
	// costates, if set, gives the costate at each time, and holds its last value for ever.
	costates *interp.PiecewiseCubic
}

func (p *feedback) inForce(s model.State) (margin.Student, switching) {
	f := p.switching
	if p.costates != nil {
		f.costate = min(max(p.costates.Predict(s.T), 0), p.costate)
	}
	s.Perp = max(s.Perp, margin.Nearest*math.Sqrt(s.Norm2))
	return p.learner.At(s), f
}

func (p *feedback) Prob(s model.State, omega float64) float64 {
	// Most margins are ruled out by a Taylor polynomial below exp(3a²/8).
	x := 0.375 * min(omega*omega/s.Norm2, margin.Farthest*margin.Farthest) * s.Overlap * s.Overlap / (s.Perp * s.Perp)
	if p.envelope(s) < p.price*(1+x*(1+x*(1.0/2+x*(1.0/6+x/24)))) {
		return 0
	}
	if student, f := p.inForce(s); f.at(&student, math.Abs(omega)/student.Root) > 0 {
		return 1
	}
	return 0
}

func (p *feedback) Edges(dst []float64, s model.State) []float64 {
	student, f := p.inForce(s)
	first := len(dst)
	dst = f.appendEdges(dst, &student)
	for i := first; i < len(dst); i++ {
		dst[i] *= student.Root
	}
	return dst
}

// envelope bounds the switching function, at all times, by envelope·exp(−3a²/8) − price.
func (p *feedback) envelope(s model.State) float64 {
	return p.mistakeCost/2 + p.costate*p.learner.DecreaseBound(s)
}

// Reach comes from the envelope, which is far cheaper than finding the last edge.
func (p *feedback) Reach(s model.State) (omega, until float64) {
	u := s.Perp / s.Overlap * math.Sqrt(max(math.Log(p.envelope(s)/p.price), 0)*8/3)
	if !(0 <= u && u < margin.Farthest) {
		return math.Inf(1), math.Inf(1)
	}
	return u * math.Sqrt(s.Norm2), math.Inf(1)
}

func (*feedback) Blind() bool      { return false }
func (p *feedback) String() string { return p.name }
