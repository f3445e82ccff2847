package selftrainstudy

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/margincheck/margincheck/internal/selftrain"
	"github.com/margincheck/margincheck/internal/stats"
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
	rows      []row
	findings  []stats.Moments // as in findingColumns; nil unless AnCon ran in the experiment
	simulated bool
}

// row is one method over all trials.
type row struct {
	method                        selftrain.Method
	accuracy, gain, ece           stats.Moments
	confidence, changed, topShare stats.Moments
	epochs                        []epochMeans
	reliability, histogram        selftrain.Reliability
}

type epochMeans struct{ labelAccuracy, ensembleAccuracy, voted, threshold stats.Moments }

// add includes all of a trial but its accuracy, whose unit of sampling is the caller's to choose.
func (s *Study) add(scores []Score) {
	for i, score := range scores {
		if bins := len(score.histogram); i == len(s.rows) {
			s.rows = append(s.rows, row{
				method: score.Method, epochs: make([]epochMeans, len(score.epochs)),
				reliability: make(selftrain.Reliability, bins), histogram: make(selftrain.Reliability, bins),
			})
		}
		r := &s.rows[i]
		addKnown(&r.ece, score.ECE)
		r.confidence.Add(score.Confidence)
		r.changed.Add(score.Changed)
		r.topShare.Add(score.TopShare)
		r.reliability.Pool(score.reliability)
		r.histogram.Pool(score.histogram)
		for j, e := range score.epochs {
			addKnown(&r.epochs[j].labelAccuracy, e.labelAccuracy)
			addKnown(&r.epochs[j].ensembleAccuracy, e.ensembleAccuracy)
			addKnown(&r.epochs[j].voted, e.voted)
			addKnown(&r.epochs[j].threshold, e.threshold)
		}
	}
}

func (r *row) addAccuracy(own, vanilla float64) {
	r.accuracy.Add(own)
	r.gain.Add(own - vanilla)
}

func addKnown(m *stats.Moments, x float64) {
	if !math.IsNaN(x) {
		m.Add(x)
	}
}
