package policies

import (
	"cmp"
	"context"
	"math"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/policy/formula"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

func limitAt(ctx context.Context, policy model.Policy, t float64) (model.Point, error) {
	limit, err := theory.Limit(ctx, problem(policy), []float64{t})
	if err != nil {
		return model.Point{}, err
	}
	return limit.Points[0], nil
}

// agree compares the given quantities of two solutions of the ODE, or all of them.
func agree(subject string, got, want model.Point, quantities ...model.Quantity) (checks []verify.Check) {
	if len(quantities) == 0 {
		quantities = model.Quantities()
	}
	for _, q := range quantities {
		checks = append(checks, check.Close(q.String(), got.Get(q), want.Get(q), 1e-8*math.Abs(want.Get(q)),
			"1e-8 relative: a hundred times the tolerance of the solution that checks the ODE"))
	}
	return check.Prefixed(subject, checks)
}

// twin is a formula and the built-in policy that it spells out.
type twin struct {
	text    string
	builtIn model.Policy
}

func twinsTest(horizon float64, spoil spoiler, twins ...twin) verify.Test {
	return func(ctx context.Context, _ verify.Env) (checks []verify.Check, _ error) {
		for _, pair := range twins {
			got, err := limitAt(ctx, spoil(compiled(pair.text)), horizon)
			want, other := limitAt(ctx, pair.builtIn, horizon)
			if err := cmp.Or(err, other); err != nil {
				return nil, err
			}
			checks = append(checks, agree(pair.text, got, want)...)
		}
		return checks, nil
	}
}

var twinSides = [2]string{"the ODE of a formula, with edges from interval arithmetic", "the ODE of the built-in policy"}

func twinsClaim() verify.Claim {
	narrow := twin{"(abs(margin) - 1.00005)^2 < 0.00005^2", model.Band{Lo: 1, Hi: 1.0001}}
	peaked := twin{"exp(-1e6*abs(margin))", model.Exp{G: 1e6}}
	withoutEdges := func(p *formula.Policy) model.Policy { return noEdges{p} }
	return verify.Claim{
		ID:        "formula/twins",
		Statement: "A formula has the limit of its built-in twin to 1e-8, even for a band 1e-4 wide.",
		Source:    derived, Sides: twinSides,
		Test: twinsTest(10, intact, narrow, peaked,
			twin{"abs(margin) < 1", model.Inner{K: 1}},
			twin{"margin*margin < 1", model.Inner{K: 1}},
			twin{"1 < abs(margin) < 1.0001", narrow.builtIn},
			twin{"0.3/(0.3 + abs(margin))", model.CesaBianchi{B: 0.3}},
			twin{"normcdf(-abs(margin)/(sqrt(q)*tan(pi*error))) > delta", model.MyopicCost(0.1, model.Noise{})}),
		Faults: []verify.Fault{
			{Name: "a narrow band's edges not found", Test: twinsTest(10, withoutEdges, narrow)},
			{Name: "a narrow peak not found", Test: twinsTest(10, withoutEdges, peaked)},
			{
				Name: "a threshold off by 1e-6",
				Test: twinsTest(10, intact, twin{"margin*margin < 1", model.Inner{K: 1 + 1e-6}}),
			},
		},
	}
}

func lateTwinClaim() verify.Claim {
	const text = "abs(margin*t) < 9"
	return verify.Claim{
		ID:        "formula/k-over-t",
		Statement: "A formula for |ω| < 9/t has the limit of k-over-t:9 to 1e-8, at t = 1e6.",
		Source:    derived, Sides: twinSides,
		Test: twinsTest(1e6, intact, twin{text, model.KOverT{K: 9}}),
		Faults: []verify.Fault{
			{Name: "K off by 1e-6", Test: twinsTest(1e6, intact, twin{text, model.KOverT{K: 9 + 9e-6}})},
		},
	}
}

func windowsClaim() verify.Claim {
	return verify.Claim{
		ID:        "formula/windows",
		Statement: "The ODE finds a window 1e-3 wide in time or in the queries, and spends the right time in it.",
		Source:    derived,
		Sides: [2]string{
			"the ODE of a formula that ignores the margin", "its queries by hand, and all at that time",
		},
		Test: windowsTest(intact),
		Faults: []verify.Fault{
			{
				Name: "jumps in time not found",
				Test: windowsTest(func(p *formula.Policy) model.Policy { return noJumps{p} }),
			},
			{
				Name: "jumps in the state not found",
				Test: windowsTest(func(p *formula.Policy) model.Policy { return noSwitches{p} }),
			},
		},
	}
}

// windowsTest uses that a policy which ignores the margin only slows the clock:
// after Q queries the student is that of all at time Q.
func windowsTest(spoil spoiler) verify.Test {
	return func(ctx context.Context, _ verify.Env) (checks []verify.Check, _ error) {
		const horizon = 5
		for _, window := range []struct {
			text    string
			queries float64
		}{
			{"t > 2 and t < 2.001", 0.001},
			// A thousandth of the queries, at a thousandth of the rate, takes one unit of time.
			{"queries > 2 and queries < 2.001 ? 0.001 : 1", horizon - 1 + 0.001},
			{"(queries - 2)*(queries - 2.001) < 0 ? 0.001 : 1", horizon - 1 + 0.001},
		} {
			got, err := limitAt(ctx, spoil(compiled(window.text)), horizon)
			want, other := limitAt(ctx, model.All{}, window.queries)
			if err := cmp.Or(err, other); err != nil {
				return nil, err
			}
			checks = append(checks, agree(window.text, got, want, model.Overlap, model.Norm2,
				model.Error, model.Queries)...)
		}
		return checks, nil
	}
}

func budgetClaim() verify.Claim {
	return verify.Claim{
		ID:        "formula/budget",
		Statement: "Under queries < 2 and abs(margin) < 1, the limit is that of inner:1, frozen when Q reaches 2.",
		Source:    derived,
		Sides:     [2]string{"the ODE of the formula", "a root search on inner:1, then mistakes at a constant rate"},
		Test:      budgetTest("queries < 2 and abs(margin) < 1"),
		Faults: []verify.Fault{
			{Name: "the jump found 1e-6 late", Test: budgetTest("queries < 2.000001 and abs(margin) < 1")},
		},
	}
}

func budgetTest(text string) verify.Test {
	return func(ctx context.Context, _ verify.Env) ([]verify.Check, error) {
		const horizon = 10
		want, err := whenSpent(ctx, model.Inner{K: 1}, 2, horizon)
		got, other := limitAt(ctx, compiled(text), horizon)
		want.Mistakes += (horizon - want.T) * want.Error
		want.Cost += (horizon - want.T) * want.Error
		return agree(text, got, want), cmp.Or(err, other)
	}
}

// whenSpent returns the limit at the time, before the horizon, when a policy has made this many queries.
func whenSpent(ctx context.Context, policy model.Policy, queries, horizon float64) (model.Point, error) {
	var failure error
	t, err := numeric.Root(func(t float64) float64 {
		point, err := limitAt(ctx, policy, t)
		failure = cmp.Or(failure, err)
		return point.Queries - queries
	}, queries, horizon, 1e-11)
	if err := cmp.Or(failure, err); err != nil {
		return model.Point{}, err
	}
	return limitAt(ctx, policy, t)
}
