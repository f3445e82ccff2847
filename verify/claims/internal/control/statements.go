package control

import (
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/policy/schedule"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/control"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

// What the paper says of its two tables.

func budgetClaims(solve solver) []verify.Claim {
	return []verify.Claim{
		solve.claim(verify.Claim{
			ID: "control/scheduled-band-wins", Source: paperBudget, FullOnly: true,
			Statement: "The scheduled band has a lower error than every other family for γ ≤ 0.9.",
			Sides:     [2]string{"the scheduled band", "the other five families"},
		}, beats(0.9, control.ScheduledBand, control.Random, control.Myopic, control.ConstantInner,
			control.ConstantBand, control.ScheduledInner),
			solve.mistaking(control.ScheduledBand, control.Myopic)),
		solve.claim(verify.Claim{
			ID: "control/scheduled-band-narrows", Source: paperBudget, FullOnly: true,
			Statement: "The best scheduled band narrows over time.",
			Sides:     [2]string{"earlier blocks", "later blocks"},
		}, bandNarrows, solve.mistaking(control.ScheduledBand, control.ConstantBand)),
		solve.claim(verify.Claim{
			ID: "control/constant-band-beats-inner", Source: paperBudget, FullOnly: true,
			Statement: "A constant band has a lower error than inner margins, even scheduled ones, for γ ≤ 0.6.",
			Sides:     [2]string{"the constant band", "the two inner families"},
		}, beats(0.6, control.ConstantBand, control.ConstantInner, control.ScheduledInner),
			solve.mistaking(control.ConstantBand, control.Random)),
	}
}

func beats(largestBudget float64, winner control.Family, others ...control.Family) func(trial) {
	return func(t trial) {
		for _, r := range publishedTable(control.Error) {
			if r.Budget > largestBudget {
				continue
			}
			for _, other := range others {
				t.Add(check.Below(fmt.Sprintf("%s against %s", label(r.task), other),
					t.solve(r.task, winner).Value, t.solve(r.task, other).Value, resolved, resolvedReason))
			}
		}
	}
}

// hull returns the least and the greatest margin that a policy queries at a time.
func (t trial) hull(task control.Task, policy model.Policy, time float64) (lo, hi float64) {
	bands := schedule.Bands(policy, t.at(task, policy, time).State())
	if len(bands) == 0 {
		return math.NaN(), math.NaN()
	}
	return bands[0].Lo, bands[len(bands)-1].Hi
}

func bandNarrows(t trial) {
	for _, r := range publishedTable(control.Error) {
		if r.Budget == 1 { // Everything is queried.
			continue
		}
		policy, before := t.solve(r.task, control.ScheduledBand).Policy, 0.0
		for i, share := range []float64{0.01, 0.51, 0.75, 0.99} {
			lo, hi := t.hull(r.task, policy, share*r.task.Horizon)
			if i > 0 {
				t.Add(check.Below(fmt.Sprintf("%s: width at %g T", label(r.task), share), hi-lo, before,
					1e-3, edgeReason))
			}
			before = hi - lo
		}
	}
}

func costClaims(solve solver) []verify.Claim {
	againstMyopic := [2]string{"the best schedule", "the myopic policy"}
	return []verify.Claim{
		solve.claim(verify.Claim{
			ID: "control/best-schedule-is-inner", Source: paperCost, FullOnly: true,
			Statement: "For the cost with Δ < ½, the best schedule and the global optimum query inner margins.",
			Sides:     [2]string{"the scheduled band and the optimum", "the inner schedule"},
		}, bestIsInner, solve.mistaking(control.ScheduledInner, control.Myopic)),
		solve.claim(verify.Claim{
			ID: "control/schedule-queries-early", Source: paperCost, FullOnly: true, Sides: againstMyopic,
			Statement: "For the cost with Δ < ½, the best schedule has queried more than the myopic policy by T/2.",
		}, queriesEarly, solve.mistaking(control.ScheduledInner, control.Myopic)),
		solve.claim(verify.Claim{
			ID: "control/lead-grows-with-price", Source: paperCost, FullOnly: true, Sides: againstMyopic,
			Statement: "For Δ < ½, the best schedule's lead in cost over the myopic policy grows with Δ.",
		}, leadGrows, solve.mistaking(control.ScheduledInner, control.ConstantInner)),
		solve.claim(verify.Claim{
			ID: "control/dear-labels-pay", Source: paperCost,
			Statement: "For Δ > ½, where the myopic policy never queries, querying can still pay.",
			Sides:     [2]string{"the best policy", "never querying"},
		}, dearLabelsPay, solve.mistaking(control.Optimum, control.Myopic)),
	}
}

func bestIsInner(t trial) {
	for _, r := range publishedTable(control.Cost) {
		inner := t.solve(r.task, control.ScheduledInner).Value
		t.Add(check.Close(label(r.task)+": cost of the band", t.solve(r.task, control.ScheduledBand).Value, inner,
			1e-6*inner, "the gain below which a rough descent stops"))
		for _, share := range []float64{0.25, 0.75} {
			lo, _ := t.hull(r.task, t.solve(r.task, control.Optimum).Policy, share*r.task.Horizon)
			t.Add(check.Close(fmt.Sprintf("%s: the optimum's lower edge at %g T", label(r.task), share),
				lo, 0, 0, "exact"))
		}
	}
}

func queriesEarly(t trial) {
	for _, r := range publishedTable(control.Cost) {
		halfway := func(f control.Family) float64 {
			return t.at(r.task, t.solve(r.task, f).Policy, r.task.Horizon/2).Queries
		}
		t.Add(check.Below(label(r.task)+": myopic Q(T/2)", halfway(control.Myopic), halfway(control.ScheduledInner),
			1e-3, edgeReason))
	}
}

func leadGrows(t trial) {
	before := 0.0
	for _, r := range publishedTable(control.Cost) {
		lead := t.solve(r.task, control.Myopic).Value - t.solve(r.task, control.ScheduledInner).Value
		t.Add(check.Below(label(r.task)+": the lead at the price before", before, lead, resolved, resolvedReason))
		before = lead
	}
}

func dearLabelsPay(t trial) {
	for _, delta := range check.ByTier(t.Env, []float64{0.8}, []float64{0.6, 0.8, 1}) {
		task := paperSetting.cost(delta)
		idle := t.at(task, model.None{}, task.Horizon).Cost
		t.Add(check.Close(label(task)+": myopic queries", t.solve(task, control.Myopic).Final.Queries, 0, 0, "exact"))
		families := []control.Family{control.Optimum, control.ScheduledBand}
		for _, family := range check.ByTier(t.Env, families[:1], families) {
			t.Add(check.Below(fmt.Sprintf("%s %s", label(task), family), t.solve(task, family).Value, idle,
				resolved, resolvedReason))
		}
	}
}
