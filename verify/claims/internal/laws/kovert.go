package laws

import (
	"context"
	"fmt"

	"github.com/margincheck/margincheck/internal/catalog"
	"github.com/margincheck/margincheck/internal/study/laws"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

// kOverT is a trial at η = 2, where q∞ = q0. At finite d, q is about 7/d higher,
// and near the critical K the constants magnify that several times. The mistakes
// are rare and magnify it most, so SGD tests them only as a part of the cost.
func kOverT(policy string, delta float64, e effort) trial {
	const curvature = 60 * 60
	return trial{
		problem: problem(model.Adatron{}, nil, 2, delta), policy: "k-over-t:" + policy,
		curvature: curvature, odeOnly: "mistakes_per_log_t", full: e,
	}
}

func kOverTClaims() []verify.Claim {
	wellAbove := effort{1e12, sizes(400, 60, 1600, 60), 0.04}
	nearCritical := effort{1e12, sizes(2000, 30, 8000, 30), 0.05}
	return []verify.Claim{
		withComparison(threeSided(verify.Claim{
			ID: "laws/k-over-t-myopic", Source: derived, FullOnly: true,
			Statement: "k-over-t:myopic reproduces the myopic policy at Δ = 0.05, but has a smaller error at Δ = 0.4.",
		}, "t_error", kOverT("myopic", 0.05, wellAbove), kOverT("myopic", 0.4, wellAbove)), compareBranches),
		withComparison(threeSided(verify.Claim{
			ID: "laws/k-over-t-best", Source: derived, FullOnly: true,
			Statement: "The best K/t policy attains its predicted cost, which beats its neighbours' and the " +
				"myopic policy's.",
		}, "cost_per_log_t", kOverT("best", 0.05, wellAbove), kOverT("best", 0.4, nearCritical)), compareNeighbours),
	}
}

// withComparison adds checks that set the ODEs of several policies against each other.
func withComparison(claim verify.Claim, compare func(context.Context) ([]verify.Check, error)) verify.Claim {
	test := claim.Test
	claim.Test = func(ctx context.Context, env verify.Env) ([]verify.Check, error) {
		checks, err := test(ctx, env)
		if err != nil {
			return nil, err
		}
		more, err := compare(ctx)
		return append(checks, more...), err
	}
	return claim
}

// lateValues returns one constant of the ODE under each policy, read from t = 1e18 to 1e20.
func lateValues(
	ctx context.Context, delta float64, estimate laws.Estimator, policies ...string,
) (values []float64, _ error) {
	for _, policy := range policies {
		p, _, err := catalog.WithPolicy(ctx, problem(model.Adatron{}, nil, 2, delta), policy, 1e20)
		if err != nil {
			return nil, err
		}
		value, err := fromODE(ctx, p, estimate, 1e18, 1e20)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

// unsettled bounds the relative distance of those values from their limits.
const unsettled, unsettledReason = 1e-4, "what is left of the slowest transient at t = 1e18"

func compareBranches(ctx context.Context) (checks []verify.Check, _ error) {
	tError := laws.Level(model.Error, -1)
	cheap, err := lateValues(ctx, 0.05, tError, "k-over-t:myopic", "myopic-cost")
	if err != nil {
		return nil, err
	}
	dear, err := lateValues(ctx, 0.4, tError, "k-over-t:myopic", "myopic-cost")
	if err != nil {
		return nil, err
	}
	return []verify.Check{
		check.Close("Δ=0.05: t ε under K°/t and the myopic policy", cheap[0], cheap[1], unsettled*cheap[1],
			unsettledReason),
		check.Below("Δ=0.4: t ε under K°/t and the myopic policy", dear[0], dear[1], unsettled*dear[1], unsettledReason),
	}, nil
}

func compareNeighbours(ctx context.Context) (checks []verify.Check, _ error) {
	const delta = 0.05
	p, _, err := catalog.WithPolicy(ctx, problem(model.Adatron{}, nil, 2, delta), "k-over-t:best", 0)
	if err != nil {
		return nil, err
	}
	k := p.Policy.(model.KOverT).K
	policies := []string{
		"k-over-t:best", fmt.Sprintf("k-over-t:%.4g", 0.97*k), fmt.Sprintf("k-over-t:%.4g", 1.03*k), "myopic-cost",
	}
	costs, err := lateValues(ctx, delta, laws.Rise(model.Cost, 0), policies...)
	if err != nil {
		return nil, err
	}
	for i, other := range costs[1:] {
		checks = append(checks, check.Below("Δ=0.05: cost per ln t against "+policies[i+1], costs[0], other,
			unsettled*other, unsettledReason))
	}
	return checks, nil
}
