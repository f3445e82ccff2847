package sim

import "github.com/margincheck/margincheck/internal/rng"

// noise hands out standard normal variates in pairs, drawn a block at a time.
type noise struct {
	block [256]float64
	used  int
}

func (n *noise) discard() { n.used = len(n.block) }

// pairs returns from 1 to most unused pairs, and marks them as used.
func (n *noise) pairs(source *rng.Source, most int64) []float64 {
	if n.used == len(n.block) {
		source.FillNormal(n.block[:])
		n.used = 0
	}
	from := n.used
	n.used += 2 * int(min(most, int64(len(n.block)-from)/2))
	return n.block[from:n.used]
}
