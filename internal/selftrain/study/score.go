package study

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/selftrain"
)

// Score is how one model did in one trial.
type Score struct {
	Method selftrain.Method
	// On the test set, or NaN without one.
	Accuracy, ECE float64
	// On the target, with no need of labels.
	Confidence float64 // the mean
	Changed    float64 // the share of predictions that differ from the source model's
	TopShare   float64 // of the predictions, that one class takes

	epochs      []epoch
	correct     []bool                // on the test set
	reliability selftrain.Reliability // on the test set
	histogram   selftrain.Reliability // on the target, where only the counts mean anything
	labels      []int
	confidence  []float64
}

// score takes the source model first.
func (t trial) score(models []adapted) []Score {
	scores := make([]Score, len(models))
	for i, m := range models {
		s := &scores[i]
		s.Method, s.epochs = m.method, m.epochs
		s.labels, s.confidence = m.w.Classify(t.target.points)
		s.Confidence, s.Changed = stat.Mean(s.confidence, nil), 1-agreement(s.labels, scores[0].labels)
		s.histogram, s.reliability = make(selftrain.Reliability, t.Bins), make(selftrain.Reliability, t.Bins)
		counts := make([]float64, t.classes)
		for j, label := range s.labels {
			counts[label]++
			s.histogram.Add(s.confidence[j], false)
		}
		s.TopShare = slices.Max(counts) / float64(len(s.labels))

		labels, confidence := m.w.Classify(t.test.points)
		for j, label := range labels {
			s.correct = append(s.correct, label == t.test.labels[j])
			s.reliability.Add(confidence[j], s.correct[j])
		}
		s.Accuracy, s.ECE = agreement(labels, t.test.labels), s.reliability.ECE()
	}
	return scores
}

// Find returns the score of a method that ran.
func Find(scores []Score, method selftrain.Method) Score {
	return scores[slices.IndexFunc(scores, func(s Score) bool { return s.Method == method })]
}

// Study gathers the trials.
type Study struct {
	Rows      []Row
	Findings  []stats.Moments // as in FindingColumns; nil unless AnCon ran in the experiment
	Simulated bool
}

// Row is one method over all trials.
type Row struct {
	Method                        selftrain.Method
	Accuracy, Gain, ECE           stats.Moments
	Confidence, Changed, TopShare stats.Moments
	Epochs                        []EpochMeans
	Reliability, Histogram        selftrain.Reliability
}

// EpochMeans is one epoch over all trials.
type EpochMeans struct{ LabelAccuracy, EnsembleAccuracy, Voted, Threshold stats.Moments }

// add includes all of a trial but its accuracy, whose unit of sampling is the caller's to choose.
func (s *Study) add(scores []Score) {
	for i, score := range scores {
		if i == len(s.Rows) {
			bins := len(score.histogram)
			s.Rows = append(s.Rows, Row{
				Method: score.Method, Epochs: make([]EpochMeans, len(score.epochs)),
				Reliability: make(selftrain.Reliability, bins), Histogram: make(selftrain.Reliability, bins),
			})
		}
		r := &s.Rows[i]
		addKnown(&r.ECE, score.ECE)
		r.Confidence.Add(score.Confidence)
		r.Changed.Add(score.Changed)
		r.TopShare.Add(score.TopShare)
		r.Reliability.Pool(score.reliability)
		r.Histogram.Pool(score.histogram)
		for j, e := range score.epochs {
			addKnown(&r.Epochs[j].LabelAccuracy, e.labelAccuracy)
			addKnown(&r.Epochs[j].EnsembleAccuracy, e.ensembleAccuracy)
			addKnown(&r.Epochs[j].Voted, e.voted)
			addKnown(&r.Epochs[j].Threshold, e.threshold)
		}
	}
}

func (r *Row) addAccuracy(own, vanilla float64) {
	r.Accuracy.Add(own)
	r.Gain.Add(own - vanilla)
}

func addKnown(m *stats.Moments, x float64) {
	if !math.IsNaN(x) {
		m.Add(x)
	}
}
