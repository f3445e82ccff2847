package mixture

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/theory/control"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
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

func scheduleClaim(id, inputs string, p model.Problem, slipName string, slip func(*model.Problem)) verify.Claim {
	return verify.Claim{
		ID: "mixture/" + id,
		Statement: "On " + inputs + ", no change of one threshold improves the tuned schedule, " +
			"and SGD under it concentrates on its ODE.",
		Source: derived, Sides: [2]string{
			"the search, by its adjoint", "the ODE of nearby schedules; SGD at growing d",
		},
		Test:   tunedSchedule(p, func(*model.Problem) {}),
		Faults: []verify.Fault{{Name: "a schedule tuned " + slipName, Test: tunedSchedule(p, slip)}},
	}
}

// tunedSchedule tests the schedule that is tuned for the problem after the slip.
func tunedSchedule(p model.Problem, slip func(*model.Problem)) verify.Test {
	const horizon, change = 3, 0.05
	return func(ctx context.Context, env verify.Env) ([]verify.Check, error) {
		task := control.Task{
			Problem: p, Objective: control.Cost, Horizon: horizon, Blocks: check.ByTier(env, 3, 8), Grading: 2,
		}
		slip(&task.Problem)
		results, err := control.Optimize(ctx, task, control.ScheduledInner)
		if err == nil {
			err = results[0].Err
		}
		if err != nil {
			return nil, err
		}
		tuned := results[0].Policy.(model.Schedule)
		cost := func(block int, factor float64) float64 {
			nearby, blocks := p, slices.Clone(tuned.Blocks)
			blocks[block].Hi *= factor
			nearby.Policy = model.Schedule{Blocks: blocks}
			limit, failure := theory.Limit(ctx, nearby, []float64{horizon})
			err = cmp.Or(err, failure)
			if failure != nil {
				return 0
			}
			return limit.Points[0].Cost
		}
		best := cost(0, 1)
		checks := []verify.Check{
			check.Close("the search's own value", results[0].Estimate, best, 1e-6*best,
				"a hundred times its tolerance"),
		}
		for k := range tuned.Blocks {
			checks = append(checks, check.AtMost(fmt.Sprintf("the cost, against threshold %d moved by 5%%", k+1),
				best, min(cost(k, 1-change), cost(k, 1+change)),
				1e-7*best, "ten times the gain at which the search stops"))
		}
		if err != nil {
			return nil, err
		}
		simulated := p
		simulated.Policy = tuned
		s, err := concentration(simulated).Run(ctx, env)
		return append(checks, s.Checks...), err
	}
}
