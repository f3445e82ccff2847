package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim/stream"
)

const (
	// blowUp is the growth of Adatron's q that is called a blow-up. With rows of
	// norm √d and η ≤ 2, q cannot grow at all.
	blowUp = 100
	// collapse is the fall of q at which margins are a thousandth of what they were.
	collapse = 1e-6
)

// Warnings returns what the user should know before trusting the table.
func (c Comparison) Warnings() (warnings []string) {
	warn := func(results []stream.Result, holds func(stream.Result) bool, before, after string) {
		var names []string
		for _, r := range results {
			if holds(r) && !slices.Contains(names, r.Method.Name) {
				names = append(names, r.Method.Name)
			}
		}
		if names != nil {
			warnings = append(warnings, before+strings.Join(names, ", ")+after)
		}
	}
	for i, delta := range c.Deltas {
		warn(c.Results[i], func(r stream.Result) bool { return r.AtEdge },
			fmt.Sprintf("at Δ = %g the best value is at the edge of its grid for ", delta),
			"; where the parameter can go further, try that as NAME:VALUE")
	}
	all, learner := slices.Concat(c.Results...), c.Options.Learner
	if _, adatron := learner.Rule.(model.Adatron); adatron {
		warn(all, func(r stream.Result) bool { return !r.Method.SecondOrder() && r.MaxNorm2 > blowUp*learner.Q0 },
			fmt.Sprintf("q blew up, past %d times q0 in at least one shuffle, under ", blowUp),
			"; Adatron is stable only while η|x|²/d ≤ 2, so lower --eta or end --preprocess with unit")
		warn(all, func(r stream.Result) bool { return !r.Method.SecondOrder() && r.Norm2 < collapse*learner.Q0 },
			"q collapsed, below a millionth of q0, under ",
			"; that widens every fixed threshold in effect, and --eta 2 with unit rows prevents it")
	}
	warn(all, func(r stream.Result) bool {
		return r.Queries.Mean == 0 && (learner.Q0 == 0 || r.Method.SecondOrder())
	}, "w stayed at 0 under ", ", which bought no label; a zero margin counts as a mistake")
	return warnings
}
