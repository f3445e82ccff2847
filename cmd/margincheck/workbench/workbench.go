// Package workbench is the command validate for policies and rules that are written
// in Go: it tunes them, checks them, ranks them, and writes the same tables, figure
// and page. It is the one package that links the code for plots.
package workbench

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/search"
	"github.com/margincheck/margincheck/internal/study/validation"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/control"
	"github.com/margincheck/margincheck/verify"
)

// Entry is one policy of a league. With neither Policy nor Adaptive it is the policy
// that Name stands for on the command line, such as "inner" or "mine=expr:abs(margin) < 1".
type Entry struct {
	Name   string
	Ranges []Range // the parameters to tune, if any
	// Policy, or Adaptive for a policy with memory, takes one value for each range.
	// Goroutines call it at once.
	Policy   func(x []float64) model.Policy
	Adaptive func(x []float64) model.Adaptive
}

// Range is a parameter that may be anything from Lo to Hi.
type Range struct {
	Name   string
	Lo, Hi float64
}

func (e Entry) internal(task control.Task) (validation.Entry, error) {
	if e.Policy == nil && e.Adaptive == nil && e.Ranges == nil {
		return validation.Named(e.Name, task)
	}
	var entry validation.Entry
	entry.Given = e.Name
	for _, r := range e.Ranges {
		if !(r.Lo < r.Hi && numeric.Finite(r.Hi-r.Lo)) {
			return entry, fail.Param("policy", e.Name, "the range of %s must be finite, with Lo < Hi", r.Name)
		}
		entry.Parameters = append(entry.Parameters, search.Between(r.Name, r.Lo, r.Hi))
	}
	entry.Text = func(x []float64) string {
		return strings.TrimSuffix(e.Name+"; "+search.Assignments(entry.Parameters, x), "; ")
	}
	entry.Build = func(_ context.Context, p model.Problem, x []float64) (model.Problem, []string, error) {
		p.Policy, p.Adaptive = nil, nil
		if e.Policy != nil {
			p.Policy = e.Policy(slices.Clone(x))
		}
		if e.Adaptive != nil {
			p.Adaptive = e.Adaptive(slices.Clone(x))
		}
		return p, nil, p.Validate()
	}
	return entry, nil
}

// Result is what was found of one entry.
type Result struct {
	Policy string    // its name, with the values chosen
	Tuned  []float64 // those values, if there was a choice
	// Value is the objective in the limit, and NaN if there is none. Gap is the
	// value over the best known, less 1, and NaN if the policy is not ranked.
	Value, Gap float64
	Verdict    verify.Verdict // of its checks; the gap plays no part
}

// Report is the result of [Validate].
type Report struct {
	Results []Result // in the order of the entries
	Verdict verify.Verdict
	// Reached is the least relative error in a limit that all the studies would have detected.
	Reached  float64
	Warnings []string

	league validation.League
}

// Validate tunes, checks and ranks the entries for a task, whose problem may have any
// rule and setting. Where the design has no Dims or no Runs, they are chosen for each policy.
func Validate(ctx context.Context, task control.Task, design verify.Design, entries ...Entry) (Report, error) {
	request := validation.Request{Task: task, Design: design}
	for _, e := range entries {
		entry, err := e.internal(task)
		if err != nil {
			return Report{}, err
		}
		request.Entries = append(request.Entries, entry)
	}
	if err := request.Check(ctx); err != nil {
		return Report{}, err
	}
	l, err := validation.Run(ctx, request)
	if err != nil {
		return Report{}, err
	}
	r := Report{Verdict: l.Verdict, Reached: l.Weakest().Reached(), Warnings: l.Warnings, league: l}
	for _, x := range l.Policies {
		r.Results = append(r.Results, Result{x.Policy, x.Tuning.Best.Values, x.Value, x.Gap, x.Verdict})
	}
	return r, nil
}

var errEmpty = fail.Invalid("the report is empty: it must come from Validate")

// Write writes the tables as "table", "markdown", "latex", "csv" or "json".
func (r Report) Write(w io.Writer, format string) error {
	if r.league.Policies == nil {
		return errEmpty
	}
	tables := view.Validation(r.league)
	tables.Command = "validate"
	return tables.Write(w, format)
}

// Save writes the page to an .html file, or the figure to an .svg, .png or .pdf file.
// Any panels, named as for the command, are the only ones of the figure.
func (r Report) Save(path string, panels ...string) error {
	if r.league.Policies == nil {
		return errEmpty
	}
	if strings.HasSuffix(strings.ToLower(path), ".html") {
		page, err := view.ValidationPage(r.league, nil, nil)
		if err != nil {
			return err
		}
		return files.Write(path, page)
	}
	return saveFigure(path, view.Validation(r.league), panels)
}

func saveFigure(path string, r *view.Result, panels []string) error {
	figure, err := r.Figure()
	if err == nil {
		figure, err = view.Layout{Panels: panels}.Apply(figure)
	}
	if err != nil {
		return err
	}
	return chart.Save(path, figure)
}
