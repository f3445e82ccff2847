package rng

import "math"

// The ziggurat of Marsaglia and Tsang (2000) covers exp(−x²/2) with layers of
// equal area. With 1024 of them, 99.6% of draws need one multiplication.
const (
	layers    = 1024
	tailStart = 4.038849846109505 // the value at which the top layer closes
)

type table struct {
	scale [layers]float64 // a layer's half-width, over 2⁵²
	core  [layers]float64 // the square of the half-width that lies wholly under the curve
}

var ziggurat, heights = buildZiggurat()

// point returns the point of a layer that 64 bits name, and whether it misses the layer's core.
func (z *table) point(u uint64) (x float64, edge bool) {
	x = float64(int64(u)>>11) * z.scale[u%layers]
	return x, x*x >= z.core[u%layers]
}

func bell(x float64) float64 { return math.Exp(-x * x / 2) }

func buildZiggurat() (z table, heights [layers + 1]float64) {
	area := tailStart*bell(tailStart) + math.Sqrt(math.Pi/2)*math.Erfc(tailStart/math.Sqrt2)
	width := area / bell(tailStart)
	for i := range layers {
		heights[i+1] = heights[i] + area/width
		inner := math.Sqrt(-2 * math.Log(min(heights[i+1], 1)))
		z.scale[i], z.core[i] = width*0x1p-52, inner*inner
		width = inner
	}
	return z, heights
}

// Normal returns a standard normal variate. The tails are exact out to 12.
func (s *Source) Normal() float64 {
	for {
		u := s.Uint64()
		x, edge := ziggurat.point(u)
		if !edge {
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
		n, bits, edge := s.fillCore(dst, &ziggurat)
		dst = dst[n:]
		if edge {
			var ok bool
			if dst[0], ok = s.normalEdge(bits%layers, dst[0]); ok {
				dst = dst[1:]
			}
		} else if len(dst) == 1 {
			dst[0] = s.Normal()
			return
		}
	}
}

// fillCore fills dst in pairs until a draw misses the core of its layer, and
// returns that draw's index and bits. It makes no call, so nothing leaves the
// registers, and the two steps in a pass spare the moves between them.
func (s *Source) fillCore(dst []float64, z *table) (i int, bits uint64, edge bool) {
	state := *s
	for ; i < len(dst)-1; i += 2 {
		state, bits = state.Next()
		if dst[i], edge = z.point(bits); edge {
			*s = state
			return i, bits, true
		}
		state, bits = state.Next()
		if dst[i+1], edge = z.point(bits); edge {
			*s = state
			return i + 1, bits, true
		}
	}
	*s = state
	return i, 0, false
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
