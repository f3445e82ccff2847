package rng

import "math"

// The ziggurat of Marsaglia and Tsang (2000) covers exp(−x²/2) with layers of
// equal area. With 1024 of them, 99.6% of draws need one multiplication.
const (
	layers    = 1024
	tailStart = 4.038849846109505 // the value at which the top layer closes
)

type layer struct {
	scale float64 // the layer's half-width, over 2⁵²
	core  float64 // the square of the half-width that lies wholly under the curve
}

var ziggurat, heights = buildZiggurat()

func bell(x float64) float64 { return math.Exp(-x * x / 2) }

func buildZiggurat() (z [layers]layer, heights [layers + 1]float64) {
	area := tailStart*bell(tailStart) + math.Sqrt(math.Pi/2)*math.Erfc(tailStart/math.Sqrt2)
	width := area / bell(tailStart)
	for i := range z {
		heights[i+1] = heights[i] + area/width
		inner := math.Sqrt(-2 * math.Log(min(heights[i+1], 1)))
		z[i] = layer{scale: width * 0x1p-52, core: inner * inner}
		width = inner
	}
	return z, heights
}

// Normal returns a standard normal variate. The tails are exact out to 12.
func (s *Source) Normal() float64 {
	for {
		u := s.Uint64()
		l := &ziggurat[u%layers]
		x := float64(int64(u)>>11) * l.scale
		if x*x < l.core {
			return x
		}
		if x, ok := s.normalEdge(u%layers, x); ok {
			return x
		}
	}
}

// FillNormal fills dst with what as many calls of [Source.Normal] would return, faster.
func (s *Source) FillNormal(dst []float64) {
	for len(dst) > 0 {
		n, edge := s.fillCore(dst)
		if n == len(dst) {
			return
		}
		var ok bool
		if dst[n], ok = s.normalEdge(edge, dst[n]); ok {
			n++
		}
		dst = dst[n:]
	}
}

// fillCore fills dst until a draw misses the core of its layer, and returns
// that draw's index and layer. It makes no call, so nothing leaves the registers.
func (s *Source) fillCore(dst []float64) (n int, edge uint64) {
	state := *s
	for i := range dst {
		var u uint64
		state, u = state.next()
		l := &ziggurat[u%layers]
		x := float64(int64(u)>>11) * l.scale
		dst[i] = x
		if x*x >= l.core {
			*s = state
			return i, u % layers
		}
	}
	*s = state
	return len(dst), 0
}

// normalEdge settles a draw x that fell in the tail or the wedge of layer i.
func (s *Source) normalEdge(i uint64, x float64) (float64, bool) {
	if i > 0 {
		return x, heights[i]+s.Float64()*(heights[i+1]-heights[i]) < bell(x)
	}
	for {
		beyond := s.Exponential() / tailStart
		if beyond*beyond < 2*s.Exponential() {
			return math.Copysign(tailStart+beyond, x), true
		}
	}
}
