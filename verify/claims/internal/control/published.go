package control

import (
	"fmt"
	"math"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/control"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

// The authors tune a schedule on one number of Euler steps, and print its value on another.
const tuningSteps, publishedSteps = 500, 2000

var paperFamilies = []control.Family{
	control.Random, control.Myopic, control.ConstantInner, control.ConstantBand,
	control.ScheduledInner, control.ScheduledBand,
}

// The most that the published Euler steps move a value, to one digit, and half of its last printed digit.
var (
	eulerBias = map[control.Objective]float64{control.Error: 3e-4, control.Cost: 4e-3}
	rounding  = map[control.Objective]float64{control.Error: 5e-5, control.Cost: 5e-4}
)

func publishedClaims(solve solver) []verify.Claim {
	sides := [2]string{"shooting and the ODE", "the authors' table"}
	eulerTest := func(t *claim.T, steps int) { eulerExplains(trial{t, solve}, steps) }
	return []verify.Claim{
		solve.claim(verify.Claim{
			ID: "control/published-error", Source: paperBudget, Sides: sides, FullOnly: true,
			Statement: "All 60 published errors are reproduced or improved, up to the bias of their Euler steps.",
		}, reproduces(control.Error), solve.mistaking(control.ScheduledBand, control.Myopic)),
		solve.claim(verify.Claim{
			ID: "control/published-cost", Source: paperCost, Sides: sides, FullOnly: true,
			Statement: "All 54 published costs are reproduced, up to the bias of their Euler steps.",
		}, reproduces(control.Cost), solve.mistaking(control.ConstantBand, control.ConstantInner)),
		claim.New(verify.Claim{
			ID: "control/euler-bias", Source: claim.Derived,
			Statement: "Some published costs lie below the global optimum, and 2000 Euler steps account for the gap.",
			Sides:     [2]string{"Euler steps on our schedules", "the authors' table"},
		}, eulerTest, publishedSteps, map[string]int{"twice the Euler steps": 2 * publishedSteps}),
	}
}

func reproduces(objective control.Objective) func(trial) {
	return func(t trial) {
		for _, r := range publishedTable(objective) {
			for _, family := range paperFamilies {
				name := fmt.Sprintf("%s %s", label(r.task), family)
				ours, compare := t.solve(r.task, family), check.Close
				if objective == control.Error && family == control.ConstantBand {
					compare = check.AtMost // A band with no upper edge often beats the published one.
				}
				t.Add(compare(name, ours.Value, r.Published[string(family)], eulerBias[objective]+rounding[objective],
					"the bias of 2000 Euler steps, and the printed digits"))
				if exact, known := r.Exact[string(family)]; known {
					t.Add(matchesReference(name+": exact", ours.Value, exact))
				}
				if objective == control.Error && r.Budget < 1 { // A budget of 1 constrains nothing.
					t.Add(check.Close(name+": query rate", ours.Final.Queries/r.task.Horizon, r.Budget,
						1e-6, budgetReason))
				}
			}
		}
	}
}

func eulerExplains(t trial, steps int) {
	rows := publishedTable(control.Cost)
	if !t.Full {
		rows = rows[len(rows)-1:]
	}
	for _, r := range rows {
		name, published := label(r.task), r.Published[string(control.ScheduledInner)]
		ours := t.solve(r.task, control.ScheduledInner)
		schedule := ours.Policy.(model.Schedule)
		if t.Full {
			stepped := euler(r.task, schedule, steps).cost
			t.Add(check.Close(name+": Euler steps, extrapolated",
				2*euler(r.task, schedule, 2*steps).cost-stepped, ours.Value,
				math.Abs(stepped-ours.Value)*r.task.Horizon/float64(steps),
				"the next order: the bias times the step"))
			// That adds some 3e-5, which decides the last digit at Δ = 0.4.
			schedule = t.retuned(r.task, schedule, tuningSteps)
		}
		t.Add(check.Close(name+": Euler steps", euler(r.task, schedule, steps).cost, published,
			rounding[control.Cost], digitsReason))
		if r.Delta >= 0.15 { // Below that, the gap is within the rounding of the table.
			optimum := t.solve(r.task, control.Optimum).Value
			t.Add(check.Below(name+": published against the optimum", published, optimum,
				rounding[control.Cost], digitsReason),
				check.Below(name+": the optimum against the schedule's true cost", optimum, ours.Value,
					resolved, resolvedReason))
		}
	}
}
