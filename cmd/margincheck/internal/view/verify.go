package view

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/internal/evidence"
	"github.com/margincheck/margincheck/verify"
)

// ClaimList describes claims that have not been run.
func ClaimList(claims []verify.Claim) *Result {
	r := &Result{}
	r.Set("verdict", nil)
	for _, c := range claims {
		tier := report.Text("quick")
		if c.FullOnly {
			tier = report.Text("full")
		}
		row := r.Rows.Row()
		row.Add("id", report.Text(c.ID))
		row.Show("tier", tier)
		row.Add("statement", report.Text(c.Statement))
		row.Data("verdict", nil)
		row.Data("tier", tier)
		row.Data("source", c.Source)
	}
	return r
}

// ClaimResults has a row for each claim that ran. People see a line for each area
// or, with eachClaim, for each claim; then the headlines, and why any claim did not
// pass. Details add every comparison and every convergence table.
func ClaimResults(results []verify.Result, eachClaim, details bool) *Result {
	verdict, counts := tally(results)
	r := &Result{Verdict: verdict}
	var listed, checks report.Table
	var headlines, evidence []report.Table
	for _, result := range results {
		addClaim(r.Rows.Row(), result)
		if eachClaim || result.Verdict != verify.Pass {
			addClaim(listed.Row(), result)
		}
		for _, c := range result.Checks {
			if c.Headline != nil {
				headlines = append(headlines, headlineTable(result, *c.Headline))
			}
		}
		if details || eachClaim && len(evidence) == 0 {
			evidence = append(evidence, studyTables(result)...)
		}
		addChecks(&checks, result)
		if details && len(result.Checks) > 0 {
			own := report.Table{Title: result.Claim.ID + ":"}
			addChecks(&own, result)
			evidence = append(evidence, own)
		}
		if result.Verdict != verify.Pass {
			r.Notes = append(r.Notes, whyNot(result))
		}
	}
	r.View = slices.Concat([]report.Table{listed}, headlines, evidence)
	if !eachClaim {
		r.Heading = "Each claim computes one result in two independent ways. For a line on each, give a pattern: " +
			"margincheck verify laws/. Brackets hold the standard error of the last digit."
		r.View = append([]report.Table{areaTable(results)}, headlines...)
		if listed.Rows != nil {
			r.View = append(r.View, listed)
		}
	}
	r.Notes = append(r.Notes, fmt.Sprintf("Verdict: %s (%d passed, %d failed, %d unresolved; %d comparisons)",
		r.Verdict, counts[verify.Pass], counts[verify.Fail], counts[verify.Unresolved], len(checks.Rows)))
	r.Set("verdict", r.Verdict)
	r.Set("checks", checks)
	return r
}

// addClaim fills a row with a claim's verdict and its worst check.
func addClaim(row report.Row, result verify.Result) {
	worst := result.Worst()
	if result.Err != nil || len(result.Checks) == 0 {
		worst = verify.Check{Got: math.NaN(), Want: math.NaN(), Tolerance: math.NaN(), Note: whyNot(result)}
	}
	row.AddAs("id", "claim", report.Text(result.Claim.ID))
	row.Show("verdict", report.Text(string(result.Verdict)))
	row.Add("statement", report.Text(result.Claim.Statement))
	row.Data("verdict", string(result.Verdict))
	row.Data("check", worst.Name)
	row.Data("got", worst.Got)
	row.Data("want", worst.Want)
	row.Data("tolerance", worst.Tolerance)
	row.Data("reason", worst.Reason)
	row.Data("note", worst.Note)
}

