package control

import (
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/policy/schedule"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/control"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

func myopicClaims(solve solver) []verify.Claim {
	noSquare := solve.misreading("the η² term of the gain nearly dropped", func(t *control.Task) {
		t.Problem.Eta, t.Horizon = t.Problem.Eta/4, 4*t.Horizon
	})
	return []verify.Claim{
		solve.claim(verify.Claim{
			ID: "control/myopic-band", Source: paperBudget,
			Statement: "Under a budget the myopic policy selects a band: the margins whose labels lower the error most.",
			Sides:     [2]string{"the policy's edges", "sampled steps of SGD"},
		}, myopicSelectsBand, noSquare),
		solve.claim(verify.Claim{
			ID: "control/myopic-spends-early", Source: paperBudget, FullOnly: true,
			Statement: "The myopic policy spends a small budget before the horizon.",
			Sides:     [2]string{"the ODE under the myopic price", "the budget"},
		}, myopicSpendsEarly, solve.mistaking(control.Myopic, control.Random)),
		solve.concentration("control/myopic-budget-sgd",
			"SGD under myopic-budget concentrates on its ODE, also after its band has closed.",
			paperSetting.error(0.1), control.Myopic),
	}
}

func myopicSelectsBand(t trial) {
	task := setting{eta: 1.5, q0: 1, horizon: 4}.error(0.6)
	policy := t.solve(task, control.Myopic).Policy
	s := t.at(task, policy, task.Horizon/2).State()
	bands := schedule.Bands(policy, s)
	if len(bands) != 1 {
		t.Add(check.Close("number of bands", float64(len(bands)), 1, 0, "a count"))
		return
	}
	lo, hi := bands[0].Lo, bands[0].Hi
	source, samples := rng.New(t.Seed, 0), check.ByTier(t.Env, 200_000, 2_000_000)
	// excess is the mean fall of the angle at one margin, less that at another.
	excess := func(margin, other float64) check.Sampled {
		var m stats.Moments
		for range samples {
			noise := source.Normal()
			m.Add(fall(task.Problem, s, margin, noise) - fall(task.Problem, s, other, noise))
		}
		return check.MeanOf(m)
	}
	t.Add(excess(hi, lo).Agrees("fall at the upper edge less that at the lower", 0, check.ByTier(t.Env, 0.03, 0.01)),
		excess(lo, math.Sqrt(lo*hi)).Below("fall at the edge less that inside", 0),
		excess(lo/4, lo).Below("fall near the boundary less that at the edge", 0),
		excess(3*hi, lo).Below("fall far out less that at the edge", 0))
}

// fall takes one step of SGD at a large d, and returns d times the fall of the
// angle. The noise is the sample's coordinate at right angles to the student.
func fall(p model.Problem, s model.State, margin, noise float64) float64 {
	const d = 1e7
	field := (margin*s.Overlap/math.Sqrt(s.Norm2) + noise*s.Perp) / math.Sqrt(s.Norm2)
	label := math.Copysign(1, field)
	step := p.Eta * p.Rule.Gain(label*margin) * label / d
	if step == 0 {
		return 0
	}
	m, q := s.Overlap+step*field, s.Norm2+2*step*margin+step*step*d
	return d * (s.Angle() - math.Acos(m/math.Sqrt(q)))
}

func myopicSpendsEarly(t trial) {
	for _, budget := range []float64{0.1, 0.2, 0.3} {
		task := paperSetting.error(budget)
		early := t.at(task, t.solve(task, control.Myopic).Policy, 0.8*task.Horizon)
		t.Add(check.Close(fmt.Sprintf("γ=%g: Q(0.8 T)/T", budget), early.Queries/task.Horizon, budget,
			1e-6, budgetReason))
	}
}
