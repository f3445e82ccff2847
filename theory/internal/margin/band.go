package margin

import (
	"math"

	"github.com/margincheck/margincheck/internal/num/numeric"
)

// Rates holds a drift and its derivatives along the first three axes. These are taken at
// fixed raw margins, so they move the density and need no derivative of the gain.
type Rates struct{ Value, ByAngle, ByNorm, ByQueries Vector }

// AddUnqueried adds the drift of a student that buys no label.
func (s *Student) AddUnqueried(r *Rates) {
	flip := s.Problem.Noise.Flip
	r.Value[Norm] -= 2 * s.Problem.Decay
	r.Value[Mistakes] += flip + (1-2*flip)*math.Atan2(1, s.Slope)/math.Pi
	r.ByAngle[Mistakes] += (1 - 2*flip) * s.Clarity / (math.Pi * s.Cosec)
}

// AddBand adds what querying lo < u < hi changes. It is for searches: it takes
// one Gauss rule on each panel, with no estimate of the error.
func (s *Student) AddBand(r *Rates, lo, hi float64, rule *numeric.GaussRule) {
	if hi = min(hi, Farthest); !(lo < hi) {
		return
	}
	r.Value[Queries] += math.Erfc(lo/math.Sqrt2) - math.Erfc(hi/math.Sqrt2)
	r.ByNorm[Queries] += lo*numeric.NormalPDF(lo) - hi*numeric.NormalPDF(hi)
	for hi = min(hi, s.lastLesson()); lo < hi; {
		next := min(s.PanelEnd(lo, bulk), hi)
		for j, node := range rule.Nodes {
			s.addNode(r, lo+(next-lo)*node, (next-lo)*rule.Weights[j])
		}
		lo = next
	}
}

// lastLesson returns the margin beyond which a query changes nothing but Q.
func (s *Student) lastLesson() float64 {
	if s.conservative && s.Cot > 0 && s.Problem.Noise.Flip == 0 {
		return bulk / s.Stretch // Mistakes end there, and only they teach.
	}
	return bulk
}

func (s *Student) addNode(r *Rates, u, weight float64) {
	weight *= 2 * numeric.NormalPDF(u)
	var m Sample
	s.Query(&m, u)
	mean := m.Moments()
	angle, norm := s.Drift(mean)
	rightByA := m.pdf / s.Clarity
	squareByA := (m.Right.Step*m.Right.Step - m.Wrong.Step*m.Wrong.Step) * rightByA
	normByA := 2*u*(m.Right.Step+m.Wrong.Step)*rightByA + squareByA
	densityByNorm := (u*u - 1) / 2 // of the logarithm of the density of ω

	// Along z, cot θ changes by −cosec θ, cosec θ by −cot θ, and ln Clarity by cos θ (1 − Clarity²).
	sin := 1 / s.Cosec
	aByAngle := -u * sin * s.Clarity * s.Stretch * s.Stretch
	decreaseByAngle := mean.Tangential*(s.Cot*sin*(1-s.Clarity*s.Clarity)-m.a*aByAngle) + (s.Cosec*mean.Square-s.Cot*squareByA*aByAngle)/2
	decreaseByNorm := (m.a*m.a-1)*mean.Tangential/2 + s.Cot*(mean.Square/2+m.a*squareByA/4)
	r.ByAngle[Angle] += weight * (s.Cot*s.AngleDecrease(mean) - s.Cosec*decreaseByAngle)
	r.ByAngle[Norm] += weight * aByAngle * normByA
	r.ByAngle[Mistakes] += weight * aByAngle * rightByA
	r.ByNorm[Angle] += weight * (densityByNorm*angle - s.Cosec*decreaseByNorm)
	r.ByNorm[Norm] += weight * ((densityByNorm-1)*norm - m.a*normByA/2)
	r.ByNorm[Mistakes] -= weight * (densityByNorm*m.Wrong.Chance + m.a*rightByA/2)
	r.Value[Angle] += weight * angle
	r.Value[Norm] += weight * norm
	r.Value[Mistakes] -= weight * m.Wrong.Chance
}

// AddRuleChange completes the derivatives of [Student.AddBand] for a rule that reads
// the state, which is y at time t. It takes differences, in which only the rule moves.
func (s *Student) AddRuleChange(r *Rates, t float64, y Vector, lo, hi float64, rule *numeric.GaussRule) {
	const shift = 1e-7
	if s.stateful == nil || !(lo < hi) {
		return
	}
	var here Rates
	s.AddBand(&here, lo, hi, rule)
	for axis, by := range [...]*Vector{Angle: &r.ByAngle, Norm: &r.ByNorm, Queries: &r.ByQueries} {
		moved, at := *s, y
		at[axis] += shift
		moved.Rule, moved.kinks = s.stateful.At(State(s.Problem, t, at[:])), nil
		var there Rates
		moved.AddBand(&there, lo, hi, rule)
		for i := range by {
			by[i] += (there.Value[i] - here.Value[i]) / shift
		}
	}
}

// ByEdge returns the derivative of the drift in the upper edge u of a band.
func (s *Student) ByEdge(u float64) Vector {
	if u > Farthest {
		return Vector{}
	}
	var m Sample
	s.Query(&m, max(u, Nearest))
	angle, norm := s.Drift(m.Moments())
	density := 2 * numeric.NormalPDF(u)
	return Vector{Angle: density * angle, Norm: density * norm, Queries: density, Mistakes: -density * m.Wrong.Chance}
}

func (s *Student) maxUsefulMargin() float64 { return s.lastLesson() }
