package selftrain

import (
	"gonum.org/v1/gonum/floats"
)

// Anchor turns a batch's predictions into targets, and remembers their votes.
type Anchor struct {
	Votes []Votes // of each point
	Threshold

	method Method
	lambda float64
}

// NewAnchor returns an anchor that holds no vote yet.
func NewAnchor(method Method, s Settings, points, classes int) *Anchor {
	a := &Anchor{method: method, lambda: s.Lambda, Threshold: Threshold{Beta: s.Beta}, Votes: make([]Votes, points)}
	for i, row := range Zeros(points, classes) {
		a.Votes[i] = row
	}
	return a
}

// Targets updates the threshold δ, lets each point with confidence above δ vote,
// and sets its target to (1 − λ) e + λ f, for its pseudo label e and ensemble f.
// Rows j of targets, p and labels belong to point batch[j]; no point may repeat.
func (a *Anchor) Targets(targets, p [][]float64, labels, batch []int) {
	var confidence float64
	for j := range batch {
		confidence += p[j][labels[j]]
	}
	a.Update(confidence / float64(len(batch)))
	for j, i := range batch {
		t, votes, label := targets[j], a.Votes[i], labels[j]
		if a.method.rawCounts() {
			copy(t, votes)
		}
		if a.method == UVTE || p[j][label] > a.Delta {
			votes[label]++
		}
		if !a.method.rawCounts() {
			votes.Ensemble(t, label)
		}
		floats.Scale(a.lambda, t)
		t[label] += 1 - a.lambda
	}
}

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
