package asymptotics

import (
	"math"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/model"
)

// twoThirds returns the law of a bounded gain g under the myopic threshold z, at which √q tan θ
// tends to s, and √q/t^(1/3) to c. With integrals over a from −z to z,
//
//	η ∫ g(sa)² L(a) da = 2sk ∫ g(sa) φ(a) da,
//	c³ = 3A/2,   A = 2 c₀ η s² ∫ g(sa) (aL(a) + kφ(a)) da.
//
// For the logistic rule without flips this is Conjecture E.1 of Cui, Mignacco and Mori.
func twoThirds(p model.Problem, z float64) (Law, error) {
	rho := flips(p.Noise.Flip)
	st := strip{flips: rho, rule: p.Rule, z: z}
	s := st.balance(p.Eta, 1)
	growth := 2 * p.Eta * s * s * st.push(s, 1)
	if st.err != nil {
		return Law{}, st.err
	}
	if !(growth > 0) {
		return Law{}, fail.NoAnswer("no law at η = %g, Δ = %g, ρ = %g: A = %.3g is not positive, so the flipped "+
			"labels stop the norm from growing, and the error levels off; a higher Δ buys fewer of them",
			p.Eta, p.Delta, rho, growth)
	}
	norm, cost := math.Cbrt(1.5*growth), costName(p)
	counted := 1.5 * c0 * s / norm
	law := Law{Summary: "A conjecture, not a theorem: the threshold tends to a nonzero limit, " +
		"the error falls as t^(-1/3), and the " + cost + " grows as t^(2/3)."}
	if rho > 0 {
		law.add("z", z)
	}
	law.add("s", s)
	law.add("threshold", z*s)
	law.add("norm_coefficient", norm)
	law.add("error_coefficient", s/(math.Pi*norm))
	law.add("queries_coefficient", counted*z)
	if rho == 0 {
		law.add("mistakes_coefficient", counted*rho.excess(0, z))
	}
	law.add(cost+"_coefficient", counted*rho.excess(p.Delta, z))
	law.add("error_exponent", -1.0/3)
	law.add(cost+"_exponent", 2.0/3)
	return law, nil
}
