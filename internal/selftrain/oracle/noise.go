package oracle

import "github.com/margincheck/margincheck/internal/num/numeric"

// Batches are all nᵇ ordered batches of Size points, where point j has the gradient Aⱼ − λGⱼ.
type Batches struct {
	A, G [][]float64
	Size int
	C    float64
}

// Noise returns N(λ) = λ² |ḡ|² + c E|a_B − λ g_B|², by visiting every batch.
func (b Batches) Noise(lambda float64) (noise float64) {
	for i := range b.A[0] {
		var bias float64
		for _, g := range b.G {
			bias += lambda * g[i] / float64(len(b.G))
		}
		noise += bias*bias + b.C*b.meanSquare(lambda, i, b.Size, 0)
	}
	return noise
}

// meanSquare averages the square of coordinate i of a batch's gradient over
// the points that are left to draw, given the sum of those drawn.
func (b Batches) meanSquare(lambda float64, i, left int, sum float64) (mean float64) {
	if left == 0 {
		return sum * sum / float64(b.Size*b.Size)
	}
	for j := range b.A {
		mean += b.meanSquare(lambda, i, left-1, sum+b.A[j][i]-lambda*b.G[j][i])
	}
	return mean / float64(len(b.A))
}

// Minimiser searches within ±1000 for the λ with N(λ − 1) = N(λ + 1), where a parabola has its vertex.
func (b Batches) Minimiser() (float64, error) {
	return numeric.Root(func(lambda float64) float64 { return b.Noise(lambda+1) - b.Noise(lambda-1) },
		-1000, 1000, 1e-14)
}
