package selftrain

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
