package laws

import (
	"context"
	"maps"
	"slices"

	"github.com/margincheck/margincheck/asymptotics"
	"github.com/margincheck/margincheck/internal/reference"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/sides"
)

type referenceLaw struct {
	reference.Setting
	Values map[string]float64
}

func referenceClaim() verify.Claim {
	const subject = "The constants of the Adatron, K/t and logistic laws"
	return matchingClaim("laws/reference", subject, 1e-8, func() ([]referenceLaw, error) {
		entries, err := reference.Load[[]referenceLaw]("laws.json")
		for i := range entries {
			entries[i].Policy, entries[i].Q0 = "myopic-cost", 1
		}
		return entries, err
	})
}

func noiseReferenceClaim() verify.Claim {
	const subject = "The laws under label noise, a falling rate and decay"
	return matchingClaim("laws/noise-reference", subject, 1e-7, func() ([]referenceLaw, error) {
		file, err := reference.Load[struct{ Laws []referenceLaw }]("noise.json")
		return file.Laws, err
	})
}

func matchingClaim(id, subject string, tolerance float64, load func() ([]referenceLaw, error)) verify.Claim {
	match := func(ctx context.Context, _ verify.Env, etaFactor float64) (checks []verify.Check, _ error) {
		entries, err := load()
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			p, err := e.Problem(ctx, 0)
			if err != nil {
				return nil, err
			}
			if _, fixedRate := p.Rule.(model.KinouchiCaticha); !fixedRate {
				p.Eta *= etaFactor
			}
			law, err := asymptotics.Of(p, nil)
			if err != nil {
				return nil, err
			}
			checks = append(checks, check.Prefixed(labelOf(p), matchValues(law, e.Values, tolerance))...)
		}
		return checks, nil
	}
	return sides.Claim(verify.Claim{
		ID: id, Source: derived, Statement: subject + " match an independent implementation.",
		Sides: [2]string{"the closed forms", "reference values"},
	}, match, 1, map[string]float64{"η off by one part in a million": 1 + 1e-6})
}

func matchValues(law asymptotics.Law, values map[string]float64, usual float64) (checks []verify.Check) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		tolerance := usual
		if name == "best_k_over_sqrt_q" { // The reference found it by searching a flat minimum.
			tolerance = 1e-5
		}
		checks = append(checks, check.Close(name, law.Value(name), values[name], tolerance*values[name],
			"ten times the reference's own accuracy"))
	}
	return checks
}
