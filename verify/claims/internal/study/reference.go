package study

import (
	"context"
	"fmt"

	"github.com/margincheck/margincheck/internal/reference"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

// ReferenceClaim compares the limit of each case in a file with its outside values, to 1e-8.
// It covers the cases that keep accepts.
func ReferenceClaim(id, statement, file string, keep func(reference.LimitCase) bool) verify.Claim {
	return verify.Claim{
		ID: id, Statement: statement, Source: "golden/reference/" + file,
		Sides:  [2]string{"our integrator", "values computed elsewhere"},
		Test:   referenceTest(file, keep, 1),
		Faults: []verify.Fault{{Name: "η off by 0.0001% on one side", Test: referenceTest(file, keep, 1+1e-6)}},
	}
}

func referenceTest(file string, keep func(reference.LimitCase) bool, etaFactor float64) verify.Test {
	return func(ctx context.Context, _ verify.Env) (checks []verify.Check, _ error) {
		cases, err := reference.Load[[]reference.LimitCase](file)
		if err != nil {
			return nil, err
		}
		for _, c := range cases {
			if !keep(c) {
				continue
			}
			c.Eta *= etaFactor
			p, err := c.Problem(ctx, 0)
			if err != nil {
				return nil, err
			}
			limit, err := theory.Limit(ctx, p, c.Times())
			if err != nil {
				return nil, err
			}
			for i, row := range c.Rows {
				for _, q := range model.Quantities() {
					if want, ok := row[q.String()]; ok {
						name := fmt.Sprintf("%v: %s at t = %g", c.Setting, q, row["t"])
						checks = append(checks, check.Close(name, limit.Points[i].Get(q), want,
							max(1e-8*want, 1e-10), "ten times the reference's accuracy"))
					}
				}
			}
		}
		return checks, nil
	}
}
