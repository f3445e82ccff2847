package formula

import (
	"math"

	"github.com/margincheck/margincheck/internal/policy/formula/interval"
	"github.com/margincheck/margincheck/model"
)

// Reach returns a size beyond which the formula's bounds are 0, up to the time 2t or the next jump.
func (p *Policy) Reach(s model.State) (margin, until float64) {
	const firstStretch = 1e-3
	b := box{state: s, wide: marginVar}
	until = math.Inf(1)
	if p.root.reads&timeVar != 0 {
		until = max(2*s.T, firstStretch)
		until = min(until, p.jumpBefore(s.T, until))
		b.wide, b.time = marginVar|timeVar, interval.New(s.T, math.Nextafter(until, 0))
	}
	if p.zeroFrom(&b, 0) {
		return 0, until
	}
	// The event engine asks after every event, so a plain threshold is tried before any search.
	if len(p.inMargin) == 1 {
		if threshold := p.inMargin[0].threshold(); threshold != nil {
			if size := threshold.enclose(&b).Hi; size >= 0 && p.zeroFrom(&b, math.Nextafter(size, farthest)) {
				return size, until
			}
		}
	}
	return p.searchReach(&b), until
}

// zeroFrom reports whether the formula is 0 throughout the box, for margins of this size or more.
func (p *Policy) zeroFrom(b *box, size float64) bool {
	for _, sign := range p.signs {
		b.margin = interval.New(min(sign*size, sign*farthest), max(sign*size, sign*farthest))
		if p.root.enclose(b) != interval.Point(0) {
			return false
		}
	}
	return true
}

// searchReach bisects the bit patterns of sizes, for the least from which the formula is known to be 0.
func (p *Policy) searchReach(b *box) float64 {
	const grain = 1 << 48 // 1/16 of an octave
	inside, beyond := uint64(0), math.Float64bits(math.Sqrt(farthest))
	if !p.zeroFrom(b, math.Float64frombits(beyond)) {
		return math.Inf(1)
	}
	for beyond-inside > grain {
		if middle := inside + (beyond-inside)/2; p.zeroFrom(b, math.Float64frombits(middle)) {
			beyond = middle
		} else {
			inside = middle
		}
	}
	return math.Float64frombits(beyond)
}
