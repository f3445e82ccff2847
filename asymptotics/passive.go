package asymptotics

import (
	"math"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
)

// PowerLaw is Coefficient · t^Exponent.
type PowerLaw struct{ Coefficient, Exponent float64 }

// PassiveError returns the classical law of the error when every label is bought:
//
//	Hebb        t^(−1/2)/√(2π)
//	Perceptron  (2/3)^(1/3) t^(−1/3)/π
//	Adatron     1/(η (1 − η/3) t),  η < 3
func PassiveError(rule model.Rule, eta float64) (PowerLaw, error) {
	if err := Flips(0).validate(eta, 0); err != nil {
		return PowerLaw{}, err
	}
	switch {
	case model.SameRule(rule, model.Hebb{}):
		return PowerLaw{c0 / 2, -1.0 / 2}, nil
	case model.SameRule(rule, model.Perceptron{}):
		return PowerLaw{math.Cbrt(2.0/3) / math.Pi, -1.0 / 3}, nil
	case model.SameRule(rule, model.Adatron{}):
		if eta >= 3 {
			return PowerLaw{}, errOvershoot(eta)
		}
		return PowerLaw{1 / (eta * (1 - eta/3)), -1}, nil
	}
	return PowerLaw{}, fail.NoAnswer("no law for the %v rule with every label bought: "+
		"there are laws for hebb, perceptron and adatron", rule)
}

const passiveSummary = "With every label bought, the error falls as a power of t."

// passive returns the law of a built-in rule at a constant rate, when every label is bought.
func passive(p model.Problem) (Law, error) {
	rho, noisy := Flips(p.Noise.Flip), p.Noise != model.Noise{}
	blur := math.Hypot(1, p.Noise.Sigma)
	signal := rho.clean() / blur // k′
	switch {
	case is[model.Hebb](p) && p.Decay > 0:
		return levelsOff(math.Atan2(math.Sqrt(math.Pi*p.Decay), 2*signal)), nil
	case is[model.Hebb](p) && noisy:
		return Law{passiveSummary, []Constant{{"sqrt_t_error", c0 / (2 * signal)}, {"error_exponent", -0.5}}}, nil
	case is[model.Perceptron](p) && noisy && p.Decay == 0: // cos θ = k′
		return levelsOff(math.Atan2(math.Hypot(p.Noise.Sigma, 2*math.Sqrt(p.Noise.Flip*(1-p.Noise.Flip))), rho.clean())), nil
	case is[model.Adatron](p) && noisy:
		// 2k′ sin θ tan θ sin ψ = η (πρ + k (ψ − sin ψ cos ψ)), with cos ψ = cos θ/√(1 + σ²).
		tan, err := rootNear(func(tan float64) float64 {
			sin := tan / math.Hypot(1, tan)
			sinPsi := math.Hypot(sin, p.Noise.Sigma) / blur
			psi := math.Atan2(sinPsi, sin/tan/blur)
			return 2*signal*sin*tan*sinPsi - p.Eta*(math.Pi*p.Noise.Flip+rho.clean()*segment(psi))
		}, 1)
		return levelsOff(math.Atan(tan)), err
	case !is[model.Adatron](p) && (noisy || p.Decay > 0):
		return plateau(p, math.Inf(1))
	}
	law, err := PassiveError(p.Rule, p.Eta)
	return Law{passiveSummary, []Constant{{"error_coefficient", law.Coefficient}, {"error_exponent", law.Exponent}}}, err
}

// segment returns ψ − sin ψ cos ψ, by its series where that cancels.
func segment(psi float64) float64 {
	if square := psi * psi; psi < 0.01 {
		return 2 * psi * square / 3 * (1 - square/5*(1-2*square/21))
	}
	return psi - math.Sin(2*psi)/2
}

// fastest returns the law of the rule of Kinouchi and Caticha, t ε → 2/(π c₀ k² ∫ φ²/L da).
func fastest(p model.Problem, rule model.KinouchiCaticha) (Law, error) {
	if err := p.Only("the law of kinouchi-caticha", model.StatefulRule|model.Flips); err != nil {
		return Law{}, err
	}
	if p.Eta != 1 || p.Policy != (model.All{}) || rule.Noise != p.Noise {
		return Law{}, fail.NoAnswer("kinouchi-caticha has a law only at η = 1, under the policy all, and with the noise that it expects")
	}
	const end = 30 // φ²/L is below 1e-190 beyond it, and L has not underflowed.
	st := strip{Flips: Flips(p.Noise.Flip)}
	information := st.integral(func(a float64) float64 {
		slope := st.clean() * numeric.NormalPDF(a)
		return slope / st.likelihood(a) * slope
	}, -end, -8, 0, 8, end)
	return Law{passiveSummary, []Constant{{"t_error", 2 / (math.Pi * c0 * information)}, {"error_exponent", -1}}}, st.err
}