// areaSubjects says what each area of claims is about, in at most 45 letters.
var areaSubjects = map[string]string{
	"limit":       "SGD concentrates on its ODE as d grows",
	"rate":        "how fast it concentrates",
	"spread":      "the size of its fluctuations",
	"finite":      "its mean at finite d",
	"engines":     "the fast simulator against plain SGD",
	"shared":      "the code that both sides share",
	"reference":   "the ODE against outside values",
	"kernels":     "vector instructions against portable code",
	"calibration": "how often the judge's verdict is wrong",
	"laws":        "the laws at large times",
	"control":     "the best query schedules",
	"mixture":     "Gaussian mixtures, and their schedules",
	"formula":     "policies typed as formulas",
	"stream":      "query policies on streams and files",
	"bounds":      "PAC and Hoeffding bounds",
	"network":     "two-layer networks trained under a policy",
	"twolayer":    "the myopic policy of a two-layer network",
	"boundary":    "thresholds in score and uncertainty",
	"selftrain":   "self-training with anchored confidence",
}

// areaTable has a line for each start of an id, up to its slash.
func areaTable(results []verify.Result) report.Table {
	areaOf := func(result verify.Result) string { return strings.Split(result.Claim.ID, "/")[0] }
	t := report.Table{Columns: []string{"area", "passed", "verdict", "subject"}}
	for _, group := range groupBy(results, areaOf) {
		area := areaOf(group[0])
		verdict, counts := tally(group)
		t.Add(report.Text(area+"/"), report.Value{}.Shown(fmt.Sprintf("%d of %d", counts[verify.Pass], len(group))),
			report.Text(string(verdict)), report.Text(areaSubjects[area]))
	}
	return t
}

// tally returns the verdict of some claims together, and how many have each verdict.
func tally(results []verify.Result) (verify.Verdict, map[verify.Verdict]int) {
	verdict, counts := verify.Pass, map[verify.Verdict]int{}
	for _, result := range results {
		verdict = verdict.And(result.Verdict)
		counts[result.Verdict]++
	}
	return verdict, counts
}

func headlineTable(result verify.Result, h evidence.Headline) report.Table {
	t := report.Table{Title: fmt.Sprintf("%s (%s: %s).", h.Title, result.Claim.ID, result.Verdict)}
	for _, trend := range h.Rows {
		row := t.Row()
		row.Show("SGD at", report.Text(trend.Name))
		for i, d := range h.Dims {
			row.Show(fmt.Sprintf("d = %d", d), report.WithError(trend.Got[i], trend.SE[i]))
		}
		row.Show("theory", report.Digits(trend.Want, 4))
	}
	return t
}

// studyTables returns the convergence tables behind a result's checks.
func studyTables(result verify.Result) (tables []report.Table) {
	var last *verify.Study
	for _, c := range result.Checks {
		if c.Study != nil && c.Study != last {
			last = c.Study
			these := ConvergenceTables(*c.Study)
			these[0].Title = fmt.Sprintf("SGD beside its limit, from %s. %s", result.Claim.ID, these[0].Title)
			tables = append(tables, these...)
		}
	}
	return tables
}

// addChecks adds a row for each comparison, with both of its sides.
func addChecks(t *report.Table, result verify.Result) {
	for _, c := range result.Checks {
		want := report.Number(c.Want)
		if c.OneSided {
			want = want.Shown("≤ " + want.String())
		}
		row := t.Row()
		row.Data("id", result.Claim.ID)
		row.Add("check", report.Text(c.Name))
		row.Add("got", report.Number(c.Got))
		row.Add("want", want)
		row.AddAs("tolerance", "within", report.Digits(c.Tolerance, 2))
		row.Data("one_sided", c.OneSided)
		row.Data("reason", c.Reason)
		row.Add("verdict", report.Text(string(c.Verdict)))
		row.Data("note", c.Note)
	}
}

// whyNot says in one sentence why a claim did not pass.
func whyNot(result verify.Result) string {
	switch {
	case result.Err != nil:
		return fmt.Sprintf("%s could not run: %v.", result.Claim.ID, result.Err)
	case len(result.Checks) == 0:
		return result.Claim.ID + " compared nothing."
	}
	c := result.Worst()
	text := fmt.Sprintf("%s: %s: %s is %.9g against %.9g, with a tolerance of %.2g (%s); %s",
		result.Claim.ID, result.Verdict, c.Name, c.Got, c.Want, c.Tolerance, c.Reason, c.Note)
	return strings.TrimSuffix(text, "; ") + "."
}
