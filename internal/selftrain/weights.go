package selftrain

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Weights is a softmax classifier, with one row for each class. The last
// coordinate of a point is the constant 1, so the last column is the bias.
type Weights [][]float64

// Zeros returns a matrix of zeros in one block of memory.
func Zeros(rows, columns int) [][]float64 {
	return slices.Collect(slices.Chunk(make([]float64, rows*columns), columns))
}

// Clone returns a copy that shares no memory with w.
func (w Weights) Clone() Weights {
	return slices.Collect(slices.Chunk(slices.Concat(w...), len(w[0])))
}

// Predict sets p to softmax(W x), and returns the likeliest class (the lowest on ties).
func (w Weights) Predict(p, x []float64) (label int) {
	for k, row := range w {
		p[k] = floats.Dot(row, x)
		if p[k] > p[label] {
			label = k
		}
	}
	top, sum := p[label], 1.0
	for k, logit := range p {
		p[k] = 1
		if k != label {
			p[k] = math.Exp(logit - top)
			sum += p[k]
		}
	}
	floats.Scale(1/sum, p)
	return label
}

// Classify returns the likeliest class of each point, and its probability.
func (w Weights) Classify(points [][]float64) (labels []int, confidence []float64) {
	labels, confidence = make([]int, len(points)), make([]float64, len(points))
	p := make([]float64, len(w))
	for i, x := range points {
		labels[i] = w.Predict(p, x)
		confidence[i] = p[labels[i]]
	}
	return labels, confidence
}

// Descent is the rule W ← W − Step (gradient + Decay W). The bias decays too.
type Descent struct{ Step, Decay float64 }

// accumulate adds g xᵀ to sum.
func accumulate(sum [][]float64, g, x []float64) {
	for k, row := range sum {
		floats.AddScaled(row, g[k], x)
	}
}

// apply steps along the sum of n points' gradients, and clears the sum.
func (d Descent) apply(w Weights, sum [][]float64, n int) {
	for k, row := range w {
		floats.Scale(1-d.Step*d.Decay, row)
		floats.AddScaled(row, -d.Step/float64(n), sum[k])
		clear(sum[k])
	}
}

// Fit takes full-batch cross-entropy steps on labelled points, from W = 0.
func (d Descent) Fit(ctx context.Context, points [][]float64, labels []int, classes, steps int) (Weights, error) {
	w, sum := Weights(Zeros(classes, len(points[0]))), Zeros(classes, len(points[0]))
	g := make([]float64, classes)
	for range steps {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for i, x := range points {
			w.Predict(g, x)
			g[labels[i]]--
			accumulate(sum, g, x)
		}
		d.apply(w, sum, len(points))
	}
	return w, nil
}
