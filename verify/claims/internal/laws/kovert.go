package laws

import (
	"fmt"

	"github.com/margincheck/margincheck/internal/study/laws"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

// kOverT is a trial at η = 2, where q∞ = q0. At finite d, q is about 7/d higher,
// and near the critical K the constants magnify that several times. The mistakes
// are rare and magnify it most, so SGD tests them only as a part of the cost.
func kOverT(policy string, delta float64, e effort, more func(*claim.T)) trial {
	const curvature = 60 * 60
	return trial{
		problem: problem(model.Adatron{}, nil, 2, delta), policy: "k-over-t:" + policy,
		curvature: curvature, odeOnly: "mistakes_per_log_t", full: e, more: more,
	}
}

func kOverTClaims() []verify.Claim {
	wellAbove := effort{1e12, sizes(400, 60, 1600, 60), 0.04}
	nearCritical := effort{1e12, sizes(2000, 30, 8000, 30), 0.05}
	return []verify.Claim{
		threeSided(verify.Claim{
			ID: "laws/k-over-t-myopic", Source: claim.Derived, FullOnly: true,
			Statement: "k-over-t:myopic reproduces the myopic policy at Δ = 0.05, but has a smaller error at Δ = 0.4.",
		}, "t_error", kOverT("myopic", 0.05, wellAbove, nil), kOverT("myopic", 0.4, wellAbove, compareBranches)),
		threeSided(verify.Claim{
			ID: "laws/k-over-t-best", Source: claim.Derived, FullOnly: true,
			Statement: "The best K/t policy attains its predicted cost, which beats its neighbours' and the " +
				"myopic policy's.",
		}, "cost_per_log_t",
			kOverT("best", 0.05, wellAbove, nil), kOverT("best", 0.4, nearCritical, compareNeighbours)),
	}
}

// lateValue returns one constant of the ODE under a policy, read from t = 1e18 to 1e20.
func lateValue(t *claim.T, delta float64, estimate laws.Estimator, policy string) float64 {
	p := t.WithPolicy(problem(model.Adatron{}, nil, 2, delta), policy, 1e20)
	return estimate(t.Limit(p, 1e18, 1e20).Points)
}

// unsettled bounds the relative distance of those values from their limits.
const unsettled, unsettledReason = 1e-4, "what is left of the slowest transient at t = 1e18"

func compareBranches(t *claim.T) {
	const name = "t ε under K°/t and the myopic policy"
	tError := func(delta float64, policy string) float64 {
		return lateValue(t, delta, laws.Level(model.Error, -1), policy)
	}
	cheap, dear := tError(0.05, "myopic-cost"), tError(0.4, "myopic-cost")
	t.Add(
		check.Close("Δ=0.05: "+name, tError(0.05, "k-over-t:myopic"), cheap, unsettled*cheap, unsettledReason),
		check.Below("Δ=0.4: "+name, tError(0.4, "k-over-t:myopic"), dear, unsettled*dear, unsettledReason))
}

func compareNeighbours(t *claim.T) {
	const delta = 0.05
	k := t.WithPolicy(problem(model.Adatron{}, nil, 2, delta), "k-over-t:best", 0).Policy.(model.KOverT).K
	costPerLogT := laws.Rise(model.Cost, 0)
	best := lateValue(t, delta, costPerLogT, "k-over-t:best")
	for _, policy := range []string{
		fmt.Sprintf("k-over-t:%.4g", 0.97*k), fmt.Sprintf("k-over-t:%.4g", 1.03*k), "myopic-cost",
	} {
		other := lateValue(t, delta, costPerLogT, policy)
		t.Add(check.Below("Δ=0.05: cost per ln t against "+policy, best, other, unsettled*other, unsettledReason))
	}
}
