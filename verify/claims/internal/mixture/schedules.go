package mixture

import (
	"fmt"
	"slices"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/control"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

func scheduleClaims() []verify.Claim {
	spectrum := model.Problem{
		Rule: model.Logistic{}, Eta: 2, Delta: 0.25, Q0: 1, Noise: model.Noise{Flip: 0.05}, Decay: 0.05,
		Spectrum: &model.Spectrum{
			Groups: []model.Group{{Variance: 3, Share: 0.25, Teacher: 1}, {Variance: 0.3, Share: 0.75, Teacher: 1}},
		},
	}
	return []verify.Claim{
		scheduleClaim("schedule", "a mixture", onMixture(model.Perceptron{}, 1, nil),
			"with equal weights", equalWeights),
		scheduleClaim("schedule-spectrum", "a spectrum, with flips and decay", spectrum, "for isotropic inputs",
			func(p *model.Problem) { p.Spectrum = nil }),
	}
}

func scheduleClaim(id, inputs string, p model.Problem, slipName string, slip claim.Change) verify.Claim {
	test := func(t *claim.T, slip claim.Change) { tunedSchedule(t, p, slip) }
	return claim.New(verify.Claim{
		ID: "mixture/" + id, Source: claim.Derived,
		Statement: "On " + inputs + ", no change of one threshold improves the tuned schedule, " +
			"and SGD under it concentrates on its ODE.",
		Sides: [2]string{"the search, by its adjoint", "the ODE of nearby schedules; SGD at growing d"},
	}, test, claim.Unchanged, map[string]claim.Change{"a schedule tuned " + slipName: slip})
}

// tunedSchedule tests the schedule that is tuned for the problem after the slip.
func tunedSchedule(t *claim.T, p model.Problem, slip claim.Change) {
	const horizon, change = 3, 0.05
	task := control.Task{
		Problem: p, Objective: control.Cost, Horizon: horizon, Blocks: check.ByTier(t.Env, 3, 8), Grading: 2,
	}
	slip(&task.Problem)
	found := claim.Must(control.Optimize(t.Ctx, task, control.ScheduledInner))[0]
	claim.Require(found.Err)
	tuned := found.Policy.(model.Schedule)
	cost := func(block int, factor float64) float64 {
		nearby, blocks := p, slices.Clone(tuned.Blocks)
		blocks[block].Hi *= factor
		nearby.Policy = model.Schedule{Blocks: blocks}
		return t.LimitAt(nearby, horizon).Cost
	}
	best := cost(0, 1)
	t.Add(check.Close("the search's own value", found.Estimate, best, 1e-6*best, "a hundred times its tolerance"))
	for k := range tuned.Blocks {
		t.Add(check.AtMost(fmt.Sprintf("the cost, against threshold %d moved by 5%%", k+1),
			best, min(cost(k, 1-change), cost(k, 1+change)),
			1e-7*best, "ten times the gain at which the search stops"))
	}
	p.Policy = tuned
	t.Add(t.Converge(concentration(p), claim.Fault{}).Checks...)
}
