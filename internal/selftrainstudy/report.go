package selftrainstudy

import (
	"fmt"
	"slices"

	"github.com/margincheck/margincheck/internal/report"
	"github.com/margincheck/margincheck/internal/selftrain"
	"github.com/margincheck/margincheck/internal/stats"
)

var findingColumns = []struct {
	name, meaning string
	of            func(Findings) float64
}{
	{"no_vote", "points with no vote", func(f Findings) float64 { return f.Silent }},
	{"split_votes", "points with votes for several classes", func(f Findings) float64 { return f.Split }},
	{"vote_correlation", "correlation of consecutive votes (Theorem 3.1 assumes none)", func(f Findings) float64 { return f.Correlation }},
	{"covered", "points that always voted, with a mean chance above 1/2", func(f Findings) float64 { return f.Covered }},
	{"ensemble_error", "on those, the ensemble's error", func(f Findings) float64 { return f.Error }},
	{"independent_tail", "on those, the tail of independent votes", func(f Findings) float64 { return f.IndependentTail }},
	{"bound_exceeded", "of those, the share whose error breaks the bound", func(f Findings) float64 { return f.Exceeded }},
	{"noise_ratio", "N(λ)/N(0) of Theorem 3.2", func(f Findings) float64 { return f.PseudoNoise.Used }},
	{"best_noise_ratio", "the same at the best λ", func(f Findings) float64 { return f.PseudoNoise.Best }},
}

// Report tabulates the study.
func (s Study) Report() report.Report {
	findings, findingsView := s.findingsReport()
	r := report.Report{
		Rows: s.fullTable(), View: []report.Table{s.methodView()},
		Extra: []report.Field{
			{Name: "epochs", Value: s.epochTable().Objects()},
			{Name: "reliability", Value: s.reliabilityTable().Objects()},
			{Name: "ancon", Value: findings},
		},
	}
	for _, view := range []report.Table{s.epochView(), findingsView} {
		if view.Rows != nil {
			r.View = append(r.View, view)
		}
	}
	switch {
	case s.simulated:
		r.Notes = []string{"The gain is in accuracy over vanilla; supervised sees the target's labels. Brackets hold the " +
			"standard error of the last digit. A linear experiment neither reproduces nor refutes results on deep networks."}
	case s.scored():
		r.Notes = []string{"The gain is in accuracy over vanilla. Brackets hold the standard error of the last digit, over the held-out rows."}
	default:
		r.Notes = []string{"With no labels there is no accuracy: give --heldout for it. Self-training raises confidence even " +
			"where it is wrong, and a growing top share suggests a collapse onto one class."}
	}
	return r
}

func (s Study) scored() bool { return s.rows[0].accuracy.N() > 0 }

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

func (s Study) fullTable() report.Table {
	t := report.Table{Columns: []string{
		"method", "accuracy", "accuracy_se", "gain", "gain_se", "ece", "ece_se", "confidence", "changed", "top_share",
	}}
	for _, r := range s.rows {
		line := []report.Value{report.Text(string(r.method))}
		for _, m := range []stats.Moments{r.accuracy, r.gain, r.ece} {
			line = append(line, mean(m), report.Number(m.SE()))
		}
		t.Add(append(line, mean(r.confidence), mean(r.changed), mean(r.topShare))...)
	}
	return t
}

func (s Study) methodView() report.Table {
	t := report.Table{Columns: []string{"method", "accuracy", "gain", "ece", "confidence", "changed", "top_share"}}
	for _, r := range s.rows {
		t.Add(report.Text(string(r.method)), withError(r.accuracy), withError(r.gain), withError(r.ece),
			rate(r.confidence), rate(r.changed), rate(r.topShare))
	}
	return t
}

var epochColumns = []string{"epoch", "label_accuracy", "ensemble_accuracy", "voted", "threshold"}

func (r row) epochLine(i int) []report.Value {
	e := r.epochs[i]
	return []report.Value{report.Int(i + 1), rate(e.labelAccuracy), rate(e.ensembleAccuracy), rate(e.voted), rate(e.threshold)}
}

func (s Study) epochTable() report.Table {
	t := report.Table{Columns: append([]string{"method"}, epochColumns...)}
	for _, r := range s.rows {
		for i := range r.epochs {
			t.Add(slices.Insert(r.epochLine(i), 0, report.Text(string(r.method)))...)
		}
	}
	return t
}

// epochView shows AnCon at epochs 1, 2, 4, 8, … and the last, if their accuracy is known.
func (s Study) epochView() report.Table {
	t := report.Table{Title: "AnCon's pseudo labels and ensemble on the target:", Columns: epochColumns}
	for _, r := range s.rows {
		for i, e := range r.epochs {
			if r.method == selftrain.AnCon && e.labelAccuracy.N() > 0 && (i&(i+1) == 0 || i == len(r.epochs)-1) {
				t.Add(r.epochLine(i)...)
			}
		}
	}
	return t
}

func (s Study) reliabilityTable() report.Table {
	t := report.Table{Columns: []string{"method", "low", "high", "count", "confidence", "accuracy"}}
	for _, r := range s.rows {
		for i, b := range r.reliability {
			if bins := float64(len(r.reliability)); b.Count > 0 {
				t.Add(report.Text(string(r.method)), report.Number(float64(i)/bins), report.Number(float64(i+1)/bins),
					report.Int(b.Count), report.Number(b.Confidence()), report.Number(b.Accuracy()))
			}
		}
	}
	return t
}

func (s Study) findingsReport() (report.Value, report.Table) {
	if s.findings == nil {
		return report.Value{}, report.Table{}
	}
	view := report.Table{Title: "The theorems at the end of AnCon's run:", Columns: []string{"quantity", "value"}}
	var fields []report.Field
	for i, m := range s.findings {
		column := findingColumns[i]
		fields = append(fields, report.Field{Name: column.name, Value: mean(m)}, report.Field{Name: column.name + "_se", Value: report.Number(m.SE())})
		view.Add(report.Text(column.meaning), withError(m))
	}
	return report.Object(fields...), view
}
