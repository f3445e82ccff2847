package view

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/internal/study/laws"
	"github.com/margincheck/margincheck/verify"
)

// comparison says whether a row's runs follow the ODE, and how closely.
func comparison(row laws.Row) report.Value {
	size := func(x float64) string {
		if row.Exponent {
			return fmt.Sprint(report.Digits(x, 2))
		}
		return fmt.Sprint(report.Digits(100*x/math.Abs(row.Window), 2), "%")
	}
	verdict := report.Text(string(row.SGD.Verdict))
	switch row.SGD.Verdict {
	case verify.Pass:
		return verdict.Shown("within " + size(row.SGD.Tolerance))
	case verify.Fail:
		return verdict.Shown("off by " + size(math.Abs(row.SGD.Extrapolated-row.Window)))
	case verify.Unresolved:
		return verdict
	}
	return report.Value{}
}

// agreement says whether the law, the ODE and SGD agree.
func agreement(s laws.Study) string {
	reached := fmt.Sprintf("the ODE is within %g%% of the law", 100*laws.Near)
	switch verdict := s.Agreement(); {
	case verdict == laws.Differ:
		return "The sides differ: SGD is off the ODE by more than its noise. " +
			"If larger --dims do not mend that, one of them is wrong."
	case verdict == laws.TooEarly:
		return "Not confirmed: " + tooEarly(s) + "."
	case s.LimitErr != nil:
		return "Unresolved: without the ODE there is nothing to compare."
	case verdict == laws.Unresolved:
		return fmt.Sprintf("Unresolved: %s, but SGD could not detect an error of %g%% in any constant. "+
			"That takes more --runs, at two or more --dims of at least 32.", reached, 100*laws.Resolution)
	case len(s.Ensembles) == 0:
		return "The two sides agree: " + reached + "."
	}
	return "The three sides agree: " + reached + ", and SGD follows the ODE."
}

// tooEarly names the constant that the ODE is farthest from, and says when it gets there.
func tooEarly(s laws.Study) string {
	row := slices.MaxFunc(s.Early(), func(a, b laws.Row) int { return cmp.Compare(a.Gap(), b.Gap()) })
	text := fmt.Sprintf("the ODE has not reached the law by t = %s, where %s is %s against %s",
		report.Digits(s.Late.To, 3), row.Name, report.Digits(row.Late, 4), report.Digits(row.Value, 4))
	near, arrives, end := fmt.Sprintf("%g%%", 100*laws.Near), report.Digits(s.Arrives, 1), report.Digits(s.SolvedTo, 3)
	switch {
	case s.Arrives <= s.SolvedTo:
		return fmt.Sprintf("%s; that is too early, and it comes within %s by t = %s", text, near, arrives)
	case s.Arrives > s.SolvedTo:
		return fmt.Sprintf("%s; at its pace up to t = %s it would come within %s by about t = %s",
			text, end, near, arrives)
	}
	return fmt.Sprintf("%s; up to t = %s it shows no steady approach, so the law may never set in", text, end)
}
