package dynamics

import (
	"context"
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/reference"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

// referenceTest compares the theory, with its η multiplied by a factor, with values from elsewhere.
type referenceTest func(ctx context.Context, etaFactor float64) ([]verify.Check, error)

func (t referenceTest) at(etaFactor float64) verify.Test {
	return func(ctx context.Context, _ verify.Env) ([]verify.Check, error) { return t(ctx, etaFactor) }
}

func referenceClaims() []verify.Claim {
	claim := func(id, statement, source string, test referenceTest, fault float64) verify.Claim {
		return verify.Claim{
			ID: "reference/" + id, Statement: statement, Source: source,
			Sides: [2]string{"our integrator", "values computed elsewhere"},
			Test:  test.at(1),
			Faults: []verify.Fault{
				{Name: fmt.Sprintf("η off by %g%% on one side", fault), Test: test.at(1 + fault/100)},
			},
		}
	}
	settings := claim("settings",
		"Under label noise, rate schedules, decay and spectra, the ODE matches an independent implementation to 1e-8.",
		"golden/reference/noise.json and structured.json", referenceLimit(reference.SettingLimits), 0.0001)
	settings.FullOnly = true // The tests of package golden compare the same values.
	return []verify.Claim{
		claim("limit", "The ODE matches an independent implementation to 1e-8.", "golden/reference/limit.json",
			referenceLimit(plainLimits), 0.0001),
		settings,
		claim("fluctuations", "The predicted spreads match an independent implementation to 1e-4.",
			"golden/reference/fluctuations.json and noise.json", referenceFluctuations, 0.1),
		claim("published", "The ODE gives the paper's errors of random queries and costs of the myopic policy.",
			"the tables of Cui, Mignacco and Mori, in golden/reference/published.json", referencePublished, 2),
	}
}

func referenceProblem(ctx context.Context, s reference.Setting, etaFactor float64) (model.Problem, error) {
	s.Eta *= etaFactor
	return s.Problem(ctx, 0) // None of these policies reads the horizon.
}

func plainLimits() ([]reference.LimitCase, error) {
	return reference.Load[[]reference.LimitCase]("limit.json")
}

func referenceLimit(load func() ([]reference.LimitCase, error)) referenceTest {
	return func(ctx context.Context, etaFactor float64) (checks []verify.Check, _ error) {
		cases, err := load()
		if err != nil {
			return nil, err
		}
		for _, c := range cases {
			p, err := referenceProblem(ctx, c.Setting, etaFactor)
			if err != nil {
				return nil, err
			}
			limit, err := theory.Limit(ctx, p, c.Times())
			if err != nil {
				return nil, err
			}
			for i, row := range c.Rows {
				for _, q := range model.Quantities()[:model.Cost] {
					want := row[q.String()]
					checks = append(checks, check.Close(fmt.Sprintf("%v: %s at t = %g", c.Setting, q, row["t"]),
						limit.Points[i].Get(q), want, max(1e-8*math.Abs(want), 1e-10),
						"ten times the reference's accuracy"))
				}
			}
		}
		return checks, nil
	}
}

func referenceFluctuations(ctx context.Context, etaFactor float64) (checks []verify.Check, _ error) {
	cases, err := reference.Fluctuations()
	if err != nil {
		return nil, err
	}
	for _, c := range cases {
		p, err := referenceProblem(ctx, c.Setting, etaFactor)
		if err != nil {
			return nil, err
		}
		spreads, err := theory.Fluctuations(ctx, p, []float64{c.T})
		if err != nil {
			return nil, err
		}
		for _, q := range model.Quantities()[:model.Cost] {
			checks = append(checks, check.Close(fmt.Sprintf("%v: √d sd of %s", c.Setting, q),
				spreads[0].SD(q, 1), c.Spread[q.String()], 1e-4, "the reference's accuracy"))
		}
	}
	return checks, nil
}

func referencePublished(ctx context.Context, etaFactor float64) (checks []verify.Check, _ error) {
	tables, err := reference.Load[reference.Published]("published.json")
	if err != nil {
		return nil, err
	}
	type cell struct {
		setting         reference.Setting
		quantity        model.Quantity
		want, eulerBias float64
	}
	var cells []cell
	s := tables.Setting
	for _, row := range tables.Error {
		s.Policy = fmt.Sprint("random:", row.Budget)
		cells = append(cells, cell{s, model.Error, row.Published["random"], 3e-4})
	}
	for _, row := range tables.Cost {
		s.Policy, s.Delta = "myopic-cost", row.Delta
		cells = append(cells, cell{s, model.Cost, row.Published["myopic"], 4e-3})
	}
	for _, c := range cells {
		p, err := referenceProblem(ctx, c.setting, etaFactor)
		if err != nil {
			return nil, err
		}
		limit, err := theory.Limit(ctx, p, []float64{tables.Horizon})
		if err != nil {
			return nil, err
		}
		checks = append(checks, check.Close(fmt.Sprintf("%s of %s at Δ = %g", c.quantity, c.setting.Policy, p.Delta),
			limit.Points[0].Get(c.quantity), c.want, c.eulerBias, "the bias of the paper's 2000 Euler steps"))
	}
	return checks, nil
}
