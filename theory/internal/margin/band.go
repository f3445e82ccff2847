package margin

import (
	"math"

	"github.com/margincheck/margincheck/internal/num/numeric"
)

// Rates holds a drift and its derivatives along the first two axes. These are taken at
// fixed raw margins, so they move the density and need no derivative of the gain.
type Rates struct{ Value, ByAngle, ByNorm Vector }

// AddUnqueried adds the drift of a student that buys no label.
func (s *Student) AddUnqueried(r *Rates) {
	r.Value[Mistakes] += math.Atan2(1, s.Cot) / math.Pi
	r.ByAngle[Mistakes] += 1 / (math.Pi * s.Cosec)
}

// AddBand adds what querying lo < u < hi changes. It is for searches: it takes
// one Gauss rule on each panel, with no estimate of the error.
func (s *Student) AddBand(r *Rates, lo, hi float64, rule *numeric.GaussRule) {
	if hi = min(hi, Farthest); !(lo < hi) {
		return
	}
	r.Value[Queries] += math.Erfc(lo/math.Sqrt2) - math.Erfc(hi/math.Sqrt2)
	r.ByNorm[Queries] += lo*numeric.NormalPDF(lo) - hi*numeric.NormalPDF(hi)
	if hi = min(hi, bulk); s.conservative && s.Cot > 0 {
		hi = min(hi, bulk/s.Cosec) // Mistakes end there, and only they teach.
	}
	for lo < hi {
		next := min(s.PanelEnd(lo, bulk), hi)
		for j, node := range rule.Nodes {
			s.addNode(r, lo+(next-lo)*node, (next-lo)*rule.Weights[j])
		}
		lo = next
	}
}

func (s *Student) addNode(r *Rates, u, weight float64) {
	weight *= 2 * numeric.NormalPDF(u)
	var m Sample
	s.Query(&m, u)
	mean := m.Moments()
	angle, norm := s.Drift(mean)
	squareByA := (m.Right.Step*m.Right.Step - m.Wrong.Step*m.Wrong.Step) * m.pdf
	normByA := 2*u*mean.Tangential + squareByA
	densityByNorm := (u*u - 1) / 2 // of the logarithm of the density of ω

	decreaseByCot := -m.a*u*mean.Tangential - mean.Square/2 - m.a*squareByA/2
	decreaseByNorm := (m.a*m.a-1)*mean.Tangential/2 + s.Cot*(mean.Square/2+m.a*squareByA/4)
	// Along z, cot θ changes by −cosec θ and cosec θ by −cot θ.
	r.ByAngle[Angle] += weight * (s.Cosec*s.Cosec*decreaseByCot + s.Cot*s.AngleDecrease(mean))
	r.ByAngle[Norm] -= weight * s.Cosec * u * normByA
	r.ByAngle[Mistakes] -= weight * s.Cosec * u * m.pdf
	r.ByNorm[Angle] += weight * (densityByNorm*angle - s.Cosec*decreaseByNorm)
	r.ByNorm[Norm] += weight * ((densityByNorm-1)*norm - m.a*normByA/2)
	r.ByNorm[Mistakes] -= weight * (densityByNorm*m.Wrong.Chance + m.a*m.pdf/2)
	r.Value[Angle] += weight * angle
	r.Value[Norm] += weight * norm
	r.Value[Mistakes] -= weight * m.Wrong.Chance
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
