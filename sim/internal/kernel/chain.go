package kernel

import "math"

// Chain is the reduced engine under the Adatron rule, with a policy that
// queries when Lo < |ω| < Hi. The generator repeats this layout.
type Chain = struct {
	Lo, Hi, Rate      float64 // Rate is η/d
	Overlap, Perp     float64 // m, and b = √(q − m²)
	Queries, Mistakes int64
}

// Slack is the capacity that [Stream.Walk] needs past the end of its samples.
// It borrows the slack of fields, which therefore must not overlap across or squares.
const Slack = 8

// Walk takes a step for each sample (λ, n) = (fields[i], across[i]), whose margin
// is ω = mλ + bn. A queried mistake uses up one χ²(d − 2) variate of squares:
//
//	c = −Rate·ω,  m ← m + cλ,  b² ← (b + cn)² + c² χ².
//
// It stops when the samples or the squares run out, and says how many of each it used.
// Cutting a walk into pieces changes no bit of the result.
func (s *Stream) Walk(c *Chain, fields, across, squares []float64) (steps, updates int) {
	n := len(fields)
	switch {
	case n == 0 || len(squares) == 0:
		return 0, 0
	case s.simd == nil:
		return walk(c, fields, across, squares)
	}
	// The assembly looks a whole vector ahead. A sample with λ = 0 is no mistake, so it moves nothing.
	beyond := (*[Slack]float64)(fields[n : n+Slack])
	saved := *beyond
	clear(beyond[:])
	steps, updates = s.simd.walk(c, fields, across[:n+Slack], squares)
	*beyond = saved
	return steps, updates
}

func walk(c *Chain, fields, across, squares []float64) (steps, updates int) {
	m, b, queries, mistakes := c.Overlap, c.Perp, c.Queries, c.Mistakes
	across = across[:len(fields)]
	for steps < len(fields) {
		field, n := fields[steps], across[steps]
		steps++
		margin := m*field + b*n
		size := math.Abs(margin)
		queried := count(c.Lo < size) & count(size < c.Hi)
		queries += queried
		if !(margin*field < 0) {
			continue
		}
		if queried == 0 {
			mistakes++
			continue
		}
		gain := -c.Rate * margin
		inPlane := b + gain*n
		m, b = m+gain*field, math.Sqrt(inPlane*inPlane+gain*gain*squares[updates])
		if updates++; updates == len(squares) {
			break
		}
	}
	c.Overlap, c.Perp, c.Queries, c.Mistakes = m, b, queries, mistakes
	return steps, updates
}

// count compiles to a flag move, where a branch on noise would be mispredicted.
func count(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}
