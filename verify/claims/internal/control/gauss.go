package control

import (
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

func gaussClaim() verify.Claim {
	return claim.New(verify.Claim{
		ID: "control/gauss-legendre", Source: "Cui, Mignacco and Mori (arXiv:2610.23477), direct single shooting",
		Statement: "On a band of margins, Gauss–Legendre quadrature of the drift converges geometrically.",
		Sides:     [2]string{"one rule of n nodes", "the adaptive quadrature of the ODE"},
	}, convergesGeometrically, numeric.Gauss, map[string]func(int) numeric.GaussRule{"the midpoint rule": midpoints})
}

func midpoints(n int) (r numeric.GaussRule) {
	for i := range n {
		r.Nodes, r.Weights = append(r.Nodes, (float64(i)+0.5)/float64(n)), append(r.Weights, 1/float64(n))
	}
	return r
}

// convergesGeometrically holds the error in Adatron's dθ/dt to the bound
// (64/15) M ρ^(2−2n)/(ρ² − 1) for an integrand below M on the Bernstein ellipse ρ.
func convergesGeometrically(t *claim.T, rule func(n int) numeric.GaussRule) {
	const eta, angle, lo, hi, rho = 0.5, 0.7, 0.2, 2.2, 3.0
	cot, half := 1/math.Tan(angle), (hi-lo)/2
	integrand := func(u float64) float64 {
		a := u * cot
		return 2 * numeric.NormalPDF(u) * eta * u * (numeric.NormalPDF(a) - eta/2*a*numeric.NormalCDF(-a))
	}
	// At a height y above the real line, |φ| ≤ 1/(2πφ(y)) and |Φ| ≤ 1 + y|φ|.
	height, reach := half*(rho-1/rho)/2, lo+half+half*(rho+1/rho)/2
	pdf := func(y float64) float64 { return 1 / (2 * math.Pi * numeric.NormalPDF(y)) }
	y := height * cot
	largest := 2 * pdf(height) * eta * reach * (pdf(y) + eta/2*reach*cot*(1+y*pdf(y)))

	p := model.Problem{Rule: model.Adatron{}, Policy: model.Band{Lo: lo, Hi: hi}, Eta: eta, Q0: 1}
	rate := claim.Must(theory.Drift(p, model.State{Norm2: 1, Overlap: math.Cos(angle), Perp: math.Sin(angle)}))
	for _, n := range []int{4, 6, 8, 10, 12, 14, 48} {
		r, speed := rule(n), 0.0
		for i, node := range r.Nodes {
			speed += (hi - lo) * r.Weights[i] * integrand(lo+(hi-lo)*node)
		}
		bound := half * 64 / 15 * largest * math.Pow(rho, float64(2-2*n)) / (rho*rho - 1)
		t.Add(check.Close(fmt.Sprintf("%d nodes", n), speed, -math.Pi*rate.Error, bound+1e-14,
			"the bound for an analytic integrand, which falls ninefold with each node, plus rounding"))
	}
}
