package asymptotics

import (
	"math"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
)

// errorFalls returns the law ε → coefficient·t^exponent.
func errorFalls(name string, coefficient, exponent float64) Law {
	return Law{"With every label bought, the error falls as a power of t.", []Constant{
		{name, coefficient}, {"error_exponent", exponent},
	}}
}

// passive returns the law of a built-in rule at a constant rate, when every label is bought.
func passive(p model.Problem) (Law, error) {
	rho, noisy := flips(p.Noise.Flip), p.Noise != model.Noise{}
	signal := rho.clean() / math.Hypot(1, p.Noise.Sigma) // k′
	switch {
	case is[model.Hebb](p) && p.Decay > 0:
		return levelsOff(math.Atan2(math.Sqrt(math.Pi*p.Decay), 2*signal)), nil
	case is[model.Hebb](p) && noisy:
		return errorFalls("sqrt_t_error", c0/(2*signal), -0.5), nil
	case is[model.Perceptron](p) && noisy && p.Decay == 0: // cos θ = k′
		scatter := math.Hypot(p.Noise.Sigma, 2*math.Sqrt(p.Noise.Flip*(1-p.Noise.Flip)))
		return levelsOff(math.Atan2(scatter, rho.clean())), nil
	case noisy, p.Decay > 0 && !is[model.Adatron](p): // Decay leaves Adatron's angle alone.
		return plateau(p, math.Inf(1))
	case is[model.Hebb](p):
		return errorFalls("error_coefficient", c0/2, -1.0/2), nil
	case is[model.Perceptron](p):
		return errorFalls("error_coefficient", math.Cbrt(2.0/3)/math.Pi, -1.0/3), nil
	case !is[model.Adatron](p):
		return Law{}, fail.NoAnswer("no law for the %v rule with every label bought: "+
			"there are laws for hebb, perceptron and adatron", p.Rule)
	case p.Eta >= 3:
		return Law{}, errOvershoot(p.Eta)
	}
	return errorFalls("error_coefficient", 1/(p.Eta*(1-p.Eta/3)), -1), nil
}

// fastest returns the law of the rule of Kinouchi and Caticha, t ε → 2/(π c₀ k² ∫ φ²/L da).
func fastest(p model.Problem, rule model.KinouchiCaticha) (Law, error) {
	if err := p.Only("the law of kinouchi-caticha", model.StatefulRule|model.Flips); err != nil {
		return Law{}, err
	}
	if p.Eta != 1 || p.Policy != (model.All{}) || rule.Noise != p.Noise {
		return Law{}, fail.NoAnswer("kinouchi-caticha has a law only at η = 1, under the policy all, " +
			"and with the noise that it expects")
	}
	const end = 30 // φ²/L is below 1e-190 beyond it, and L has not underflowed.
	st := strip{flips: flips(p.Noise.Flip)}
	information := st.integral(func(a float64) float64 {
		slope := st.clean() * numeric.NormalPDF(a)
		return slope / st.likelihood(a) * slope
	}, -end, -8, 0, 8, end)
	return errorFalls("t_error", 2/(math.Pi*c0*information), -1), st.err
}
