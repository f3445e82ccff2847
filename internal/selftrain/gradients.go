package selftrain

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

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
