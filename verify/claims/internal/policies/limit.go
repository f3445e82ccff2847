package policies

import (
	"math"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/policy/formula"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

// agree compares these quantities of two solutions of the ODE.
func agree(t *claim.T, subject string, got, want model.Point, quantities ...model.Quantity) {
	for _, q := range quantities {
		t.Add(check.Close(subject+": "+q.String(), got.Get(q), want.Get(q), 1e-8*math.Abs(want.Get(q)),
			"1e-8 relative: a hundred times the tolerance of the solution that checks the ODE"))
	}
}

// twin is a formula and the built-in policy that it spells out.
type twin struct {
	text    string
	builtIn model.Policy
	spoil   spoiler
}

func twinsTest(horizon float64) claim.Test[[]twin] {
	return func(t *claim.T, twins []twin) {
		for _, pair := range twins {
			got := t.LimitAt(problem(pair.spoil(compiled(pair.text))), horizon)
			agree(t, pair.text, got, t.LimitAt(problem(pair.builtIn), horizon), model.Quantities()...)
		}
	}
}

var twinSides = [2]string{"the ODE of a formula, with edges from interval arithmetic", "the ODE of the built-in policy"}

func twinsClaim() verify.Claim {
	const narrow, peaked = "(abs(margin) - 1.00005)^2 < 0.00005^2", "exp(-1e6*abs(margin))"
	band, peak := model.Band{Lo: 1, Hi: 1.0001}, model.Exp{G: 1e6}
	withoutEdges := func(p *formula.Policy) model.Policy { return noEdges{p} }
	return claim.New(verify.Claim{
		ID: "formula/twins", Source: claim.Derived, Sides: twinSides,
		Statement: "A formula has the limit of its built-in twin to 1e-8, even for a band 1e-4 wide.",
	}, twinsTest(10), []twin{
		{narrow, band, intact},
		{peaked, peak, intact},
		{"abs(margin) < 1", model.Inner{K: 1}, intact},
		{"margin*margin < 1", model.Inner{K: 1}, intact},
		{"1 < abs(margin) < 1.0001", band, intact},
		{"0.3/(0.3 + abs(margin))", model.CesaBianchi{B: 0.3}, intact},
		{"normcdf(-abs(margin)/(sqrt(q)*tan(pi*error))) > delta", model.MyopicCost(0.1, model.Noise{}), intact},
	}, map[string][]twin{
		"a narrow band's edges not found": {{narrow, band, withoutEdges}},
		"a narrow peak not found":         {{peaked, peak, withoutEdges}},
		"a threshold off by 1e-6":         {{"margin*margin < 1", model.Inner{K: 1 + 1e-6}, intact}},
	})
}

func lateTwinClaim() verify.Claim {
	against := func(k float64) []twin { return []twin{{"abs(margin*t) < 9", model.KOverT{K: k}, intact}} }
	return claim.New(verify.Claim{
		ID: "formula/k-over-t", Source: claim.Derived, Sides: twinSides,
		Statement: "A formula for |ω| < 9/t has the limit of k-over-t:9 to 1e-8, at t = 1e6.",
	}, twinsTest(1e6), against(9), map[string][]twin{"K off by 1e-6": against(9 + 9e-6)})
}

func windowsClaim() verify.Claim {
	return claim.New(verify.Claim{
		ID: "formula/windows", Source: claim.Derived,
		Statement: "The ODE finds a window 1e-3 wide in time or in the queries, and spends the right time in it.",
		Sides: [2]string{
			"the ODE of a formula that ignores the margin", "its queries by hand, and all at that time",
		},
	}, windowsTest, intact, map[string]spoiler{
		"jumps in time not found":      func(p *formula.Policy) model.Policy { return noJumps{p} },
		"jumps in the state not found": func(p *formula.Policy) model.Policy { return noSwitches{p} },
	})
}

// windowsTest uses that a policy which ignores the margin only slows the clock:
// after Q queries the student is that of all at time Q.
func windowsTest(t *claim.T, spoil spoiler) {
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
		got := t.LimitAt(problem(spoil(compiled(window.text))), horizon)
		want := t.LimitAt(problem(model.All{}), window.queries)
		agree(t, window.text, got, want, model.Overlap, model.Norm2, model.Error, model.Queries)
	}
}

func budgetClaim() verify.Claim {
	return claim.New(verify.Claim{
		ID: "formula/budget", Source: claim.Derived,
		Statement: "Under queries < 2 and abs(margin) < 1, the limit is that of inner:1, frozen when Q reaches 2.",
		Sides:     [2]string{"the ODE of the formula", "a root search on inner:1, then mistakes at a constant rate"},
	}, budgetTest, "queries < 2 and abs(margin) < 1", map[string]string{
		"the jump found 1e-6 late": "queries < 2.000001 and abs(margin) < 1",
	})
}

func budgetTest(t *claim.T, text string) {
	const budget, horizon = 2, 10
	inner := problem(model.Inner{K: 1})
	overspent := func(time float64) float64 { return t.LimitAt(inner, time).Queries - budget }
	want := t.LimitAt(inner, claim.Must(numeric.Root(overspent, budget, horizon, 1e-11)))
	want.Mistakes += (horizon - want.T) * want.Error
	want.Cost += (horizon - want.T) * want.Error
	agree(t, text, t.LimitAt(problem(compiled(text)), horizon), want, model.Quantities()...)
}
