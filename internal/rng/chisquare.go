package rng

import "math"

// ChiSquare samples the χ² distribution exactly, by the method of Marsaglia
// and Tsang (2000). It is several times faster than gonum's at large degrees.
type ChiSquare struct {
	degrees int
	shape   float64 // degrees/2 − 1/3
	spread  float64 // 1/√(9 shape)
	squeeze float64 // 1/(54 shape)
}

// NewChiSquare returns the sampler for a number of degrees of freedom, 0 or more.
func NewChiSquare(degrees int) ChiSquare {
	shape := float64(degrees)/2 - 1.0/3
	return ChiSquare{degrees, shape, 1 / math.Sqrt(9*shape), 1 / (54 * shape)}
}

// Draw returns one variate.
func (c *ChiSquare) Draw(s *Source) float64 { return c.From(s.Normal(), s) }

// From returns one variate, given a fresh standard normal x to start from.
func (c *ChiSquare) From(x float64, s *Source) float64 {
	if c.degrees < 2 {
		return float64(c.degrees) * x * x
	}
	for ; ; x = s.Normal() {
		y := c.spread * x
		cube := (1 + y) * (1 + y) * (1 + y)
		u := s.Float64()
		// For y > −½ the chance of acceptance is at least 1 − x⁴/(54 shape).
		if y > -0.5 && u < 1-c.squeeze*x*x*x*x {
			return 2 * c.shape * cube
		}
		if y > -1 && math.Log(u) < c.shape*(3*math.Log1p(y)-y*(3-y*(1.5-y))) {
			return 2 * c.shape * cube
		}
	}
}
