package selftrain

import "gonum.org/v1/gonum/floats"

// Noise is our reconstruction of the term of Theorem 3.2 that depends on λ,
//
//	N(λ) = λ² |ḡ|² + c E|a_B − λ g_B|² = c (A − 2λC + λ²D).
//
// Here aⱼ − λgⱼ is AnCon's gradient at point j, ḡ is the mean over all points,
// and a_B and g_B are means over a batch that is drawn with replacement.
type Noise struct{ A, C, D, scale float64 }

// NewNoise returns the closed form, for one or more points, batch ≥ 1 and c > 0.
func NewNoise(a, g [][]float64, batch int, c float64) Noise {
	aMean, gMean, b := meanOf(a), meanOf(g), float64(batch)
	inner := func(u, v [][]float64, uMean, vMean []float64) float64 {
		var sum float64
		for j := range u {
			sum += floats.Dot(u[j], v[j])
		}
		return sum/float64(len(u))/b + (1-1/b)*floats.Dot(uMean, vMean)
	}
	return Noise{
		A: inner(a, a, aMean, aMean), C: inner(a, g, aMean, gMean),
		D: inner(g, g, gMean, gMean) + floats.Dot(gMean, gMean)/c, scale: c,
	}
}

func meanOf(rows [][]float64) []float64 {
	mean := make([]float64, len(rows[0]))
	for _, row := range rows {
		floats.AddScaled(mean, 1/float64(len(rows)), row)
	}
	return mean
}

// At returns N(λ).
func (n Noise) At(lambda float64) float64 {
	return n.scale * (n.A - 2*lambda*n.C + lambda*lambda*n.D)
}

// Best returns λ* = C/D, which may lie outside [0, 1], and N(λ*)/N(0) = 1 − C²/(AD).
// If A or D is 0, they are 0 and 1.
func (n Noise) Best() (lambda, ratio float64) {
	if n.A == 0 || n.D == 0 {
		return 0, 1
	}
	lambda = n.C / n.D
	return lambda, max(1-lambda*n.C/n.A, 0)
}
