// Package rounding gives the times and the spectrum that a run at a finite dimension d really has.
package rounding

import (
	"cmp"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/model"
)

// Time returns round(t·d)/d: the time of the state that stands for t.
func Time(t float64, d int) float64 { return math.Round(t*float64(d)) / float64(d) }

// Spectrum gives each group of a valid spectrum a whole number of coordinates, by largest
// remainders. The groups come back normalised, so each has Share·d of them.
func Spectrum(s model.Spectrum, d int) (model.Spectrum, error) {
	groups := s.Normalised()
	sizes, byRemainder := make([]int, len(groups)), make([]int, len(groups))
	spare, leastShare := d, 1.0
	for j, g := range groups {
		sizes[j], byRemainder[j] = int(g.Share*float64(d)), j
		spare, leastShare = spare-sizes[j], min(leastShare, g.Share)
	}
	remainder := func(j int) float64 { return groups[j].Share*float64(d) - float64(sizes[j]) }
	slices.SortStableFunc(byRemainder, func(i, j int) int { return cmp.Compare(remainder(j), remainder(i)) })
	for _, j := range byRemainder[:min(max(spare, 0), len(groups))] {
		sizes[j]++
	}
	for j, size := range sizes {
		if size < 2 {
			return s, fail.Param("d", d, "each group of the spectrum needs 2 coordinates, and group %d of %d would "+
				"get %d; use fewer groups, or a d of at least %.0f",
				j+1, len(groups), size, math.Ceil(2/leastShare*(1-1e-12)))
		}
		groups[j].Share = float64(size)
	}
	return model.Spectrum{Groups: model.Spectrum{Groups: groups}.Normalised()}, nil
}
