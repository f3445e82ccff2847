package selftrainstudy

import (
	"github.com/margincheck/margincheck/internal/chart"
	"github.com/margincheck/margincheck/internal/selftrain"
)

// Figure draws those of four panels that the known labels allow.
func (s Study) Figure() chart.Figure {
	labels := chart.Panel{Title: "Pseudo labels on the target", XLabel: "epoch", YLabel: "accuracy"}
	ensembles := chart.Panel{Title: "Ensemble (points) and pseudo labels (line)", XLabel: "epoch", YLabel: "accuracy"}
	reliability := chart.Panel{Title: "Reliability", XLabel: "confidence", YLabel: "accuracy"}
	confidence := chart.Panel{Title: "Confidence on the target", XLabel: "confidence", YLabel: "share of points"}
	for i, r := range s.rows {
		line := chart.Series{Name: string(r.method), Color: i - 1} // The source model is black.
		confidence.Series = append(confidence.Series, r.histogramCurve(line))
		if s.scored() {
			reliability.Series = append(reliability.Series, r.reliabilityCurve(line))
		}
		if len(r.epochs) == 0 || r.epochs[0].labelAccuracy.N() == 0 {
			continue
		}
		pseudo, ensemble := r.epochCurves(line)
		labels.Series = append(labels.Series, pseudo)
		if r.method == selftrain.AnCon || r.method == selftrain.UVTE {
			ensembles.Series = append(ensembles.Series, pseudo, ensemble)
		}
	}
	if s.scored() {
		diagonal := []float64{0, 1}
		reliability.Series = append(reliability.Series, chart.Series{Name: "calibrated", X: diagonal, Y: diagonal, Style: chart.Dashed, Color: chart.Black})
	}
	f := chart.Figure{Title: "Self-training"}
	for _, panel := range []chart.Panel{labels, ensembles, reliability, confidence} {
		if panel.Series != nil {
			f.Panels = append(f.Panels, panel)
		}
	}
	f.Columns = min(len(f.Panels), 2)
	return f
}

func (r row) epochCurves(line chart.Series) (pseudo, ensemble chart.Series) {
	pseudo, ensemble = line, chart.Series{Color: line.Color, Style: chart.Points}
	if len(r.epochs) == 1 {
		pseudo.Style = chart.LinePoints
	}
	for i, e := range r.epochs {
		pseudo.X, pseudo.Y = append(pseudo.X, float64(i+1)), append(pseudo.Y, e.labelAccuracy.Mean())
		ensemble.Y = append(ensemble.Y, e.ensembleAccuracy.Mean())
	}
	ensemble.X = pseudo.X
	return pseudo, ensemble
}

func (r row) reliabilityCurve(line chart.Series) chart.Series {
	line.Style = chart.LinePoints
	for _, b := range r.reliability {
		if b.Count > 0 {
			line.X, line.Y = append(line.X, b.Confidence()), append(line.Y, b.Accuracy())
		}
	}
	return line
}

func (r row) histogramCurve(line chart.Series) chart.Series {
	line.Style = chart.LinePoints
	total := 0
	for _, b := range r.histogram {
		total += b.Count
	}
	for i, b := range r.histogram {
		line.X = append(line.X, (float64(i)+0.5)/float64(len(r.histogram)))
		line.Y = append(line.Y, float64(b.Count)/float64(total))
	}
	return line
}
