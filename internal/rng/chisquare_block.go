package rng

// Transform replaces each fresh standard normal in block by what [ChiSquare.From]
// would return for it, faster.
func (c *ChiSquare) Transform(block []float64, s *Source) {
	for len(block) > 0 {
		if block = block[c.transformSqueezed(block, s):]; len(block) > 0 {
			block[0] = c.From(block[0], s)
			block = block[1:]
		}
	}
}

// transformSqueezed transforms variates until one fails the quick test, and
// returns its index. It makes no call, so nothing leaves the registers.
func (c *ChiSquare) transformSqueezed(block []float64, s *Source) int {
	if c.degrees < 2 {
		return 0
	}
	state := *s
	for i, x := range block {
		next, bits := state.next()
		y, u := c.spread*x, float64(int64(bits>>11))*0x1p-53
		if !(y > -0.5 && u < 1-c.squeeze*x*x*x*x) {
			*s = state
			return i
		}
		state, block[i] = next, 2*c.shape*((1+y)*(1+y)*(1+y))
	}
	*s = state
	return len(block)
}
