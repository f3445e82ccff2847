package control

import (
	"context"
	"fmt"
	"math"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/control"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

const grid = "the value function on a grid"

var noisyHebb = control.Task{
	Problem:   model.Problem{Rule: model.Hebb{}, Eta: 1, Delta: 0.3, Q0: 1, Noise: model.Noise{Flip: 0.1}},
	Objective: control.Cost, Horizon: 10,
}

func leastCostClaims(solve solver) []verify.Claim {
	fewerFlips := solve.misreading("2% fewer flips on one side", func(t *control.Task) { t.Problem.Noise.Flip *= 0.98 })
	highBound := fault{name: "the grid's bound raised by 0.1%"}
	highBound.wrong = func(ctx context.Context, t control.Task, f control.Family) (control.Result, error) {
		r, err := solve(ctx, t, f)
		r.Certificate *= 1.001
		return r, err
	}
	everything := model.Problem{
		Rule: model.Logistic{}, Eta: 2, Delta: 0.25, Q0: 1,
		Noise: model.Noise{Flip: 0.05, Sigma: 0.3}, Rate: model.Anneal{Tau: 5, Power: 1}, Decay: 0.05,
	}
	return []verify.Claim{
		solve.claim(verify.Claim{
			ID: "control/least-cost-reference", Source: claim.Derived,
			Statement: "For rules other than Adatron, with and without noise, the least cost matches an " +
				"independent implementation, and its lower bound is within 0.2%.",
			Sides: [2]string{grid, "reference values"},
		}, leastCostMatchesReference, fewerFlips, highBound),
		solve.claim(verify.Claim{
			ID: "control/least-cost-adatron", Source: claim.Derived,
			Statement: "The grid method finds Adatron's exact least cost, and its lower bound lies below that.",
			Sides:     [2]string{grid, principle},
		}, leastCostMatchesAdatron, highBound),
		solve.claim(verify.Claim{
			ID: "control/least-cost-shooting", Source: claim.Derived,
			Statement: "For other rules, a tuned schedule exceeds the least cost by a gap that falls as 1/blocks².",
			Sides:     [2]string{"shooting", grid},
		}, shootingApproachesGrid, solve.mistaking(control.Optimum, control.Myopic)),
		solve.claim(verify.Claim{
			ID: "control/least-error-reference", Source: claim.Derived, FullOnly: true,
			Statement: "For the perceptron, and under noise, the 50-block band is within 0.1% of the least error " +
				"of an independent implementation.",
			Sides: [2]string{"shooting", "reference values"},
		}, bandNearsLeastError, solve.mistaking(control.ScheduledBand, control.ScheduledInner)),
		solve.concentration("control/least-cost-sgd", "With noise, decay and a falling rate, SGD under the "+
			"logistic rule's policy of least cost concentrates on it.",
			control.Task{Problem: everything, Objective: control.Cost, Horizon: 10, Blocks: 1}, control.Optimum),
		solve.concentration("control/myopic-budget-noisy-sgd",
			"With noise, decay and a falling rate, SGD under myopic-budget concentrates on its ODE.",
			control.Task{Problem: everything, Objective: control.Error, Budget: 0.4, Horizon: 5}, control.Myopic),
	}
}

// byGrid returns the optimum with a single block for shooting, so that the policy is the grid's.
func (t trial) byGrid(task control.Task) control.Result {
	task.Blocks = 1
	return t.solve(task, control.Optimum)
}

// brackets checks a result of the grid against an optimum that is known to this accuracy. It
// takes the bound as the grid gave it, since Lower leaves out one that the value refutes.
func (t trial) brackets(name string, r control.Result, optimum, accuracy float64) {
	t.Add(check.Close(name, r.Value, optimum, 2*accuracy, "twice the accuracy of the other side"),
		check.AtMost(name+": bound", r.Certificate, optimum, accuracy, "the accuracy of the other side"))
}

func (t trial) isNarrow(name string, r control.Result) {
	t.Add(check.AtMost(name+": width of the bound", 1-r.Certificate/r.Value, 2e-3, 0, "what counts as certified"))
}

func leastCostMatchesReference(t trial) {
	for _, k := range noisyOptima(control.Cost) {
		if task := t.task(k); t.Full || task == noisyHebb {
			r := t.byGrid(task)
			t.brackets(k.String(), r, k.Value, k.Accuracy*k.Value)
			t.isNarrow(k.String(), r)
		}
	}
}

// unrecognised has Adatron's gain and declares nothing, so its grid has both axes.
type unrecognised struct{ model.Adatron }

func leastCostMatchesAdatron(t trial) {
	compare := func(task control.Task, both bool) (string, control.Result) {
		name, exact := label(task), t.solve(task, control.Optimum).Value
		if both {
			name, task.Problem.Rule = name+", in angle and norm", unrecognised{}
		} else {
			task.Problem.Rate = model.Anneal{Tau: 1} // It is constant, but the exact method takes no schedule.
		}
		r := t.byGrid(task)
		t.brackets(name, r, exact, 1e-6*exact)
		return name, r
	}
	first := setting{eta: 1, m0: 0.1, q0: 1, horizon: 20}.cost(0.3)
	t.isNarrow(compare(first, false))
	if !t.Full {
		return
	}
	t.isNarrow(compare(first, true))
	for _, task := range []control.Task{
		paperSetting.cost(0.05), paperSetting.cost(0.8),
		setting{0.2, -0.9, 1, 10}.cost(0.2), setting{3, 0, 1, 30}.cost(0.2),
	} {
		compare(task, false)
	}
}

func shootingApproachesGrid(t trial) {
	tasks := []control.Task{noisyHebb}
	if t.Full {
		tasks = append(tasks, control.Task{
			Problem:   model.Problem{Rule: model.Logistic{}, Eta: 1, Delta: 0.2, Q0: 1},
			Objective: control.Cost, Horizon: 20,
		})
	}
	for _, task := range tasks {
		optimum, before := t.byGrid(task).Value, 0.0
		for i, blocks := range check.ByTier(t.Env, []int{10, 20}, []int{25, 50, 100, 200}) {
			task.Blocks = blocks
			name := fmt.Sprintf("%v, %d blocks", task.Problem.Rule, blocks)
			gap := t.solve(task, control.ScheduledInner).Value - optimum
			t.Add(check.Below(name+": optimum less schedule", -gap, 0, 2e-7*optimum, resolvedReason))
			if i > 0 {
				t.Add(check.Close(name+": order of the gap", math.Log2(before/gap), 2, 0.5,
					"halfway to the next whole order"))
			}
			before = gap
		}
	}
}

func bandNearsLeastError(t trial) {
	for _, k := range noisyOptima(control.Error) {
		value := t.solve(t.task(k), control.ScheduledBand).Value
		t.Add(check.Below(k.String()+": least error against the band", k.Value, value, k.Accuracy,
			"the accuracy of the reference"),
			check.AtMost(k.String()+": excess", value/k.Value-1, 1e-3, 0, "as stated"))
	}
}
