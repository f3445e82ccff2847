package selftrain

import "gonum.org/v1/gonum/floats"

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
