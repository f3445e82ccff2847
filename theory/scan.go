package theory

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// A problem that may jump at unknown times takes steps of at most scanStep in ln(1 + t),
// or longer ones where the horizon would need more than scanSteps of them.
const scanStep, scanSteps = 0.012, 200

// timed reports whether a part of a problem says when it jumps. A type that embeds a built-in one
// does not: it inherits the promise that there are no jumps, even if it changes the behaviour.
func timed(part any) bool {
	timedType := reflect.TypeFor[model.Timed]()
	builtIn := timedType.PkgPath()
	if v := reflect.Indirect(reflect.ValueOf(part)); v.Kind() == reflect.Struct && v.Type().PkgPath() != builtIn {
		for field := range v.Type().Fields() {
			if field.Anonymous && field.Type.PkgPath() == builtIn && field.Type.Implements(timedType) {
				return false
			}
		}
	}
	_, ok := part.(model.Timed)
	return ok
}

// untimed returns the first part of a problem that reads the time and does not say when it jumps, or "".
func untimed(p model.Problem) string {
	switch {
	case !timed(p.Policy):
		return "policy"
	case p.Features()&model.StatefulRule != 0 && !timed(p.Rule):
		return "rule"
	case p.Rate != nil && !timed(p.Rate):
		return "rate"
	}
	return ""
}

// longestStep returns the limit on a step as a share of 1 + t, or 0 if none is needed.
// A step looks at the policy at least once in each of its halves.
func longestStep(p model.Problem, horizon float64) float64 {
	if untimed(p) == "" {
		return 0
	}
	return math.Expm1(max(scanStep, math.Log1p(horizon)/scanSteps))
}

// scanWarnings states the resolution of each scan that a problem needs.
func scanWarnings(p model.Problem, horizon float64) (warnings []string) {
	if _, ok := p.Policy.(model.Edged); !ok {
		warnings = append(warnings, fmt.Sprintf("the policy does not implement model.Edged, so its margins "+
			"were scanned: every band that holds %g%% of the samples was found", 100*margin.ScanMass))
	}
	if part := untimed(p); part != "" {
		warnings = append(warnings, fmt.Sprintf("the %s does not implement model.Timed itself, so it was scanned "+
			"in time: every window longer than %.2g·(1 + t) was found", part, longestStep(p, horizon)/2))
	}
	return warnings
}

// missedWindow returns a test of whether a solution with free steps, at times[i], has left the one that is
// scanned in time. That spares a costly equation the short steps of the scan.
func (in *integration) missedWindow(ctx context.Context, times []float64) func(i int, y []float64) bool {
	if untimed(in.problem) == "" {
		return func(int, []float64) bool { return false }
	}
	scanned, _ := in.solve(ctx, coarseTolerance, in.meter(0, 0), times) // After an error there are fewer points.
	in.slider = nil                                                     // That solution has ended.
	return func(i int, y []float64) bool {
		point := in.Measure(times[i], y)
		return i >= len(scanned.Points) || slices.ContainsFunc(in.problem.Quantities(), func(q model.Quantity) bool {
			want := scanned.Points[i].Get(q)
			return math.Abs(point.Get(q)-want) > 1e-6*(math.Abs(want)+smallCount)
		})
	}
}
