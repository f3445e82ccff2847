package lineup

import (
	"fmt"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim/stream"
)

// Warnings returns what a user should know about the results of a lineup on this many rows.
// With no rows they are forecasts, and only their tuning is looked at.
func Warnings(results []stream.Result, rows int) (warnings []string) {
	names := map[string][]string{}
	note := func(name, format string) {
		if names[format] == nil {
			warnings = append(warnings, format)
		}
		if !slices.Contains(names[format], name) {
			names[format] = append(names[format], name)
		}
	}
	for _, r := range results {
		name, learner := r.Method.Name, r.Method.Learner
		fromZero := learner == nil || learner.Q0 == 0
		scaleFree := learner != nil && model.GainDegree(learner.Rule) == 1 // so q can change exponentially
		if r.AtEdge {
			note(name, "the best value is at the edge of its grid for %s; a wider grid may hold a better one")
		}
		if r.LeftOut != nil {
			note(r.LeftOut[0].Error(), "tuning left out the values that could not run, such as %s")
		}
		switch {
		case rows == 0:
		case scaleFree && r.MaxNorm2 > 100*learner.Q0:
			note(name, "q blew up, past 100 times q0 in at least one shuffle, under %s; "+
				"Adatron is stable only while η|x|²/d ≤ 2, so lower η or end the preprocessing with unit")
		case scaleFree && r.Norm2 < 1e-6*learner.Q0:
			note(name, "q collapsed, below a millionth of q0, under %s; "+
				"that widens every fixed threshold in effect, and η = 2 with unit rows prevents it")
		case fromZero && r.Queries.Mean == 0:
			note(name, "w stayed at 0 under %s, which bought no label; a zero margin counts as a mistake")
		case r.Queries.Mean*float64(rows) < 1-1e-9 && !r.Tuned && !strings.HasPrefix(normal(name), "none"):
			note(name, "almost no label was bought under %s: fewer than one a shuffle, "+
				"so the cost is mostly that of the starting weights")
		}
	}
	for i, format := range warnings {
		warnings[i] = fmt.Sprintf(format, strings.Join(names[format], ", "))
	}
	return warnings
}
