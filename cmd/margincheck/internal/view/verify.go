package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/verify"
)

// ClaimList describes claims that have not been run.
func ClaimList(claims []verify.Claim) *Result {
	rows := report.Table{Columns: []string{"id", "statement", "verdict", "tier", "source"}}
	view := report.Table{Columns: []string{"id", "tier", "statement"}}
	for _, c := range claims {
		tier := report.Text("quick")
		if c.FullOnly {
			tier = report.Text("full")
		}
		rows.Add(report.Text(c.ID), report.Text(c.Statement), report.Value{}, tier, report.Text(c.Source))
		view.Add(report.Text(c.ID), tier, report.Text(c.Statement))
	}
	return &Result{Report: report.Report{Rows: rows, View: []report.Table{view}, Extra: []report.Field{{Name: "verdict"}}}}
}

// ClaimResults has a row for each claim that ran. People see a line for each area
// or, with eachClaim, for each claim; then the headlines, and why any claim did not
// pass. Details add every comparison and every convergence table.
func ClaimResults(results []verify.Result, eachClaim, details bool) *Result {
	r := &Result{Verdict: verify.Pass}
	r.Rows.Columns = []string{"id", "statement", "verdict", "check", "got", "want", "tolerance", "reason", "note"}
	checks := report.Table{Columns: []string{"id", "check", "got", "want", "tolerance", "one_sided", "reason", "verdict", "note"}}
	listed := report.Table{Columns: []string{"claim", "verdict", "statement"}}
	var headlines, evidence []report.Table
	counts := map[verify.Verdict]int{}
	for _, result := range results {
		id, statement, outcome := report.Text(result.Claim.ID), report.Text(result.Claim.Statement), report.Text(string(result.Verdict))
		r.Verdict = r.Verdict.And(result.Verdict)
		counts[result.Verdict]++
		r.Rows.Add(append([]report.Value{id, statement, outcome}, worstCells(result)...)...)
		for _, c := range result.Checks {
			checks.Add(id, report.Text(c.Name), report.Number(c.Got), report.Number(c.Want), report.Number(c.Tolerance),
				report.Bool(c.OneSided), report.Text(c.Reason), report.Text(string(c.Verdict)), report.Text(c.Note))
			if c.Headline != nil {
				headlines = append(headlines, headlineTable(result, *c.Headline))
			}
		}
		if eachClaim || result.Verdict != verify.Pass {
			listed.Add(id, outcome, statement)
		}
		if details || eachClaim && len(evidence) == 0 {
			evidence = append(evidence, studyTables(result)...)
		}
		if details && len(result.Checks) > 0 {
			evidence = append(evidence, checkTable(result.Claim.ID+":", result.Checks))
		}
		if result.Verdict != verify.Pass {
			r.Notes = append(r.Notes, whyNot(result))
		}
	}
	r.View = slices.Concat([]report.Table{listed}, headlines, evidence)
	if !eachClaim {
		r.Heading = "Each claim computes one result in two independent ways. For a line on each, give a pattern: margincheck verify laws/. " +
			"Brackets hold the standard error of the last digit."
		if r.View = append([]report.Table{areaTable(results)}, headlines...); listed.Rows != nil {
			r.View = append(r.View, listed)
		}
	}
	r.Notes = append(r.Notes, fmt.Sprintf("Verdict: %s (%d passed, %d failed, %d unresolved; %d comparisons)",
		r.Verdict, counts[verify.Pass], counts[verify.Fail], counts[verify.Unresolved], len(checks.Rows)))
	r.Extra = []report.Field{{Name: "verdict", Value: report.Text(string(r.Verdict))}, {Name: "checks", Value: checks.Objects()}}
	return r
}

// areaSubjects says what each area of claims is about, in at most 45 letters.
var areaSubjects = map[string]string{
	"limit":       "SGD concentrates on its ODE as d grows",
	"rate":        "how fast it concentrates",
	"spread":      "the size of its fluctuations",
	"engines":     "the fast simulator against plain SGD",
	"shared":      "the code that both sides share",
	"reference":   "the ODE against outside values",
	"kernels":     "vector instructions against portable code",
	"calibration": "the judge itself, on drawn problems",
	"laws":        "the laws at large times",
	"control":     "the best query schedules",
	"mixture":     "Gaussian mixtures, and their schedules",
	"formula":     "policies typed as formulas",
	"stream":      "query policies on streams and files",
	"bounds":      "PAC and Hoeffding bounds",
	"twolayer":    "the myopic rule of a two-layer network",
	"boundary":    "thresholds in score and uncertainty",
	"selftrain":   "self-training with anchored confidence",
}

// areaTable has a line for each start of an id, up to its slash.
func areaTable(results []verify.Result) report.Table {
	var areas []string
	verdicts, claims, passed := map[string]verify.Verdict{}, map[string]int{}, map[string]int{}
	for _, result := range results {
		area, _, _ := strings.Cut(result.Claim.ID, "/")
		areas, verdicts[area] = append(areas, area), result.Verdict.And(cmp.Or(verdicts[area], verify.Pass))
		if claims[area]++; result.Verdict == verify.Pass {
			passed[area]++
		}
	}
	t := report.Table{Columns: []string{"area", "passed", "verdict", "subject"}}
	for _, area := range Distinct(areas) {
		t.Add(report.Text(area+"/"), report.Value{}.Shown(fmt.Sprintf("%d of %d", passed[area], claims[area])),
			report.Text(string(verdicts[area])), report.Text(areaSubjects[area]))
	}
	return t
}

func headlineTable(result verify.Result, h verify.Headline) report.Table {
	t := report.Table{Title: fmt.Sprintf("%s (%s: %s).", h.Title, result.Claim.ID, result.Verdict), Columns: []string{"SGD at"}}
	for _, d := range h.Dims {
		t.Columns = append(t.Columns, fmt.Sprintf("d = %d", d))
	}
	t.Columns = append(t.Columns, "theory")
	for _, trend := range h.Rows {
		row := []report.Value{report.Text(trend.Name)}
		for i, got := range trend.Got {
			row = append(row, report.WithError(got, trend.SE[i]))
		}
		t.Add(append(row, report.Digits(trend.Want, 4))...)
	}
	return t
}

func worstCells(result verify.Result) []report.Value {
	if result.Err != nil || len(result.Checks) == 0 {
		return []report.Value{{}, {}, {}, {}, {}, report.Text(whyNot(result))}
	}
	c := result.Worst()
	return []report.Value{report.Text(c.Name), report.Number(c.Got), report.Number(c.Want),
		report.Number(c.Tolerance), report.Text(c.Reason), report.Text(c.Note)}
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

// checkTable shows both sides of each comparison.
func checkTable(title string, checks []verify.Check) report.Table {
	table := report.Table{Title: title, Columns: []string{"check", "got", "want", "within", "verdict"}}
	for _, c := range checks {
		want := report.Number(c.Want)
		if c.OneSided {
			want = want.Shown("≤ " + want.String())
		}
		table.Add(report.Text(c.Name), report.Number(c.Got), want, report.Digits(c.Tolerance, 2), report.Text(string(c.Verdict)))
	}
	return table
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
