package claim

import (
	"cmp"
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/reference"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

// Reference completes a claim that the theory gives outside values. Its fault raises η by this many per cent.
func Reference(c verify.Claim, test Test[Change], percent float64) verify.Claim {
	c.Sides = cmp.Or(c.Sides, [2]string{"our integrator", "values computed elsewhere"})
	return New(c, test, Unchanged, map[string]Change{WrongEta(percent).Name: EtaTimes(1 + percent/100)})
}

// Problem builds the problem of a stored setting, and then changes it.
func (t *T) Problem(s reference.Setting, horizon float64, change Change) model.Problem {
	p := Must(s.Problem(t.Ctx, horizon))
	change(&p)
	return p
}

// Limits is the test that the ODE gives the values of stored cases, to 1e-8.
func Limits(load func() ([]reference.LimitCase, error)) Test[Change] {
	return func(t *T, change Change) {
		for _, c := range Must(load()) {
			limit := t.Limit(t.Problem(c.Setting, 0, change), c.Times()...) // None of their policies reads the horizon.
			for i, row := range c.Rows {
				for _, q := range Independent {
					if q == model.Overlap && c.Mixture != nil { // A mixture has no m.
						continue
					}
					want := row[q.String()]
					t.Add(check.Close(fmt.Sprintf("%v: %s at t = %g", c.Setting, q, row["t"]), limit.Points[i].Get(q),
						want, max(1e-8*math.Abs(want), 1e-10), "ten times the reference's accuracy"))
				}
			}
		}
	}
}
