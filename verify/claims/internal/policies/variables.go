package policies

import (
	"strings"

	"github.com/margincheck/margincheck/internal/reference"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/claims/internal/study"
)

func variablesReferenceClaim() verify.Claim {
	return study.ReferenceClaim("formula/memory-reference",
		"The ODE of two thresholds with memory, and that of a running budget, "+
			"match an independent implementation to 1e-8.",
		"memory.json", func(reference.LimitCase) bool { return true })
}

// adapting widens its band while the student errs on more than 40% of its labels,
// and moves the centre of the band away from the margins that it has bought.
const adapting = "abs(margin - c) < s; s(0) = 1; ds/dt = 2*s*(wrong - 0.4*queried); " +
	"c(0) = 0.5; dc/dt = -0.3*margin*queried"

// withVariables is a noisy problem under that policy, with each pair of texts replaced.
func withVariables(replacements ...string) model.Problem {
	p := problem(compiled(strings.NewReplacer(replacements...).Replace(adapting)))
	p.Rule, p.Eta, p.Noise = model.Logistic{}, 2, model.Noise{Flip: 0.1}
	return p
}

func variablesClaim() verify.Claim {
	return study.Case{
		Problem: withVariables(), Times: []float64{3},
		Quick: study.Size{Dims: []int{60, 240}, Runs: 6000, Resolution: 0.1},
		Full:  study.Size{Dims: []int{100, 400, 1600}, Runs: 20000, Resolution: 0.03},
	}.Claim(verify.Claim{
		ID:        "formula/memory",
		Statement: "Under a policy with two variables, SGD and the variables concentrate on their ODE.",
		Source:    derived,
	},
		study.WrongProblem("a rate that sees the teacher's label, not the flipped one", func(p *model.Problem) {
			p.Policy = withVariables("wrong -", "(wrong - 0.1*queried)/0.8 -").Policy
		}),
		study.WrongProblem("a rate averaged as if it were even in the margin", func(p *model.Problem) {
			p.Policy = withVariables("*margin*", "*abs(margin)*").Policy
		}))
}

func variablesSpreadClaim() verify.Claim {
	test := func(predictedFrom model.Problem) verify.Test {
		return spreadTest(withVariables(), predictedFrom,
			study.Size{Runs: 6000, Resolution: 0.1}, study.Size{Runs: 70000, Resolution: 0.03})
	}
	// Given the margin, this is the chance of a wrong prediction. So the limit stays as it is.
	const meanOfWrong = "queried*(0.1 + 0.8*normcdf(-abs(margin)/(sqrt(q)*tan(pi*min(error, 0.4999999))))) -"
	return verify.Claim{
		ID:        "formula/memory-spread",
		Statement: "Under a policy with two variables, the spread of SGD is the predicted one, to 10% (full tier: 3%).",
		Source:    derived,
		Sides:     [2]string{"the covariance equation", "the standard deviation of SGD"},
		Test:      test(withVariables()),
		Faults: []verify.Fault{
			{Name: "a rate without the randomness of the label", Test: test(withVariables("wrong -", meanOfWrong))},
		},
	}
}

// The budget binds from t = 0.28, and from about t = 2 it grows faster than the band can spend it.
const runningBudget = "queries < 0.15*t^2 + 0.1*t + 0.15 and abs(margin) < 1"

func slidingClaim() verify.Claim {
	wrong := func(name, text string) study.Fault {
		return study.WrongProblem(name, func(p *model.Problem) { p.Policy = compiled(text) })
	}
	return study.Case{
		Problem: problem(compiled(runningBudget)), Times: []float64{1.5, 4},
		Quick: study.Size{Dims: []int{80, 320}, Runs: 2000, Resolution: 0.1},
		Full:  study.Size{Dims: []int{160, 640, 2560}, Runs: 6000, Resolution: 0.03},
	}.Claim(verify.Claim{
		ID: "formula/sliding",
		Statement: "Under a running budget SGD concentrates on Filippov's solution, " +
			"both while the budget binds and after it has ceased to.",
		Source: "Gast and Gaujal (2012)",
	},
		wrong("the two sides of the switch weighted equally", "(queries < 0.19 or t > 2 ? 1 : 0.5)*(abs(margin) < 1)"),
		wrong("a path kept on the switch by labels outside the band", runningBudget+" + 99*(t > 2)"))
}
