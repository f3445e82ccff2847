package selftrain

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Trainer adapts a classifier to fixed unlabelled points, one batch at a time.
type Trainer struct {
	W      Weights
	Labels []int   // each point's pseudo label when it was last in a batch
	Anchor *Anchor // nil unless the method votes

	descent   Descent
	points    [][]float64
	gradients gradients
	batch     batch
	sum       [][]float64
}

// batch holds one row for each of its points, all computed before the step.
type batch struct {
	points, labels []int
	p, targets, g  [][]float64
}

// gradients sets each row of b.g to the gradient of the batch's summed loss
// with respect to that point's logits. Targets and memories are constants.
type gradients func(b *batch)

// NewTrainer starts from a copy of the source model. The method must be one of [Methods].
func NewTrainer(method Method, s Settings, source Weights, points [][]float64) *Trainer {
	classes := len(source)
	t := &Trainer{
		W: source.Clone(), Labels: make([]int, len(points)),
		descent: s.Descent, points: points, sum: Zeros(classes, len(source[0])),
	}
	if method.Votes() {
		t.Anchor = NewAnchor(method, s, len(points), classes)
	}
	switch method {
	case ELR:
		t.gradients = earlyLearning(s.ELRWeight, len(points), classes)
	case GCE, GCEAnCon, GCEAnConCounts:
		t.gradients = generalised(s.GCEPower)
	case NRC, NRCAnCon, NRCAnConCounts:
		t.gradients = newClustering(method, s, source, points).gradients
	default:
		t.gradients = crossEntropy
	}
	return t
}

// Step trains on one or more distinct points, given by their indices.
func (t *Trainer) Step(points []int) {
	b := &t.batch
	if n, classes := len(points), len(t.W); n > len(b.p) {
		*b = batch{labels: make([]int, n), p: Zeros(n, classes), targets: Zeros(n, classes), g: Zeros(n, classes)}
	}
	b.points = points
	for j, i := range points {
		b.labels[j] = t.W.Predict(b.p[j], t.points[i])
		t.Labels[i] = b.labels[j]
		clear(b.targets[j])
		b.targets[j][b.labels[j]] = 1
	}
	if t.Anchor != nil {
		t.Anchor.Targets(b.targets, b.p, b.labels, points)
	}
	t.gradients(b)
	for j, i := range points {
		accumulate(t.sum, b.g[j], t.points[i])
	}
	t.descent.apply(t.W, t.sum, len(points))
}

// smallest stands in for a probability that underflowed, under a logarithm or
// a negative power. Whatever it then multiplies is smaller still.
const smallest = 1e-300

// addJacobian adds scale × J(v) to g, where J(v)ₖ = pₖ (vₖ − p·v) is the
// gradient of p·v with respect to the logits.
func addJacobian(g []float64, scale float64, p, v []float64) {
	mean := floats.Dot(p, v)
	for k := range g {
		g[k] += scale * p[k] * (v[k] - mean)
	}
}

// crossEntropy is G = (Σt) p − t, of the loss −Σ tₖ ln pₖ.
func crossEntropy(b *batch) {
	for j := range b.points {
		p, t := b.p[j], b.targets[j]
		total := floats.Sum(t)
		for k := range p {
			b.g[j][k] = total*p[k] - t[k]
		}
	}
}

// generalised is G = −(t·p)^(q−1) J(t), of the loss (1 − (t·p)^q)/q.
func generalised(q float64) gradients {
	return func(b *batch) {
		for j := range b.points {
			p, t := b.p[j], b.targets[j]
			clear(b.g[j])
			addJacobian(b.g[j], -math.Pow(max(floats.Dot(t, p), smallest), q-1), p, t)
		}
	}
}

// earlyLearning is G = p − e − w J(M)/(1 − M·p), of the loss −ln(p·e) + w ln(1 − M·p),
// after M ← 0.9 M + 0.1 p from M = 0. It stores 1 − M, because 1 − M·p = (1 − M)·p
// would otherwise round to 0 at a point that stays confident.
func earlyLearning(weight float64, points, classes int) gradients {
	const memory = 0.9
	complements := Zeros(points, classes)
	for _, c := range complements {
		floats.AddConst(1, c)
	}
	return func(b *batch) {
		crossEntropy(b)
		for j, i := range b.points {
			p, c := b.p[j], complements[i]
			for k := range c {
				c[k] = memory*c[k] + (1-memory)*(1-p[k])
			}
			addJacobian(b.g[j], weight/max(floats.Dot(c, p), smallest), p, c)
		}
	}
}
