package selftrain

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Nearest returns, for each point, the k ≥ 1 others of highest cosine similarity, best
// first and the lowest index on ties. The constant coordinate is left out, and
// a point at the origin has similarity 0 to all. It takes n²/2 dot products.
func Nearest(ctx context.Context, points [][]float64, k int) ([][]int, error) {
	units := Zeros(len(points), len(points[0])-1)
	for i, x := range points {
		x = x[:len(x)-1]
		if norm := floats.Norm(x, 2); norm > smallest {
			floats.ScaleTo(units[i], 1/norm, x)
		}
	}
	lists, similarities := make([][]int, len(points)), make([][]float64, len(points))
	offer := func(i, j int, similarity float64) {
		place := len(lists[i])
		for place > 0 && similarity > similarities[i][place-1] {
			place--
		}
		if place < k {
			keep := min(len(lists[i]), k-1)
			lists[i] = slices.Insert(lists[i][:keep], place, j)
			similarities[i] = slices.Insert(similarities[i][:keep], place, similarity)
		}
	}
	for i, u := range units {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for j, v := range units[:i] {
			similarity := floats.Dot(u, v)
			offer(i, j, similarity)
			offer(j, i, similarity)
		}
	}
	return lists, nil
}

// weakAffinity is the weight of a neighbour that is not mutual, and of a neighbour's neighbour.
const weakAffinity = 0.1

// clustering is NRC on fixed features.
type clustering struct {
	neighbours [][]int
	bank       [][]float64 // S: each point's latest prediction
	lambda     float64     // 0 for plain NRC
	low, high  float64     // the range of what one neighbour contributes

	logMean, r []float64
}

func newClustering(method Method, s Settings, source Weights, points [][]float64) *clustering {
	scratch := Zeros(2, len(source))
	c := &clustering{
		neighbours: s.Neighbours, bank: Zeros(len(points), len(source)), high: math.Inf(1),
		logMean: scratch[0], r: scratch[1],
	}
	if method.Votes() {
		c.lambda = s.Lambda
	}
	if method.rawCounts() {
		c.low, c.high = 1e-4, 1-1e-4 // The authors' clamp.
	}
	for i, x := range points {
		source.Predict(c.bank[i], x)
	}
	return c
}

// gradients is G = J(ln p̄ − r), of the batch's loss −mean(r·p) + Σ p̄ₖ ln p̄ₖ.
func (c *clustering) gradients(b *batch) {
	clear(c.logMean)
	for j, i := range b.points {
		copy(c.bank[i], b.p[j])
		floats.Add(c.logMean, b.p[j])
	}
	for k, sum := range c.logMean {
		c.logMean[k] = math.Log(max(sum/float64(len(b.points)), smallest))
	}
	for j, i := range b.points {
		anchor := b.targets[j] // (1 − λ) e + λ f
		anchor[b.labels[j]] -= 1 - c.lambda
		c.attraction(i, anchor)
		floats.SubTo(c.r, c.logMean, c.r)
		clear(b.g[j])
		addJacobian(b.g[j], 1, b.p[j], c.r)
	}
}

// attraction sets r to Σⱼ Aᵢⱼ clamp((1 − λ) Sⱼ + λ f), given λ f.
func (c *clustering) attraction(i int, anchor []float64) {
	clear(c.r)
	add := func(weight float64, j int) {
		for k, s := range c.bank[j] {
			c.r[k] += weight * min(max((1-c.lambda)*s+anchor[k], c.low), c.high)
		}
	}
	for _, j := range c.neighbours[i] {
		weight := weakAffinity
		for _, l := range c.neighbours[j] {
			if l == i {
				weight = 1
			}
			add(weakAffinity, l)
		}
		add(weight, j)
	}
}
