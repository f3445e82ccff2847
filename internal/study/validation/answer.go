package validation

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/verify"
)

// Answer says what a policy's objective is, and how it ranks.
func (l League) Answer(r *Result) string {
	if math.IsNaN(r.Value) {
		return "It has no rank, since its runs show no limit."
	}
	if r.Rank == 0 {
		return "It has no rank, since it overspends."
	}
	value := fmt.Sprintf("Its %s of %.5g", l.Task.Objective, r.Value)
	if r.Extrapolated() {
		value = fmt.Sprintf("Its %s of %.4g (extrapolated in d; 95%% interval %.4g to %.4g)",
			l.Task.Objective, r.Value, r.Low, r.High)
	}
	if l.Best == nil {
		return value + " has no rival to be compared with."
	}
	if r == l.Best {
		return fmt.Sprintf("%s is the least found. %s", value, l.place(r))
	}
	return fmt.Sprintf("%s %s %s, %.5g. %s", value, comparison(r.Gap), l.BestName(), l.Best.Value, l.place(r))
}

func (l League) place(r *Result) string {
	ranked := 0
	for _, row := range l.Ranking {
		ranked = max(ranked, row.Rank)
	}
	if r.BestRank < r.WorstRank {
		return fmt.Sprintf("It ties for ranks %d to %d of %d.", r.BestRank, r.WorstRank, ranked)
	}
	return fmt.Sprintf("It ranks %d of %d.", r.Rank, ranked)
}

// Summary says how good the best of the policies is, and then whether the numbers can be trusted.
func (l League) Summary() string {
	leader := l.Ranking[slices.IndexFunc(l.Ranking, func(r *Result) bool { return !r.Rival() })]
	summary := l.Answer(leader)
	if n := len(l.Policies); n > 1 && leader.Rank == 0 {
		summary = fmt.Sprintf("None of the %d policies has a rank.", n)
	} else if n > 1 {
		summary = fmt.Sprintf("Of the %d policies, %s ranks highest. %s", n, leader.Name, summary)
	}
	if !l.Global {
		summary += " The optimum is not known in this setting."
	}
	return summary + " " + l.Trust()
}

// Trust says whether the numbers can be trusted, or else which checks are in doubt.
func (l League) Trust() string {
	var ids []string
	for _, r := range l.Policies {
		for _, check := range r.Checks {
			if check.Verdict == l.Verdict && !slices.Contains(ids, check.ID) {
				ids = append(ids, check.ID)
			}
		}
	}
	names := strings.Join(ids, ", ")
	switch l.Verdict {
	case verify.Fail:
		return fmt.Sprintf("A check failed (%s), so read its finding before you use the numbers.", names)
	case verify.Unresolved:
		return fmt.Sprintf("The numbers are not yet confirmed, since a check is unresolved (%s).", names)
	}
	return "The numbers can be trusted: simulations confirm them, and no check failed."
}

// Weakest returns the study that could detect the least, with the verdict of the whole league.
func (l League) Weakest() (weakest verify.Study) {
	for _, r := range l.Policies {
		for _, s := range r.Studies {
			if reached := s.Reached(); math.IsNaN(reached) || reached >= weakest.Reached() {
				weakest = s.Study
			}
		}
	}
	weakest.Verdict = l.Verdict
	return weakest
}

// comparison puts a gap into words, with three digits or as many as its whole part has.
func comparison(gap float64) string {
	switch {
	case gap == 0:
		return "equals"
	case gap < 0:
		return fmt.Sprintf("is %.3g%% below", -100*gap)
	case gap < 1:
		return fmt.Sprintf("is %.3g%% above", 100*gap)
	case gap < 1e4:
		return fmt.Sprintf("is %.0f%% above", 100*gap)
	}
	return "is far above"
}
