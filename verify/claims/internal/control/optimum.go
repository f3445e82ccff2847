package control

import (
	"fmt"

	"github.com/margincheck/margincheck/internal/oracle/bellman"
	"github.com/margincheck/margincheck/internal/reference"
	"github.com/margincheck/margincheck/theory/control"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

const principle = "the maximum principle"

func optimumClaims(solve solver) []verify.Claim {
	wrongEta := solve.misreading("η off by 2% on one side", func(t *control.Task) { t.Problem.Eta *= 1.02 })
	return []verify.Claim{
		solve.claim(verify.Claim{
			ID: "control/optimum-reference", Source: claim.Derived,
			Statement: "Adatron's global optimum has the values of an independent implementation.",
			Sides:     [2]string{principle, "reference values"},
		}, optimumMatchesReference, wrongEta),
		solve.claim(verify.Claim{
			ID: "control/optimum-replay", Source: claim.Derived,
			Statement: "The optimal policy, replayed through the ODE, reaches the optimal value within its budget.",
			Sides:     [2]string{principle, "the ODE"},
		}, optimumReplays, wrongEta),
		solve.claim(verify.Claim{
			ID: "control/optimum-bellman", Source: claim.Derived,
			Statement: "Dynamic programming over all sets of margins finds the same optimum, also for Δ ≥ ½.",
			Sides:     [2]string{principle, "dynamic programming on a grid"},
		}, optimumMatchesBellman, wrongEta, solve.mistaking(control.Optimum, control.Myopic)),
		solve.claim(verify.Claim{
			ID: "control/shooting-from-above", Source: claim.Derived,
			Statement: "Shooting approaches the global optimum from above as its blocks get finer.",
			Sides:     [2]string{"shooting", principle},
		}, shootingApproaches,
			solve.misreading("the number of blocks is ignored", func(t *control.Task) { t.Blocks = 4 })),
		solve.concentration("control/optimum-cost-sgd",
			"SGD under the policy of least cost concentrates on the optimum.",
			setting{eta: 1, m0: 0.1, q0: 1, horizon: 20}.cost(0.3), control.Optimum),
		solve.concentration("control/optimum-error-sgd",
			"SGD under the policy of least error concentrates on the optimum.",
			setting{eta: 1, q0: 1, horizon: 20}.error(0.3), control.Optimum),
		solve.concentration("control/schedule-sgd", "SGD under a tuned schedule concentrates on its ODE.",
			paperSetting.error(0.5), control.ScheduledBand),
	}
}

func matchesReference(name string, got, want float64) verify.Check {
	return check.Close(name, got, want, 2e-5*want, "twice the accuracy of the reference")
}

func optimumMatchesReference(t trial) {
	for _, k := range claim.Must(reference.Load[[]knownOptimum]("optimum.json")) {
		task := t.task(k)
		t.Add(matchesReference(label(task), t.solve(task, control.Optimum).Value, k.Optimum))
	}
	if !t.Full {
		return
	}
	for _, r := range append(publishedTable(control.Error), publishedTable(control.Cost)...) {
		if want, ok := r.Exact[string(control.Optimum)]; ok {
			t.Add(matchesReference(label(r.task), t.solve(r.task, control.Optimum).Value, want))
		}
	}
}

func optimumReplays(t trial) {
	tasks := []control.Task{setting{eta: 1, q0: 1, horizon: 20}.error(0.3)}
	if t.Full {
		for _, s := range []setting{paperSetting, {2, 0.5, 1, 300}, {0.2, -0.9, 1, 10}, {3, 0, 1, 30}} {
			tasks = append(tasks, s.cost(0.2), s.cost(0.7), s.error(0.05))
		}
	}
	for _, task := range tasks {
		r := t.solve(task, control.Optimum)
		final := t.at(task, r.Policy, task.Horizon)
		t.Add(check.Close(label(task), task.Value(final), r.Estimate, 1e-6*r.Estimate,
			"the interpolation of the costate"))
		if task.Objective == control.Error {
			t.Add(check.Close(label(task)+": query rate", final.Queries/task.Horizon, task.Budget, 1e-6, budgetReason))
		}
	}
}

func optimumMatchesBellman(t trial) {
	s := paperSetting
	grids := claim.Must(bellman.New(t.Ctx, s.cost(0).Problem, check.ByTier(t.Env, 32, 96)))
	compare := func(task control.Task, e bellman.Estimate) {
		value := t.solve(task, control.Optimum).Value
		t.Add(check.Close(label(task), value, e.Value, e.Error,
			"the change of the extrapolation from grids half as fine"),
			check.AtMost(label(task)+": error of the grids", e.Error, 2e-3*value, 0,
				"a coarser comparison would say little"))
	}
	for _, delta := range check.ByTier(t.Env, []float64{0.45, 0.8}, []float64{0.05, 0.25, 0.45, 0.5, 0.6, 0.8, 1, 2}) {
		compare(s.cost(delta), grids.Cost(delta, s.horizon))
	}
	for _, budget := range check.ByTier(t.Env, nil, []float64{0.2, 0.6}) {
		compare(s.error(budget), grids.Error(budget, s.horizon))
	}
}

func shootingApproaches(t trial) {
	tasks := []control.Task{setting{eta: 1, m0: 0.1, q0: 1, horizon: 20}.cost(0.3)}
	if t.Full {
		tasks = append(tasks, paperSetting.cost(0.8), paperSetting.error(0.3))
	}
	for _, task := range tasks {
		optimum, before := t.solve(task, control.Optimum).Value, 0.0
		for i, blocks := range check.ByTier(t.Env, []int{4, 8, 16}, []int{12, 25, 50, 100, 200}) {
			task.Blocks = blocks
			name := fmt.Sprintf("%s, %d blocks", label(task), blocks)
			gap := t.solve(task, check.ByTier(t.Env, control.ScheduledInner, control.ScheduledBand)).Value - optimum
			t.Add(check.Below(name+": optimum less schedule", -gap, 0, 2e-7*optimum, resolvedReason))
			if i > 0 {
				t.Add(check.AtMost(name+": gap", gap, before/2, 0,
					"the gap is of second order, so twice the blocks leave about a quarter"))
			}
			before = gap
		}
	}
}

// concentration is the claim that SGD follows the limit of a family's best policy.
func (solve solver) concentration(id, statement string, task control.Task, family control.Family) verify.Claim {
	test := func(t *claim.T, fault claim.Fault) {
		p := task.Problem
		p.Policy = claim.Must(solve(t.Ctx, task, family)).Policy
		size := claim.Size{Dims: []int{128, 512, 2048}, Runs: 1200, Resolution: 0.03}
		s := claim.Study{Problem: p, Times: []float64{task.Horizon}, Quick: size, Full: size}
		t.Add(t.Converge(s, fault).Checks...)
	}
	c := verify.Claim{ID: id, Statement: statement, Source: claim.Derived, FullOnly: true}
	return claim.WithFaults(c, test, claim.WrongEta(5))
}
