package view

import (
	"fmt"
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

// ClaimResults reports on claims that have run.
// People see the first convergence table and, with details, everything.
func ClaimResults(results []verify.Result, details bool) *Result {
	r := report.Report{Rows: report.Table{
		Columns: []string{"id", "statement", "verdict", "check", "got", "want", "tolerance", "reason", "note"},
	}}
	summary := report.Table{Columns: []string{"claim", "verdict", "statement"}}
	checks := report.Table{Columns: []string{"id", "check", "got", "want", "tolerance", "one_sided", "reason", "verdict", "note"}}
	var evidence []report.Table
	verdict, counts := verify.Pass, map[verify.Verdict]int{}
	for _, result := range results {
		id, statement, outcome := report.Text(result.Claim.ID), report.Text(result.Claim.Statement), report.Text(string(result.Verdict))
		verdict = verdict.And(result.Verdict)
		counts[result.Verdict]++
		summary.Add(id, outcome, statement)
		r.Rows.Add(append([]report.Value{id, statement, outcome}, worstCells(result)...)...)
		for _, c := range result.Checks {
			checks.Add(id, report.Text(c.Name), report.Number(c.Got), report.Number(c.Want), report.Number(c.Tolerance),
				report.Bool(c.OneSided), report.Text(c.Reason), report.Text(string(c.Verdict)), report.Text(c.Note))
		}
		if details || len(evidence) == 0 {
			evidence = append(evidence, studyTables(result)...)
		}
		if details && len(result.Checks) > 0 {
			evidence = append(evidence, checkTable(result.Claim.ID+":", result.Checks))
		}
		if result.Verdict != verify.Pass {
			r.Notes = append(r.Notes, whyNot(result))
		}
	}
	r.View = append([]report.Table{summary}, evidence...)
	r.Notes = append(r.Notes, fmt.Sprintf("Verdict: %s (%d passed, %d failed, %d unresolved; %d comparisons)",
		verdict, counts[verify.Pass], counts[verify.Fail], counts[verify.Unresolved], len(checks.Rows)))
	r.Extra = []report.Field{{Name: "verdict", Value: report.Text(string(verdict))}, {Name: "checks", Value: checks.Objects()}}
	return &Result{Report: r, Verdict: verdict}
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
