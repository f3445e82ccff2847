package control

import (
	"math"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// feedback is the oracle policy that evaluates a switching function at the true state.
type feedback struct {
	name             string
	learner          *margin.Learner
	margin.Switching // if enveloped, with the largest costate of any time
	// costates, if set, gives them at each time, and holds the last ones for ever.
	costates func(t float64) (angle, norm float64)
	// enveloped says that the envelope holds, now and later.
	enveloped bool
}

func newFeedback(name string, l *margin.Learner, f margin.Switching) *feedback {
	harmless := model.Decaying
	if f.MistakeCost == 0 {
		harmless |= model.Flips
	}
	return &feedback{name: name, learner: l, Switching: f, enveloped: l.Problem.Features()&^harmless == 0}
}

func (p *feedback) inForce(s model.State) (margin.Student, margin.Switching) {
	f := p.Switching
	if p.costates != nil {
		f.Costate, f.NormCostate = p.costates(s.T)
	}
	s.Perp = max(s.Perp, margin.Nearest*math.Sqrt(s.Norm2))
	return p.learner.At(s), f
}

func (p *feedback) Prob(s model.State, omega float64) float64 {
	// Most margins are ruled out by a Taylor polynomial below exp(3a²/8).
	x := 0.375 * min(omega*omega/s.Norm2, margin.Farthest*margin.Farthest) * s.Overlap * s.Overlap / (s.Perp * s.Perp)
	if p.envelope(s) < p.Price*(1+x*(1+x*(1.0/2+x*(1.0/6+x/24)))) {
		return 0
	}
	if student, f := p.inForce(s); f.At(&student, math.Abs(omega)/student.Root) > 0 {
		return 1
	}
	return 0
}

func (p *feedback) Edges(dst []float64, s model.State) []float64 {
	student, f := p.inForce(s)
	first := len(dst)
	dst = f.AppendEdges(dst, &student)
	for i := first; i < len(dst); i++ {
		dst[i] *= student.Root
	}
	return dst
}

// envelope bounds the switching function, at all times, by envelope·exp(−3a²/8) − price.
func (p *feedback) envelope(s model.State) float64 {
	if !p.enveloped {
		return math.Inf(1)
	}
	return p.MistakeCost/2 + p.Costate*p.learner.DecreaseBound(s)
}

// Reach comes from the envelope, which is far cheaper than finding the last edge.
func (p *feedback) Reach(s model.State) (omega, until float64) {
	u := s.Perp / s.Overlap * math.Sqrt(max(math.Log(p.envelope(s)/p.Price), 0)*8/3)
	if !(0 <= u && u < margin.Farthest) {
		return math.Inf(1), math.Inf(1)
	}
	return u * math.Sqrt(s.Norm2), math.Inf(1)
}

func (*feedback) Blind() bool      { return false }
func (p *feedback) String() string { return p.name }

// EvenInMargin lets the ODE ask this costly policy about one sign of each margin.
func (*feedback) EvenInMargin() {}

// NextJump declares that the costates are continuous in time.
func (*feedback) NextJump(float64) float64 { return math.Inf(1) }
