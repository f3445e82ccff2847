package margin

import (
	"math"

	"github.com/margincheck/margincheck/internal/num/numeric"
)

// The drift under a band of margins is linear in five integrals over it, of 2φ(u) du times:
const (
	turnTerm    = iota // T = (G₊ + G₋) k φ(a) c, the step towards the teacher
	radialTerm         // R = u (G₊ L(a) − G₋ L(−a)), the step along the student
	squareTerm         // N = G₊² L(a) + G₋² L(−a)
	queryTerm          // 1
	avoidedTerm        // L(−a), the mistakes that the queries avoid
	terms
)

type integrals [terms]float64

func (m *integrals) moments() Moments {
	return Moments{Tangential: m[turnTerm], Outward: m[radialTerm], Square: m[squareTerm]}
}

func (m *integrals) dot(other *integrals) (sum float64) {
	for i := range m {
		sum += m[i] * other[i]
	}
	return sum
}

// band holds the integrals, and their derivatives along [Angle] and [Norm].
type band struct {
	value, byAngle, byNorm integrals
	tabulated              bool // It takes the normal functions from a table, to 1e-9, at half the cost.
}

// integrate takes one Gauss rule on each panel of lo < u < hi, with no estimate of the error.
func (s *Student) integrate(b *band, lo, hi float64, rule *numeric.GaussRule) {
	hi = min(hi, Farthest)
	if !(lo < hi) {
		return
	}
	b.value[queryTerm] += math.Erfc(lo/math.Sqrt2) - math.Erfc(hi/math.Sqrt2)
	b.byNorm[queryTerm] += lo*numeric.NormalPDF(lo) - hi*numeric.NormalPDF(hi)
	hi = min(hi, s.maxUsefulMargin())
	for lo < hi {
		end := s.PanelEnd(lo, bulk)
		next, rule := min(end, hi), rule
		if b.tabulated && next-lo < (end-lo)/2 { // On half a panel, six nodes are as good as eight.
			rule = &roughRule
		}
		for j, node := range rule.Nodes {
			s.addNode(b, lo+(next-lo)*node, (next-lo)*rule.Weights[j])
		}
		lo = next
	}
}

// maxUsefulMargin returns the margin beyond which a query changes nothing but Q.
func (s *Student) maxUsefulMargin() float64 {
	if s.conservative && s.Cot > 0 && s.Problem.Noise.Flip == 0 {
		return bulk / s.Stretch // Mistakes end there, and only they teach.
	}
	return bulk
}

// addNode adds the margin u with a weight of quadrature. The derivatives hold the raw margin ω fixed,
// and with it the gain, so that they need no derivative of the gain. With k = 1 − 2ρ and c = Clarity,
// the terms depend on the state only through the following.
//
// Along z, dθ = sin θ dz, so cot θ changes by −cosec θ. Then a = u cos θ/S and c = sin θ/S change by
//
//	∂a = −u c sin θ (1 + Slope²),   ∂ ln c = cos θ (1 − c²).
//
// Along ln q, each of u, a and G± is proportional to q^(−1/2), and the logarithm
// of the density of ω changes by (u² − 1)/2.
//
// Along a, L(±a) changes by ±kφ(a), and ln φ(a) by −a.
func (s *Student) addNode(b *band, u, weight float64) {
	var m Sample
	if b.tabulated {
		density, _ := numeric.RoughNormal(u)
		weight *= 2 * density
		s.tabulatedQuery(&m, u)
	} else {
		weight *= 2 * numeric.NormalPDF(u)
		s.Query(&m, u)
	}
	mean := m.Moments()
	sin, slopeOfL := 1/s.Cosec, m.pdf/s.Clarity
	aByAngle, densityByNorm := -u*sin*s.Clarity*s.Stretch*s.Stretch, (u*u-1)/2
	// A term of this degree in u and G±, with this derivative in a.
	add := func(term int, value, degree, byA float64) {
		b.value[term] += weight * value
		b.byAngle[term] += weight * byA * aByAngle
		b.byNorm[term] += weight * ((densityByNorm-degree/2)*value - m.a*byA/2)
	}
	right, wrong := m.Right.Step, m.Wrong.Step
	add(turnTerm, mean.Tangential, 1, -m.a*mean.Tangential)
	add(radialTerm, mean.Outward-mean.Inward, 2, u*(right+wrong)*slopeOfL)
	add(squareTerm, mean.Square, 2, (right*right-wrong*wrong)*slopeOfL)
	add(avoidedTerm, m.Wrong.Chance, 0, -slopeOfL)
	b.byAngle[turnTerm] += weight * mean.Tangential * s.Cot * sin * (1 - s.Clarity*s.Clarity)
}

// tabulatedQuery is [Student.Query] with tabulated normal functions.
func (s *Student) tabulatedQuery(m *Sample, u float64) {
	flip := s.Problem.Noise.Flip
	m.U, m.a = u, u*s.Slope
	pdf, tail := numeric.RoughNormal(m.a)
	wrong := flip + (1-2*flip)*tail
	m.pdf = (1 - 2*flip) * s.Clarity * pdf
	m.Right = Outcome{1 - wrong, s.rate * s.Rule.Gain(s.Root*u)}
	m.Wrong = Outcome{wrong, s.rate * s.Rule.Gain(-s.Root*u)}
}

// byEdge returns the derivatives of the integrals in the upper edge u of a band.
func (s *Student) byEdge(u float64) integrals {
	b := band{tabulated: true}
	if u <= Farthest {
		s.addNode(&b, max(u, Nearest), 1)
		b.value[queryTerm] = 2 * numeric.NormalPDF(u)
	}
	return b.value
}

// Rates holds an isotropic drift, and its derivative along [Angle] at fixed raw margins.
type Rates struct{ Value, ByAngle Vector }

// Unqueried returns the drift of a student that buys no label.
func (s *Student) Unqueried() (r Rates) {
	flip := s.Problem.Noise.Flip
	r.Value[Norm] = -2 * s.Problem.Decay
	r.Value[Mistakes] = flip + (1-2*flip)*math.Atan2(1, s.Slope)/math.Pi
	r.ByAngle[Mistakes] = (1 - 2*flip) * s.Clarity / (math.Pi * s.Cosec)
	return r
}

// AddBand adds what querying lo < u < hi changes. It is for searches: it takes
// one Gauss rule on each panel, with no estimate of the error.
func (s *Student) AddBand(r *Rates, lo, hi float64, rule *numeric.GaussRule) {
	var b band
	s.integrate(&b, lo, hi, rule)
	add := func(dst *Vector, m *integrals) {
		angle, norm := s.Drift(m.moments())
		for i, rate := range (Vector{angle, norm, m[queryTerm], -m[avoidedTerm]}) {
			dst[i] += rate
		}
	}
	add(&r.Value, &b.value)
	add(&r.ByAngle, &b.byAngle)
	// dz/dt = −cosec θ (T − N cot θ/2), and along z, cosec θ changes by −cot θ.
	r.ByAngle[Angle] += s.Cot*s.AngleDecrease(b.value.moments()) - s.Cosec*s.Cosec*b.value[squareTerm]/2
}
