package oracle

import (
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/num/numeric"
)

// Threshold returns δ after batches 0 to m with mean confidences cⱼ, as the sum
//
//	β^m c₀ + (1 − β) Σ_{j=1..m} β^(m−j) cⱼ.
func Threshold(beta float64, means []float64) float64 {
	m := len(means) - 1
	delta := math.Pow(beta, float64(m)) * means[0]
	for j := 1; j <= m; j++ {
		delta += (1 - beta) * math.Pow(beta, float64(m-j)) * means[j]
	}
	return delta
}

// visit is one prediction for one point.
type visit struct {
	p     []float64
	voted bool
}

func (v visit) label() int { return slices.Index(v.p, slices.Max(v.p)) }

// history is every visit to one point, the present one last.
type history []visit

func (h history) last() visit { return h[len(h)-1] }

// votes counts those for class k, and those for any.
func (h history) votes(k int) (forClass, all float64) {
	for _, v := range h {
		if v.voted {
			all++
			if v.label() == k {
				forClass++
			}
		}
	}
	return forClass, all
}

// pseudo returns eₖ.
func (h history) pseudo(k int) float64 { return numeric.Indicator(h.last().label() == k) }

// ensemble returns fₖ.
func (h history) ensemble(k int) float64 {
	if forClass, all := h.votes(k); all > 0 {
		return forClass / all
	}
	return h.pseudo(k)
}

// average returns ELR's Mₖ, a discounted sum of the predictions.
func (h history) average(k int) (m float64) {
	for i, v := range h {
		m += 0.1 * math.Pow(0.9, float64(len(h)-1-i)) * v.p[k]
	}
	return m
}
