package draw

import (
	"context"
	"fmt"

	"github.com/margincheck/margincheck/internal/catalog"
	"github.com/margincheck/margincheck/model"
)

// Extreme draws a problem whose runs may be far from their limit at ordinary dimensions. To any
// problem it adds one or more of strong decay, a singular rate, distant means and a switch in the state.
func Extreme(s Source) model.Problem {
	p, forced := Problem(s, ^model.Feature(0)), OneOf(s, 0, 1, 2, 3)
	has := func(part int) bool { return s() < 0.25 || part == forced }
	if has(0) {
		p = Problem(s, 0)
		p.M0, p.Mixture, p.Policy = 0, s.mixture(), model.Inner{K: s.scale(3, 0.1)}
		p.Mixture.Means[0][0] = s.scale(1, 1e6)
	}
	if has(1) {
		p.Decay = s.scale(0.5, 20)
	}
	if has(2) {
		rate := fmt.Sprintf("expr:eta/(t + %g)^%g", s.scale(0.1, 1e-8), OneOf(s, 0.5, 0.25, 0.75))
		p.Rate = must(catalog.WithSetting(p, catalog.Setting{Rule: "adatron", EtaSchedule: rate, Horizon: 10})).Rate
	}
	if has(3) {
		switches := []string{
			fmt.Sprintf("q > %.3g", p.Q0*s.scale(0.9, 0.1)),
			fmt.Sprintf("q < %.3g", p.Q0*s.scale(1.1, 10)),
			fmt.Sprintf("queries < %g*t + %g", s.scale(0.7, 0.05), s.scale(0.3, 0.01)),
		}
		if p.Mixture == nil {
			switches = append(switches, fmt.Sprintf("error > %.2f", s.between(0.1, 0.5)))
		}
		switched, _, err := catalog.WithPolicy(context.Background(), p, "expr:"+OneOf(s, switches...), 1)
		p = must(switched, err)
	}
	return p
}

// must panics on an error, which would be one in this package's own text.
func must(p model.Problem, err error) model.Problem {
	if err != nil {
		panic("draw: " + err.Error())
	}
	return p
}
