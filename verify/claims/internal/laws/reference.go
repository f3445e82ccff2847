package laws

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/reference"
	"github.com/margincheck/margincheck/internal/study/laws"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

func referenceClaim() verify.Claim {
	return verify.Claim{
		ID: "laws/reference", Source: derived,
		Statement: "The constants of the Adatron, K/t and logistic laws match an independent implementation.",
		Sides:     [2]string{"the closed forms", "reference values"},
		Test:      matchReference(1),
		Faults:    []verify.Fault{{Name: "η off by one part in a million", Test: matchReference(1 + 1e-6)}},
	}
}

func matchReference(etaFactor float64) verify.Test {
	type entry struct {
		reference.Setting
		Values map[string]float64
	}
	return func(ctx context.Context, _ verify.Env) (checks []verify.Check, _ error) {
		entries, err := reference.Load[[]entry]("laws.json")
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			e.Policy, e.Q0 = "myopic-cost", 1
			p, err := e.Problem(ctx, 0)
			if err != nil {
				return nil, err
			}
			p.Eta *= etaFactor
			constants, err := laws.ClosedForm(p)
			if err != nil {
				return nil, err
			}
			checks = append(checks, check.Prefixed(fmt.Sprintf("%s η=%g Δ=%g", e.Rule, e.Eta, e.Delta), matchValues(constants, e.Values))...)
		}
		return checks, nil
	}
}

func matchValues(constants []laws.Constant, values map[string]float64) (checks []verify.Check) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		got, tolerance := math.NaN(), 1e-8
		if i := slices.IndexFunc(constants, func(c laws.Constant) bool { return c.Name == name }); i >= 0 {
			got = constants[i].Value
		}
		if name == "best_k_over_sqrt_q" { // The reference found it by searching a flat minimum.
			tolerance = 1e-5
		}
		checks = append(checks, check.Close(name, got, values[name], tolerance*values[name], "ten times the reference's own accuracy"))
	}
	return checks
}
