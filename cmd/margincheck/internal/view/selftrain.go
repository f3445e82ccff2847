package view

import (
	"fmt"
	"slices"

	"github.com/margincheck/margincheck/internal/selftrain/study"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/selftrain"
)

// SelfTrainReport tabulates the study.
func SelfTrainReport(s study.Study) report.Report {
	findings, findingsView := findingsReport(s)
	r := report.Report{
		Rows: methodTable(s), View: []report.Table{methodView(s)},
		Extra: []report.Field{
			{Name: "epochs", Value: epochTable(s).Objects()},
			{Name: "reliability", Value: reliabilityTable(s).Objects()},
			{Name: "ancon", Value: findings},
		},
	}
	for _, view := range []report.Table{epochView(s), findingsView} {
		if view.Rows != nil {
			r.View = append(r.View, view)
		}
	}
	switch {
	case s.Simulated:
		r.Notes = []string{"The gain is in accuracy over vanilla; supervised sees the target's labels. Brackets hold the " +
			"standard error of the last digit. A linear experiment neither reproduces nor refutes results on deep networks."}
	case scored(s):
		r.Notes = []string{"The gain is in accuracy over vanilla. Brackets hold the standard error of the last digit, over the held-out rows."}
	default:
		r.Notes = []string{"With no labels there is no accuracy: give --heldout for it. Self-training raises confidence even " +
			"where it is wrong, and a growing top share suggests a collapse onto one class."}
	}
	return r
}

func scored(s study.Study) bool { return s.Rows[0].Accuracy.N() > 0 }

func mean(m stats.Moments) report.Value { return report.Number(m.Mean()) }

// rate shows a mean to three decimals.
func rate(m stats.Moments) report.Value {
	if m.N() == 0 {
		return report.Value{}
	}
	return mean(m).Shown(fmt.Sprintf("%.3f", m.Mean()))
}

func withError(m stats.Moments) report.Value {
	if !(m.SE() > 0) {
		return rate(m)
	}
	return report.WithError(m.Mean(), m.SE())
}

func methodTable(s study.Study) report.Table {
	t := report.Table{Columns: []string{
		"method", "accuracy", "accuracy_se", "gain", "gain_se", "ece", "ece_se", "confidence", "changed", "top_share",
	}}
	for _, r := range s.Rows {
		line := []report.Value{report.Text(string(r.Method))}
		for _, m := range []stats.Moments{r.Accuracy, r.Gain, r.ECE} {
			line = append(line, mean(m), report.Number(m.SE()))
		}
		t.Add(append(line, mean(r.Confidence), mean(r.Changed), mean(r.TopShare))...)
	}
	return t
}

func methodView(s study.Study) report.Table {
	t := report.Table{Columns: []string{"method", "accuracy", "gain", "ece", "confidence", "changed", "top_share"}}
	for _, r := range s.Rows {
		t.Add(report.Text(string(r.Method)), withError(r.Accuracy), withError(r.Gain), withError(r.ECE),
			rate(r.Confidence), rate(r.Changed), rate(r.TopShare))
	}
	return t
}

var epochColumns = []string{"epoch", "label_accuracy", "ensemble_accuracy", "voted", "threshold"}

func epochLine(r study.Row, i int) []report.Value {
	e := r.Epochs[i]
	return []report.Value{report.Int(i + 1), rate(e.LabelAccuracy), rate(e.EnsembleAccuracy), rate(e.Voted), rate(e.Threshold)}
}

func epochTable(s study.Study) report.Table {
	t := report.Table{Columns: append([]string{"method"}, epochColumns...)}
	for _, r := range s.Rows {
		for i := range r.Epochs {
			t.Add(slices.Insert(epochLine(r, i), 0, report.Text(string(r.Method)))...)
		}
	}
	return t
}

// epochView shows AnCon at epochs 1, 2, 4, 8, … and the last, if their accuracy is known.
func epochView(s study.Study) report.Table {
	t := report.Table{Title: "AnCon's pseudo labels and ensemble on the target:", Columns: epochColumns}
	for _, r := range s.Rows {
		for i, e := range r.Epochs {
			if r.Method == selftrain.AnCon && e.LabelAccuracy.N() > 0 && (i&(i+1) == 0 || i == len(r.Epochs)-1) {
				t.Add(epochLine(r, i)...)
			}
		}
	}
	return t
}

func reliabilityTable(s study.Study) report.Table {
	t := report.Table{Columns: []string{"method", "low", "high", "count", "confidence", "accuracy"}}
	for _, r := range s.Rows {
		for i, b := range r.Reliability {
			if bins := float64(len(r.Reliability)); b.Count > 0 {
				t.Add(report.Text(string(r.Method)), report.Number(float64(i)/bins), report.Number(float64(i+1)/bins),
					report.Int(b.Count), report.Number(b.Confidence()), report.Number(b.Accuracy()))
			}
		}
	}
	return t
}

func findingsReport(s study.Study) (report.Value, report.Table) {
	if s.Findings == nil {
		return report.Value{}, report.Table{}
	}
	view := report.Table{Title: "The theorems at the end of AnCon's run:", Columns: []string{"quantity", "value"}}
	var fields []report.Field
	for i, m := range s.Findings {
		column := study.FindingColumns[i]
		fields = append(fields, report.Field{Name: column.Name, Value: mean(m)}, report.Field{Name: column.Name + "_se", Value: report.Number(m.SE())})
		view.Add(report.Text(column.Meaning), withError(m))
	}
	return report.Object(fields...), view
}
