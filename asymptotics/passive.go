package asymptotics

import (
	"math"

	"github.com/margincheck/margincheck/internal/fail"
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
	if err := validate(eta, 0); err != nil {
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
