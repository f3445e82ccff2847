package selftrain

import "gonum.org/v1/gonum/floats"

// Threshold is the moving average of the batches' mean confidence,
//
//	δ ← β δ + (1 − β) mean,
//
// which starts at the first mean itself.
type Threshold struct {
	Beta    float64 // in [0, 1]
	Delta   float64
	started bool
}

// Update takes in one batch, and returns δ.
func (t *Threshold) Update(meanConfidence float64) float64 {
	if t.started {
		t.Delta = t.Beta*t.Delta + (1-t.Beta)*meanConfidence
	} else {
		t.Delta, t.started = meanConfidence, true
	}
	return t.Delta
}

// Votes counts, for each class, the times that it was one point's confident pseudo label.
type Votes []float64

// Total returns the number of votes.
func (v Votes) Total() int { return int(floats.Sum(v)) }

// Ensemble sets f to the share of votes for each class or, while there is no
// vote, to the one-hot vector of the present pseudo label.
func (v Votes) Ensemble(f []float64, label int) {
	total := floats.Sum(v)
	if total == 0 {
		clear(f)
		f[label] = 1
		return
	}
	for k, count := range v {
		f[k] = count / total
	}
}

// Winner returns the argmax of [Votes.Ensemble], the lowest on ties.
func (v Votes) Winner(label int) int {
	if k := floats.MaxIdx(v); v[k] > 0 {
		return k
	}
	return label
}
