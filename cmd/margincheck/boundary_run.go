package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/internal/boundary"
	"github.com/margincheck/margincheck/internal/boundary/file"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files/table"
)

func (f *boundaryFlags) readLabelled(cmd *cobra.Command, path string) (file.Scores, error) {
	t, err := table.Read(path, f.layout)
	if err != nil {
		return file.Scores{}, err
	}
	scores, err := file.ReadScores(t, f.columns, true)
	if err == nil {
		warn(cmd, scores.Warnings...)
	}
	return scores, err
}

// study reads the tables. The first settles which class is positive.
func (f *boundaryFlags) study(cmd *cobra.Command, path string) (boundary.Study, error) {
	scores, err := f.readLabelled(cmd, path)
	if err != nil {
		return boundary.Study{}, err
	}
	if boundary.Total(scores.Rows).TP == 0 {
		return boundary.Study{}, fail.NoAnswer("%s: no row has the positive label %s, so there is no recall; --positive chooses that label", path, table.Quote(scores.Positive))
	}
	f.columns.Positive = scores.Positive
	study := boundary.Study{Rows: scores.Rows, Holdout: f.holdout, Seed: f.seed}
	if f.test != "" {
		scores, err = f.readLabelled(cmd, f.test)
		study.Test = scores.Rows
	}
	return study, err
}

func (f *boundaryFlags) fit(cmd *cobra.Command, path string) error {
	study, err := f.study(cmd, path)
	if err != nil {
		return err
	}
	a, err := boundary.Assess(cmd.Context(), study, f.settings)
	if err != nil {
		return err
	}
	if len(a.Rules) == 0 {
		return fail.NoAnswer("mono: %s", view.WhyNoMono(a.Fitted))
	}
	var sweep []boundary.Assessment
	if f.output.plot != "" {
		if sweep, err = boundary.Sweep(cmd.Context(), study, f.settings, a); err != nil {
			return err
		}
	}
	warn(cmd, view.FitWarnings(a)...)
	if f.save != "" {
		if err := (file.Saved{Model: a.Model, Columns: f.columns}).Save(f.save); err != nil {
			return err
		}
	}
	r := view.BoundaryFit(a, f.test != "")
	if r.Params = boundaryParams(cmd, path); f.test != "" {
		r.Params = boundaryParams(cmd, path, "holdout", "seed")
	}
	return f.output.emit(cmd, r, func() chart.Figure { return view.BoundaryFigure(r.Heading, a.Model, study.Rows, true, sweep) })
}

// savedRules returns the rules that --method names, or else all of them.
func (f *boundaryFlags) savedRules(cmd *cobra.Command, saved []boundary.Rule) (rules []boundary.Rule, _ error) {
	var methods []boundary.Method
	for _, rule := range saved {
		methods = append(methods, rule.Method)
	}
	if !cmd.Flags().Changed("method") {
		f.settings.Methods = methods
	}
	for _, method := range f.settings.Methods {
		i := slices.Index(methods, method)
		if i < 0 {
			return nil, fail.Param("method", method, "%s holds only %v", f.apply, methods)
		}
		rules = append(rules, saved[i])
	}
	return rules, nil
}

func (f *boundaryFlags) applySaved(cmd *cobra.Command, path string) error {
	saved, err := file.Load(f.apply)
	if err != nil {
		return err
	}
	m := saved.Model
	if m.Rules, err = f.savedRules(cmd, m.Rules); err != nil {
		return err
	}
	t, err := table.Read(path, f.layout)
	if err != nil {
		return err
	}
	if !file.HasColumn(t, saved.Columns.Label) { // New rows need not have labels.
		saved.Columns.Label = ""
	}
	f.columns = f.columns.Or(saved.Columns)
	scores, err := file.ReadScores(t, f.columns, false)
	if err != nil {
		return err
	}
	warn(cmd, scores.Warnings...)
	e := m.Evaluate(scores.Rows)
	r := view.BoundaryApplied(m, e, scores.Labelled)
	r.Params = boundaryParams(cmd, path, boundaryFitFlags...)
	if scores.Labelled {
		warn(cmd, view.UnseenWarnings("new", m, e)...)
	}
	if f.predictions == "" {
		r.Notes = append(r.Notes, "--predictions FILE.csv writes the decision for each row.")
	} else if err := file.WritePredictions(f.predictions, t, scores.Rows, m); err != nil {
		return err
	}
	return f.output.emit(cmd, r, func() chart.Figure { return view.BoundaryFigure(r.Heading, m, scores.Rows, scores.Labelled, nil) })
}
