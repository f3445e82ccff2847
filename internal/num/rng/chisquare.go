package rng

import "math"

// ChiSquare samples the χ² distribution exactly, by the method of Marsaglia
// and Tsang (2000). It is several times faster than gonum's at large degrees.
type ChiSquare struct {
	degrees float64
	shape   float64 // degrees/2 − 1/3
	spread  float64 // 1/√(9 shape)
	squeeze float64 // 1/(54 shape)
}

// NewChiSquare returns the sampler for a number of degrees of freedom, 0 or more.
func NewChiSquare(degrees int) ChiSquare { return newChiSquare(float64(degrees)) }

func newChiSquare(degrees float64) ChiSquare {
	shape := degrees/2 - 1.0/3
	return ChiSquare{degrees, shape, 1 / math.Sqrt(9*shape), 1 / (54 * shape)}
}

// Draw returns one variate.
func (c *ChiSquare) Draw(s *Source) float64 {
	x := s.Normal()
	if c.degrees < 2 {
		return c.degrees * x * x
	}
	return c.from(x, s.Float64(), s)
}

// from returns one variate, given a normal x and a uniform u to try first.
func (c *ChiSquare) from(x, u float64, s *Source) float64 {
	for ; ; x, u = s.Normal(), s.Float64() {
		y := c.spread * x
		if u < c.sure(x) || y > -1 && math.Log(u) < c.shape*(3*math.Log1p(y)-y*(3-y*(1.5-y))) {
			return c.candidate(x)
		}
	}
}

func (c *ChiSquare) candidate(x float64) float64 {
	root := 1 + c.spread*x
	return 2 * c.shape * (root * root * root)
}

// sure is a lower bound on the chance that x is accepted.
func (c *ChiSquare) sure(x float64) float64 {
	if c.spread*x <= -0.5 {
		return 0
	}
	return 1 - c.squeeze*(x*x)*(x*x)
}

// Cubes sets dst[i] = scale·(1 + spread·x[i])³, and returns Σ x[i]⁴.
type Cubes func(dst, x []float64, scale, spread float64) float64

// PlainCubes is [Cubes] in plain Go.
func PlainCubes(dst, x []float64, scale, spread float64) (sum float64) {
	dst = dst[:len(x)]
	for i, x := range x {
		root := 1 + spread*x
		dst[i], sum = scale*(root*root*root), sum+(x*x)*(x*x)
	}
	return sum
}

// Transform makes a variate in dst of each fresh standard normal in normals, which is as long and lies elsewhere.
func (c *ChiSquare) Transform(dst, normals []float64, s *Source, cubes Cubes) {
	if c.degrees < 2 {
		for i, x := range normals {
			dst[i] = c.degrees * x * x
		}
		return
	}
	// At many degrees the whole block is mostly sure, since Π(1 − aᵢ) ≥ 1 − Σ aᵢ.
	// From a shape of 32/3 on, an x with spread·x ≤ −½ has an aᵢ of 1 or more.
	u, fourths := s.Float64(), cubes(dst, normals, 2*c.shape, c.spread)
	if c.shape > 11 && u < 1-c.squeeze*fourths {
		return
	}
	for i := 0; i < len(normals); i, u = i+1, s.Float64() {
		sure, u := c.countSure(normals[i:], u)
		i += sure
		if i < len(normals) {
			dst[i] = c.from(normals[i], u, s)
		}
	}
}

// countSure finds the first normal that is not sure to be accepted, and
// returns its index and its uniform. One uniform serves them all: given that u
// is below the product of the bounds so far, u over that product is uniform too.
func (c *ChiSquare) countSure(block []float64, u float64) (int, float64) {
	product := 1.0
	for i, x := range block {
		next := product * c.sure(x)
		if u >= next {
			return i, u / product
		}
		product = next
	}
	return len(block), 0
}
