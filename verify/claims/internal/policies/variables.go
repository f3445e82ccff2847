package policies

import (
	"strings"

	"github.com/margincheck/margincheck/internal/reference"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

func variablesReferenceClaim() verify.Claim {
	load := func() ([]reference.LimitCase, error) { return reference.Load[[]reference.LimitCase]("memory.json") }
	return claim.Reference(verify.Claim{
		ID: "formula/memory-reference", Source: "golden/reference/memory.json",
		Statement: "The ODE of two thresholds with memory, and that of a running budget, " +
			"match an independent implementation to 1e-8.",
	}, claim.Limits(load), 0.0001)
}

// adapting widens its band while the student errs on more than 40% of its labels,
// and moves the centre of the band away from the margins that it has bought.
const adapting = "abs(margin - c) < s; s(0) = 1; ds/dt = 2*s*(wrong - 0.4*queried); " +
	"c(0) = 0.5; dc/dt = -0.3*margin*queried"

// misread replaces one part of that policy's text.
func misread(right, wrong string) claim.Change {
	return underFormula(strings.Replace(adapting, right, wrong, 1))
}

func withVariables() model.Problem {
	p := problem(compiled(adapting))
	p.Rule, p.Eta, p.Noise = model.Logistic{}, 2, model.Noise{Flip: 0.1}
	return p
}

func variablesClaim() verify.Claim {
	return claim.Study{
		Problem: withVariables(), Times: []float64{3},
		Quick: claim.Size{Dims: []int{60, 240}, Runs: 6000, Resolution: 0.1},
		Full:  claim.Size{Dims: []int{100, 400, 1600}, Runs: 20000, Resolution: 0.03},
	}.Claim(verify.Claim{
		ID:        "formula/memory",
		Statement: "Under a policy with two variables, SGD and the variables concentrate on their ODE.",
		Source:    claim.Derived,
	},
		claim.WrongProblem("a rate that sees the teacher's label, not the flipped one",
			misread("wrong", "(wrong - 0.1*queried)/0.8")),
		claim.WrongProblem("a rate averaged as if it were even in the margin", misread("*margin*", "*abs(margin)*")))
}

func variablesSpreadClaim() verify.Claim {
	// Given the margin, this is the chance of a wrong prediction. So the limit stays as it is.
	const meanOfWrong = "queried*(0.1 + 0.8*normcdf(-abs(margin)/(sqrt(q)*tan(pi*min(error, 0.4999999)))))"
	return claim.Study{
		Problem: withVariables(), Times: []float64{2},
		Quick: claim.Size{Dims: []int{60, 300}, Runs: 6000, Resolution: 0.1},
		Full:  claim.Size{Dims: []int{200, 1000}, Runs: 70000, Resolution: 0.03},
	}.SpreadClaim(verify.Claim{
		ID:        "formula/memory-spread",
		Statement: "Under a policy with two variables, the spread of SGD is the predicted one, to 10% (full tier: 3%).",
	}, map[string]claim.Prediction{
		"a rate without the randomness of the label": {Change: misread("wrong", meanOfWrong)},
	})
}

// The budget binds from t = 0.28, and from about t = 2 it grows faster than the band can spend it.
const runningBudget = "queries < 0.15*t^2 + 0.1*t + 0.15 and abs(margin) < 1"

func slidingClaim() verify.Claim {
	wrong := func(name, text string) claim.Fault { return claim.WrongProblem(name, underFormula(text)) }
	return claim.Study{
		Problem: problem(compiled(runningBudget)), Times: []float64{1.5, 4},
		Quick: claim.Size{Dims: []int{80, 320}, Runs: 2000, Resolution: 0.1},
		Full:  claim.Size{Dims: []int{160, 640, 2560}, Runs: 6000, Resolution: 0.03},
	}.Claim(verify.Claim{
		ID: "formula/sliding",
		Statement: "Under a running budget SGD concentrates on Filippov's solution, " +
			"both while the budget binds and after it has ceased to.",
		Source: "Gast and Gaujal (2012)",
	},
		wrong("the two sides of the switch weighted equally", "(queries < 0.19 or t > 2 ? 1 : 0.5)*(abs(margin) < 1)"),
		wrong("a path kept on the switch by labels outside the band", runningBudget+" + 99*(t > 2)"))
}
