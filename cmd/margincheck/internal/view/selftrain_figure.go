package view

import (
	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/internal/selftrain"
	"github.com/margincheck/margincheck/internal/selftrain/study"
)

// selfTrainFigure draws those of four panels that the known labels allow.
func selfTrainFigure(s study.Study) chart.Figure {
	labels := chart.Panel{Title: "Pseudo labels on the target", XLabel: "epoch", YLabel: "accuracy"}
	ensembles := chart.Panel{Title: "Ensemble (points) and pseudo labels (line)", XLabel: "epoch", YLabel: "accuracy"}
	reliability := chart.Panel{Title: "Reliability", XLabel: "confidence", YLabel: "accuracy"}
	confidence := chart.Panel{Title: "Confidence on the target", XLabel: "confidence", YLabel: "share of points"}
	for i, r := range s.Rows {
		line := chart.Series{Name: string(r.Method), Color: i - 1} // The source model is black.
		confidence.Series = append(confidence.Series, histogramCurve(r, line))
		if scored(s) {
			reliability.Series = append(reliability.Series, reliabilityCurve(r, line))
		}
		if len(r.Epochs) == 0 || r.Epochs[0].LabelAccuracy.N() == 0 {
			continue
		}
		pseudo, ensemble := epochCurves(r, line)
		labels.Series = append(labels.Series, pseudo)
		if r.Method == selftrain.AnCon || r.Method == selftrain.UVTE {
			ensembles.Series = append(ensembles.Series, pseudo, ensemble)
		}
	}
	if scored(s) {
		calibrated := chart.Series{Name: "calibrated", X: []float64{0, 1}, Y: []float64{0, 1}}
		reliability.Series = append(reliability.Series, reference(calibrated))
	}
	f := chart.Figure{Title: "Self-training"}
	if s.Simulated {
		f.Title += ": bands and bars reach 2 standard errors of the mean"
	}
	for _, panel := range []chart.Panel{labels, ensembles, reliability, confidence} {
		if panel.Series != nil {
			f.Panels = append(f.Panels, panel)
		}
	}
	f.Columns = min(len(f.Panels), 2)
	return f
}

func epochCurves(r study.Row, line chart.Series) (pseudo, ensemble chart.Series) {
	pseudo, ensemble = line, chart.Series{Name: line.Name + ": ensemble", Color: line.Color, Style: chart.Points}
	if len(r.Epochs) == 1 {
		pseudo.Style = chart.LinePoints
	}
	for i, e := range r.Epochs {
		pseudo.AddWithin(float64(i+1), e.LabelAccuracy.Mean(), 2*e.LabelAccuracy.SE())
		ensemble.AddWithin(float64(i+1), e.EnsembleAccuracy.Mean(), 2*e.EnsembleAccuracy.SE())
	}
	return pseudo, ensemble
}

func reliabilityCurve(r study.Row, line chart.Series) chart.Series {
	line.Style = chart.LinePoints
	for _, b := range r.Reliability {
		if b.Count > 0 {
			line.Add(b.Confidence(), b.Accuracy())
		}
	}
	return line
}

func histogramCurve(r study.Row, line chart.Series) chart.Series {
	line.Style = chart.LinePoints
	total := 0
	for _, b := range r.Histogram {
		total += b.Count
	}
	for i, b := range r.Histogram {
		line.Add((float64(i)+0.5)/float64(len(r.Histogram)), float64(b.Count)/float64(total))
	}
	return line
}
