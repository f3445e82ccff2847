package numeric

import "math"

// lobatto holds the 13 extrema of a Chebyshev polynomial on [0, 1].
var lobatto = func() (nodes [13]float64) {
	for j := range nodes {
		nodes[j] = (1 - math.Cos(math.Pi*float64(j)/float64(len(nodes)-1))) / 2
	}
	return nodes
}()

// SmoothPieces appends the points that cut f, from start out to an end of the same sign,
// into pieces that are polynomials of degree 11 to about 1e-9. So it finds jumps (to
// the last digit), kinks and steep stretches alike. It can miss a bump narrower than 5%
// of its distance from 0, and stops after 200 cuts or where f is not finite.
func SmoothPieces(dst []float64, f func(float64) float64, start, end float64) []float64 {
	const growth, shortest, most = 1.05, 1 + 1e-7, 200
	rounding := 1e-14 * max(math.Abs(f(-1)), math.Abs(f(1))) // of a formula whose terms cancel
	smooth := func(a, b float64) bool {
		first, last := f(a), f(b)
		sum, size, sign := (first+last)/2, max(math.Abs(first), math.Abs(last)), -1.0
		for _, node := range lobatto[1 : len(lobatto)-1] {
			value := f(a + (b-a)*node)
			sum, size, sign = sum+sign*value, max(size, math.Abs(value)), -sign
		}
		return math.Abs(sum)/float64(len(lobatto)-1) <= 1e-9*size+rounding // the last Chebyshev coefficient
	}
	for good, cuts := start, 0; good/end < 1 && cuts < most && Finite(f(good*growth)); {
		bad := good * growth
		if smooth(start, bad) {
			good = bad
			continue
		}
		for middle := (good + bad) / 2; middle != good && middle != bad; middle = (good + bad) / 2 {
			if smooth(start, middle) {
				good = middle
			} else {
				bad = middle
			}
		}
		dst, start, good, cuts = append(dst, bad), bad, bad*shortest, cuts+1
	}
	return dst
}
