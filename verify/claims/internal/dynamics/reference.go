package dynamics

import (
	"fmt"

	"github.com/margincheck/margincheck/internal/reference"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

func referenceClaims() []verify.Claim {
	plainLimits := func() ([]reference.LimitCase, error) { return reference.Load[[]reference.LimitCase]("limit.json") }
	return []verify.Claim{
		claim.Reference(verify.Claim{
			ID: "reference/limit", Source: "golden/reference/limit.json",
			Statement: "The ODE matches an independent implementation to 1e-8.",
		}, claim.Limits(plainLimits), 0.0001),
		claim.Reference(verify.Claim{
			ID: "reference/settings", Source: "golden/reference/noise.json and structured.json",
			FullOnly: true, // The tests of package golden compare the same values.
			Statement: "Under label noise, rate schedules, decay and spectra, " +
				"the ODE matches an independent implementation to 1e-8.",
		}, claim.Limits(reference.SettingLimits), 0.0001),
		claim.Reference(verify.Claim{
			ID: "reference/fluctuations", Source: "golden/reference/fluctuations.json and noise.json",
			Statement: "The predicted spreads match an independent implementation to 1e-4.",
		}, referenceFluctuations, 0.1),
		claim.Reference(verify.Claim{
			ID:        "reference/published",
			Source:    "the tables of Cui, Mignacco and Mori, in golden/reference/published.json",
			Statement: "The ODE gives the paper's errors of random queries and costs of the myopic policy.",
		}, referencePublished, 2),
	}
}

func referenceFluctuations(t *claim.T, change claim.Change) {
	for _, c := range claim.Must(reference.Fluctuations()) {
		spreads := claim.Must(theory.Fluctuations(t.Ctx, t.Problem(c.Setting, c.T, change), []float64{c.T}))
		for _, q := range claim.Independent {
			t.Add(check.Close(fmt.Sprintf("%v: √d sd of %s", c.Setting, q),
				spreads[0].SD(q, 1), c.Spread[q.String()], 1e-4, "the reference's accuracy"))
		}
	}
}

func referencePublished(t *claim.T, change claim.Change) {
	tables := claim.Must(reference.Load[reference.Published]("published.json"))
	s := tables.Setting
	compare := func(q model.Quantity, want, eulerBias float64) {
		final := t.LimitAt(t.Problem(s, tables.Horizon, change), tables.Horizon)
		t.Add(check.Close(fmt.Sprintf("%s of %s at Δ = %g", q, s.Policy, s.Delta),
			final.Get(q), want, eulerBias, "the bias of the paper's 2000 Euler steps"))
	}
	for _, row := range tables.Error {
		s.Policy = fmt.Sprint("random:", row.Budget)
		compare(model.Error, row.Published["random"], 3e-4)
	}
	for _, row := range tables.Cost {
		s.Policy, s.Delta = "myopic-cost", row.Delta
		compare(model.Cost, row.Published["myopic"], 4e-3)
	}
}
