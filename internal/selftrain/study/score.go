package study

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/selftrain"
)

// Study compares the methods. Its means are over the runs of an experiment, or else over the held-out rows.
type Study struct {
	Rows      []Row
	Findings  []stats.Moments // as in FindingColumns; nil unless AnCon ran in the experiment
	Simulated bool
}

// Row is how one method did. A mean that needs labels has no values without them.
type Row struct {
	Method selftrain.Method
	Epochs []Epoch

	// On the test set. The gain is in accuracy over vanilla.
	Accuracy, Gain, ECE stats.Moments
	Reliability         selftrain.Reliability

	// On the target, with no need of labels.
	Confidence stats.Moments
	Changed    stats.Moments         // the share of predictions that differ from the source model's
	TopShare   stats.Moments         // of the predictions, that one class takes
	Histogram  selftrain.Reliability // only its counts mean anything

	// The predictions for the target, in one trial.
	labels     []int
	confidence []float64
}

// Epoch describes the target after one epoch.
type Epoch struct {
	LabelAccuracy, EnsembleAccuracy stats.Moments
	Voted                           stats.Moments // the share of points that hold a vote
	Threshold                       stats.Moments
}

// score returns a row for each model. The first must be the source model, and the second vanilla's.
func (t trial) score(models []adapted) []Row {
	rows := make([]Row, len(models))
	vanilla, _ := models[1].w.Classify(t.test.points)
	for i, m := range models {
		r := &rows[i]
		r.Method, r.Epochs = m.method, m.epochs
		r.Histogram, r.Reliability = make(selftrain.Reliability, t.Bins), make(selftrain.Reliability, t.Bins)
		r.labels, r.confidence = m.w.Classify(t.target.points)
		counts := make([]float64, t.classes)
		for j, label := range r.labels {
			counts[label]++
			r.Histogram.Add(r.confidence[j], false)
		}
		r.Confidence.Add(stat.Mean(r.confidence, nil))
		r.Changed.Add(1 - agreement(r.labels, rows[0].labels))
		r.TopShare.Add(slices.Max(counts) / float64(len(r.labels)))

		labels, confidence := m.w.Classify(t.test.points)
		for j, truth := range t.test.labels {
			r.Accuracy.Add(numeric.Indicator(labels[j] == truth))
			r.Gain.Add(numeric.Indicator(labels[j] == truth) - numeric.Indicator(vanilla[j] == truth))
			r.Reliability.Add(confidence[j], labels[j] == truth)
		}
		addKnown(&r.ECE, r.Reliability.ECE())
	}
	return rows
}

// Find returns the row of a method that ran.
func Find(rows []Row, method selftrain.Method) Row {
	return rows[slices.IndexFunc(rows, func(r Row) bool { return r.Method == method })]
}

// add includes one run, each of whose means counts as one value.
func (s *Study) add(run []Row) {
	for i, one := range run {
		if i == len(s.Rows) {
			bins := len(one.Histogram)
			s.Rows = append(s.Rows, Row{
				Method: one.Method, Epochs: make([]Epoch, len(one.Epochs)),
				Reliability: make(selftrain.Reliability, bins), Histogram: make(selftrain.Reliability, bins),
			})
		}
		r := &s.Rows[i]
		r.Accuracy.Add(one.Accuracy.Mean())
		r.Gain.Add(one.Gain.Mean())
		r.ECE.Add(one.ECE.Mean())
		r.Confidence.Add(one.Confidence.Mean())
		r.Changed.Add(one.Changed.Mean())
		r.TopShare.Add(one.TopShare.Mean())
		r.Reliability.Pool(one.Reliability)
		r.Histogram.Pool(one.Histogram)
		for j, e := range one.Epochs {
			r.Epochs[j].LabelAccuracy.Add(e.LabelAccuracy.Mean())
			addKnown(&r.Epochs[j].EnsembleAccuracy, e.EnsembleAccuracy.Mean())
			addKnown(&r.Epochs[j].Voted, e.Voted.Mean())
			addKnown(&r.Epochs[j].Threshold, e.Threshold.Mean())
		}
	}
}

func addKnown(m *stats.Moments, x float64) {
	if !math.IsNaN(x) {
		m.Add(x)
	}
}
