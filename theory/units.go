package theory

import "github.com/margincheck/margincheck/model"

// Units holds the order parameters of a two-layer student at one time.
type Units struct {
	// Network has them as its Overlaps and Gram, so another problem can start from it.
	model.Network
	// Error estimates the largest absolute error among them.
	Error float64
}

// mergeUnits combines the order parameters that some solutions have at their time number i.
// It reuses the memory of the first.
func mergeUnits(solutions []Trajectory, i int, combine combiner) Units {
	merged := solutions[0].Units[i]
	merge := func(entry func(Units) *float64) {
		var values []float64
		for _, solution := range solutions {
			values = append(values, *entry(solution.Units[i]))
		}
		value, err := combine(values)
		*entry(merged), merged.Error = value, max(merged.Error, err)
	}
	for j := range merged.Overlaps {
		merge(func(u Units) *float64 { return &u.Overlaps[j] })
		for k := range merged.Overlaps {
			merge(func(u Units) *float64 { return &u.Gram[j][k] })
		}
	}
	return merged
}
