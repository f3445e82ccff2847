package laws

import (
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

var probit = model.Noise{Sigma: 0.5}

func underProbit(rule model.Rule, eta float64) model.Problem {
	return noisy(rule, nil, eta, 0.2, probit)
}

// stepwise is a trial that ends at t = 1000, as it must where no step can be skipped.
// One that names a constant has the runs to show that it concentrates, and to catch a fault.
func stepwise(p model.Problem, concentrating ...string) trial {
	e := effort{1e3, sizes(16, 120, 128, 60), 0.07}
	if len(concentrating) > 0 {
		e = effort{1e3, sizes(20, 400, 200, 130), 0.03}
	}
	return trial{problem: p, regretResolution: 7, concentrating: concentrating, full: e}
}

func probitClaims() []verify.Claim {
	return []verify.Claim{
		threeSided(verify.Claim{
			ID: "laws/probit-plateau", Source: claim.Derived, FullOnly: true,
			Statement: "Probit noise breaks the laws: Adatron, the logistic rule and the perceptron level off, " +
				"with a linear regret.",
		}, "plateau_error", stepwise(underProbit(model.Adatron{}, 1), "plateau_error"),
			stepwise(underProbit(model.Logistic{}, 1)), stepwise(underProbit(model.Perceptron{}, 1))),
		threeSided(verify.Claim{
			ID: "laws/probit-hebb", Source: claim.Derived, FullOnly: true,
			Statement: "Under probit noise the Hebb rule keeps a logarithmic regret, with ε ~ t^(-1/2).",
		}, "sqrt_t_error", stepwise(underProbit(model.Hebb{}, 1), "sqrt_t_error")),
		threeSided(verify.Claim{
			ID: "laws/probit-annealed", Source: claim.Derived, FullOnly: true,
			Statement: "A 1/t rate above its critical constant restores a logarithmic regret to Adatron and the " +
				"logistic rule.",
		}, "sqrt_t_error", stepwise(annealed(underProbit(model.Adatron{}, 2), 20), "sqrt_t_error", "regret_per_log_t"),
			stepwise(annealed(underProbit(model.Logistic{}, 8), 60))),
		threeSided(verify.Claim{
			ID: "laws/probit-annealed-perceptron", Source: claim.Derived, FullOnly: true,
			Statement: "A 1/t rate does not help the perceptron: it levels off where it does at a constant rate.",
		}, "plateau_error", stepwise(annealed(underProbit(model.Perceptron{}, 1), 20), "plateau_error")),
	}
}
