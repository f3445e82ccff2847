package view

import (
	"fmt"

	"github.com/margincheck/margincheck/internal/selftrain/study"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/selftrain"
)

// SelfTrainExperiment shows the study of an experiment.
func SelfTrainExperiment(e study.Experiment, s study.Study) *Result {
	return selfTraining(fmt.Sprintf("%s of %s at λ = %g, β = %g, shift %g, imbalance %g",
		Plural(e.Runs, "run"), Plural(e.Epochs, "epoch"), e.Lambda, e.Beta, e.Shift, e.Imbalance), s)
}

// SelfTrainFiles shows the study of a user's data.
func SelfTrainFiles(d study.Data, s study.Study) *Result {
	heading := fmt.Sprintf("%d × %d source in %d classes, %d × %[2]d target", d.Source.Rows, d.Source.Features, len(d.Source.ClassNames), d.Target.Rows)
	if d.HeldOut != nil {
		heading += fmt.Sprintf(", %d held out", d.HeldOut.Rows)
	}
	return selfTraining(heading, s)
}

func selfTraining(heading string, s study.Study) *Result {
	methods, methodsView := methodTables(s)
	epochs, epochsView := epochTables(s)
	findings, findingsView := findingsReport(s)
	r := report.Report{
		Heading: heading, Rows: methods, View: []report.Table{methodsView},
		Extra: []report.Field{
			{Name: "epochs", Value: epochs.Objects()},
			{Name: "reliability", Value: reliabilityTable(s).Objects()},
			{Name: "ancon", Value: findings},
		},
	}
	for _, view := range []report.Table{epochsView, findingsView} {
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
	return &Result{Report: r, Figure: func() (chart.Figure, error) { return selfTrainFigure(s), nil }}
}

func scored(s study.Study) bool { return s.Rows[0].Accuracy.N() > 0 }

func meanWithError(m stats.Moments) report.Value {
	if !(m.SE() > 0) {
		return fixed(m.Mean(), 3)
	}
	return report.WithError(m.Mean(), m.SE())
}

func methodTables(s study.Study) (full, view report.Table) {
	full.Columns = []string{"method", "accuracy", "accuracy_se", "gain", "gain_se", "ece", "ece_se", "confidence", "changed", "top_share"}
	view.Columns = []string{"method", "accuracy", "gain", "ece", "confidence", "changed", "top_share"}
	for _, r := range s.Rows {
		exact, shown := []report.Value{report.Text(string(r.Method))}, []report.Value{report.Text(string(r.Method))}
		for _, m := range []stats.Moments{r.Accuracy, r.Gain, r.ECE} {
			exact, shown = append(exact, report.Number(m.Mean()), report.Number(m.SE())), append(shown, meanWithError(m))
		}
		rest := shares(r.Confidence, r.Changed, r.TopShare)
		full.Add(append(exact, rest...)...)
		view.Add(append(shown, rest...)...)
	}
	return full, view
}

func shares(means ...stats.Moments) (cells []report.Value) {
	for _, m := range means {
		cells = append(cells, fixed(m.Mean(), 3))
	}
	return cells
}

// epochTables shows people AnCon at epochs 1, 2, 4, 8, … and the last, if their accuracy is known.
func epochTables(s study.Study) (full, view report.Table) {
	full.Columns = []string{"method", "epoch", "label_accuracy", "ensemble_accuracy", "voted", "threshold"}
	view = report.Table{Title: "AnCon's pseudo labels and ensemble on the target:", Columns: full.Columns[1:]}
	for _, r := range s.Rows {
		for i, e := range r.Epochs {
			row := append([]report.Value{report.Text(string(r.Method)), report.Int(i + 1)}, shares(e.LabelAccuracy, e.EnsembleAccuracy, e.Voted, e.Threshold)...)
			full.Add(row...)
			if r.Method == selftrain.AnCon && e.LabelAccuracy.N() > 0 && (i&(i+1) == 0 || i == len(r.Epochs)-1) {
				view.Add(row[1:]...)
			}
		}
	}
	return full, view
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
		fields = append(fields, report.Field{Name: column.Name, Value: report.Number(m.Mean())}, report.Field{Name: column.Name + "_se", Value: report.Number(m.SE())})
		view.Add(report.Text(column.Meaning), meanWithError(m))
	}
	return report.Object(fields...), view
}
