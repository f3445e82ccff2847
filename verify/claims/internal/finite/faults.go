package finite

import (
	"math"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

// weights holds one for each term of the bias, which is their sum.
type weights struct{ nextOrder, euler, hessian float64 }

// reweigh returns the weighted sum. The first two terms come from the mean step, iterated without noise.
func (w weights) reweigh(bias, limit model.Point) (sum model.Point) {
	const d = 200
	plain, refined := iterate(d, 0), iterate(d, 1)
	for _, q := range claim.Independent {
		euler, nextOrder := d*(plain.Get(q)-limit.Get(q)), d*(refined.Get(q)-plain.Get(q))
		sum.Set(q, w.euler*euler+w.nextOrder*nextOrder+w.hessian*(bias.Get(q)-euler-nextOrder))
	}
	return sum
}

// iterate takes the steps (F + weight·F₁/d)/d in the coordinates m and q.
func iterate(d int, weight float64) model.Point {
	s, mistakes, h := problem.Start(), 0.0, 1/float64(d)
	for i := range int(horizon) * d {
		s.T = float64(i) * h
		drift, extra := claim.Must(theory.Drift(problem, s)), claim.Must(normNextOrder(s))
		s.Overlap += h * drift.Overlap
		s.Norm2 += h * (drift.Norm2 + weight*h*extra)
		s.Queries += h * drift.Queries
		mistakes += h * drift.Mistakes
		s.Perp = math.Sqrt(s.Norm2 - s.Overlap*s.Overlap)
	}
	return problem.Measure(s, mistakes)
}

// normNextOrder returns F₁ of q for Adatron under K/t, without noise.
func normNextOrder(s model.State) (float64, error) {
	return numeric.Integral(func(u float64) float64 {
		a, step := u*s.Overlap/s.Perp, problem.Eta*u
		length := (u*u-1)*numeric.NormalCDF(a) - a*numeric.NormalPDF(a)
		return 2 * numeric.NormalPDF(u) * s.Norm2 * step * step * length
	}, 1e-6, -min(threshold/(s.T*math.Sqrt(s.Norm2)), 8), 0)
}
