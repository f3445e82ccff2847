package view

import (
	"fmt"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/selftrain"
	"github.com/margincheck/margincheck/internal/selftrain/study"
)

// SelfTrainExperiment shows the study of an experiment.
func SelfTrainExperiment(e study.Experiment, s study.Study) *Result {
	return selfTraining(fmt.Sprintf("%s of %s at λ = %g, β = %g, shift %g, imbalance %g",
		Plural(e.Runs, "run"), Plural(e.Epochs, "epoch"), e.Lambda, e.Beta, e.Shift, e.Imbalance), s)
}

// SelfTrainFiles shows the study of a user's data.
func SelfTrainFiles(d study.Data, s study.Study) *Result {
	heading := fmt.Sprintf("%d × %d source in %d classes, %d × %[2]d target",
		d.Source.Rows, d.Source.Features, len(d.Source.ClassNames), d.Target.Rows)
	if d.HeldOut != nil {
		heading += fmt.Sprintf(", %d held out", d.HeldOut.Rows)
	}
	return selfTraining(heading, s)
}

func selfTraining(heading string, s study.Study) *Result {
	r := &Result{Figure: func() (chart.Figure, error) { return selfTrainFigure(s), nil }}
	r.Heading, r.Rows = heading, methodTable(s)
	r.View = []report.Table{r.Rows}
	var epochs report.Table
	shown := report.Table{Title: "AnCon's pseudo labels and ensemble on the target:"}
	for _, method := range s.Rows {
		for i, e := range method.Epochs {
			addEpoch(epochs.Row(), method, i)
			// People see AnCon at epochs 1, 2, 4, 8, … and the last, if their accuracy is known.
			milestone := i&(i+1) == 0 || i == len(method.Epochs)-1
			if method.Method == selftrain.AnCon && milestone && e.LabelAccuracy.N() > 0 {
				addEpoch(shown.Row(), method, i)
			}
		}
	}
	r.Set("epochs", epochs)
	r.Set("reliability", reliabilityTable(s))
	if shown.Rows != nil {
		r.View = append(r.View, shown)
	}
	addFindings(r, s)
	const gain = "The gain is in accuracy over vanilla. Brackets hold the standard error of the last digit"
	switch {
	case s.Simulated:
		r.Notes = []string{gain + ". The supervised model sees the target's labels. " +
			"A linear experiment neither reproduces nor refutes results on deep networks."}
	case scored(s):
		r.Notes = []string{gain + ", over the held-out rows."}
	default:
		r.Notes = []string{"With no labels there is no accuracy: give --heldout for it. Self-training raises " +
			"confidence even where it is wrong, and a growing top share suggests a collapse onto one class."}
	}
	return r
}

func scored(s study.Study) bool { return s.Rows[0].Accuracy.N() > 0 }

func meanWithError(m stats.Moments) report.Value {
	if !(m.SE() > 0) {
		return toDecimals(m.Mean(), 3)
	}
	return report.WithError(m.Mean(), m.SE())
}

func methodTable(s study.Study) (t report.Table) {
	for _, r := range s.Rows {
		row := t.Row()
		addMean := func(name, head string, m stats.Moments) {
			row.AddAs(name, head, meanWithError(m))
			row.Data(name+"_se", m.SE())
		}
		row.Add("method", report.Text(string(r.Method)))
		addMean("accuracy", "accuracy", r.Accuracy)
		addMean("gain", "gain", r.Gain)
		addMean("ece", "calibration error", r.ECE)
		row.Add("confidence", toDecimals(r.Confidence.Mean(), 3))
		row.Add("changed", toDecimals(r.Changed.Mean(), 3))
		row.AddAs("top_share", "top share", toDecimals(r.TopShare.Mean(), 3))
	}
	return t
}

func addEpoch(row report.Row, r study.Row, i int) {
	e := r.Epochs[i]
	row.Data("method", string(r.Method))
	row.Add("epoch", report.Int(i+1))
	row.AddAs("label_accuracy", "label accuracy", toDecimals(e.LabelAccuracy.Mean(), 3))
	row.AddAs("ensemble_accuracy", "ensemble accuracy", toDecimals(e.EnsembleAccuracy.Mean(), 3))
	row.AddAs("voted", "share with a vote", toDecimals(e.Voted.Mean(), 3))
	row.Add("threshold", toDecimals(e.Threshold.Mean(), 3))
}

func reliabilityTable(s study.Study) report.Table {
	t := report.Table{Columns: []string{"method", "low", "high", "count", "confidence", "accuracy"}}
	for _, r := range s.Rows {
		bins := float64(len(r.Reliability))
		for i, b := range r.Reliability {
			if b.Count > 0 {
				t.Add(report.Text(string(r.Method)), report.Number(float64(i)/bins), report.Number(float64(i+1)/bins),
					report.Int(b.Count), report.Number(b.Confidence()), report.Number(b.Accuracy()))
			}
		}
	}
	return t
}

func addFindings(r *Result, s study.Study) {
	if s.Findings == nil {
		r.Set("ancon", nil)
		return
	}
	t := report.Table{Title: "The theorems at the end of AnCon's run:", Columns: []string{"quantity", "value"}}
	fields := map[string]report.Value{}
	for i, m := range s.Findings {
		column := study.FindingColumns[i]
		fields[column.Name], fields[column.Name+"_se"] = report.Number(m.Mean()), report.Number(m.SE())
		t.Add(report.Text(column.Meaning), meanWithError(m))
	}
	r.Set("ancon", fields)
	r.View = append(r.View, t)
}
