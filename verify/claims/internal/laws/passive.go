package laws

import (
	"fmt"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
)

func passiveClaims() []verify.Claim {
	passive := func(rule model.Rule, law string, e effort, etas ...float64) verify.Claim {
		var trials []trial
		for _, eta := range etas {
			trials = append(trials, trial{problem: problem(rule, model.All{}, eta, 0.1), full: e})
		}
		return threeSided(verify.Claim{
			ID: fmt.Sprint("laws/passive-", rule), Source: classical, FullOnly: true,
			Statement: fmt.Sprintf("With every label bought, the error of the %s rule falls as %s.", rule, law),
		}, "error_coefficient", trials...)
	}
	return []verify.Claim{
		passive(model.Hebb{}, "t^(-1/2)/√(2π)", effort{1e3, sizes(32, 400, 256, 300), 0.03}, 1),
		passive(model.Perceptron{}, "(2/3)^(1/3) t^(-1/3)/π", effort{1e4, sizes(32, 60, 256, 40), 0.03}, 1),
		passive(model.Adatron{}, "1/(η (1 − η/3) t)", effort{1e4, sizes(32, 300, 256, 200), 0.03}, 1, 1.5),
	}
}

// fastest is a trial of the rule of Kinouchi and Caticha. The law holds from any m0 > 0, but
// a run that strays to m < 0 goes on to error 1. From m0 = 0.5, with flips, 1 in 500 does at d = 16.
func fastest(noise model.Noise, concentrating ...string) trial {
	p := noisy(model.KinouchiCaticha{Noise: noise}, model.All{}, 1, 0.1, noise)
	p.M0 = 0.8
	t := stepwise(p, concentrating...)
	t.full.resolution *= 1.5 // Its steps are the dearest, and its error the most scattered.
	return t
}

func noisyPassiveClaims() []verify.Claim {
	both := model.Noise{Flip: 0.1, Sigma: 0.5}
	passive := func(rule model.Rule, noise model.Noise) model.Problem { return noisy(rule, model.All{}, 1, 0.1, noise) }
	hebb := stepwise(passive(model.Hebb{}, both))
	hebb.full.sizes = sizes(16, 300, 128, 200) // It never forgets a step, so time averages little.
	return []verify.Claim{
		threeSided(verify.Claim{
			ID: "laws/passive-noisy", Source: classical, FullOnly: true,
			Statement: "With every noisy label bought, Hebb's error falls as t^(-1/2) unless it decays, and the " +
				"other rules level off.",
		}, "plateau_error", stepwise(passive(model.Perceptron{}, both), "plateau_error"),
			stepwise(passive(model.Adatron{}, both)),
			stepwise(passive(model.Logistic{}, both)), stepwise(decaying(passive(model.Hebb{}, both), 0.3)),
			hebb),
		threeSided(verify.Claim{
			ID: "laws/passive-kinouchi-caticha", Source: classical, FullOnly: true,
			Statement: "The error of the rule of Kinouchi and Caticha falls as 0.8834/t, and as 1/t under flips too.",
		}, "t_error", fastest(model.Noise{}, "t_error"), fastest(flips)),
	}
}
