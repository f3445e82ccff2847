package laws

import (
	"context"
	"math"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

func adatronClaims() []verify.Claim {
	elsewhere := func(eta, delta float64) trial {
		return trial{problem: myopic(model.Adatron{}, eta, delta), full: effort{1e12, sizes(32, 200, 256, 160), 0.03}}
	}
	wholeRun := claim.Study{
		Problem: myopic(model.Adatron{}, 2, 0.1), Times: []float64{1e12},
		Full: claim.Size{Dims: []int{64, 192, 576}, Runs: 400, Resolution: 0.05},
	}
	return []verify.Claim{
		threeSided(verify.Claim{
			ID: "laws/adatron-myopic", Source: paper,
			Statement: "Under the myopic policy Adatron's threshold falls as 1/t, its queries, mistakes and cost " +
				"grow as ln t, and its error falls exponentially in the queries.",
		}, "cost_per_log_t", trial{
			problem: myopic(model.Adatron{}, 2, 0.1),
			concentrating: []string{
				"t_threshold_over_sqrt_q", "queries_per_log_t", "cost_per_log_t", "log_error_per_query",
			},
			headline: "Adatron's myopic query threshold falls as 1/t, and its regret (mistakes plus the price " +
				"of labels) grows as ln t",
			shown: []shownConstant{
				{"t_threshold_over_sqrt_q", "t × threshold"}, {"cost_per_log_t", "regret per ln t"},
			},
			quick: effort{1e12, sizes(16, 260, 64, 80, 256, 90), 0.03},
			full:  effort{1e12, sizes(32, 400, 128, 200, 512, 200, 2048, 100), 0.01},
		}),
		threeSided(verify.Claim{
			ID: "laws/adatron-myopic-grid", Source: paper, FullOnly: true,
			Statement: "The logarithmic law of Adatron holds at other prices and learning rates.",
		}, "t_threshold_over_sqrt_q", elsewhere(2, 0.05), elsewhere(2, 0.4), elsewhere(1, 0.3)),
		wholeRun.Claim(verify.Claim{
			ID: "laws/adatron-concentrates", Source: claim.Derived, FullOnly: true,
			Statement: "At t = 1e12, every quantity of Adatron under myopic-cost still concentrates on its ODE.",
		}, claim.WrongEta(-15)),
		threeSided(verify.Claim{
			ID: "laws/constant-threshold", Source: paper, FullOnly: true,
			Statement: "Under a constant threshold κ the cost of Adatron is linear, at the rate Δ erf(κ/√(2q)).",
		}, "cost_per_t", trial{
			problem:       problem(model.Adatron{}, model.Inner{K: 0.5}, 1, 0.1),
			concentrating: []string{"cost_per_t"},
			full:          effort{1e4, sizes(32, 400, 128, 150, 512, 100), 0.03},
		}),
		neverQueriesClaim(),
	}
}

func neverQueriesClaim() verify.Claim {
	cheaper := func(ctx context.Context, p model.Problem, o sim.Options, use claim.Receiver) error {
		p.Policy = model.MyopicCost(0.499, model.Noise{})
		return sim.Each(ctx, p, o, use)
	}
	return claim.WithFaults(verify.Claim{
		ID: "laws/never-queries", Source: paper,
		Statement: "From Δ = ½ on, and with m0 ≥ 0, the myopic policy never queries, and its cost is linear.",
	}, neverQueries, claim.Fault{Name: "SGD at Δ = 0.499", Simulate: cheaper})
}

func neverQueries(t *claim.T, fault claim.Fault) {
	const horizon, overlap = 4, 0.6
	p := myopic(model.Adatron{}, 2, 0.5)
	p.M0 = overlap
	s := t.Converge(claim.Study{
		Problem: p, Times: []float64{horizon},
		Quick: claim.Size{Dims: []int{50, 200, 800}, Runs: 300, Resolution: 0.05},
		Full:  claim.Size{Dims: []int{50, 200, 800, 3200}, Runs: 2000, Resolution: 0.01},
	}, fault)
	t.Add(s.Checks...)
	for _, row := range s.RowsOf("queries") {
		t.Add(check.Close("queries of SGD and the ODE together", row.Mean+row.Limit, 0, 0, "there must be none"))
	}
	t.Add(check.Close("cost of the ODE", s.Order("cost").Limit, horizon*math.Acos(overlap)/math.Pi, 1e-9,
		"the ODE's error, against t arccos(m0)/π"))
}
