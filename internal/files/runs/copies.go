package runs

import (
	"cmp"
	"hash/maphash"
	"maps"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/fail"
)

// refuseCopies finds runs that are not independent, which would make every standard error too small.
func refuseCopies(ensembles map[int]*ensemble) error {
	const advice = "give each run its own seed"
	seed, seen := maphash.MakeSeed(), map[uint64]int{}
	for _, d := range slices.Sorted(maps.Keys(ensembles)) {
		e := ensembles[d]
		hashes := make([]uint64, len(e.runs)) // Equal runs, and practically no others, have equal hashes.
		for k, values := range e.values {
			for i, value := range values {
				hashes[i] += maphash.Comparable(seed, struct {
					key
					value float64
				}{k, value})
			}
		}
		counts, whole := map[uint64]int{}, uint64(0)
		for _, hash := range hashes {
			counts[hash]++
			whole += hash
		}
		hasTwin := func(run int) bool { return counts[hashes[run]] > 1 }
		if len(counts) < len(hashes) && (len(counts) == 1 || e.tooManyTies(hasTwin)) {
			return fail.Invalid("at d = %d, %d of the %d runs are copies of others; %s",
				d, len(hashes)-len(counts), len(hashes), advice)
		}
		if other, ok := seen[whole]; ok && len(counts) > 1 {
			return fail.Invalid("the runs at d = %d are copies of those at d = %d; %s, and its own d", d, other, advice)
		}
		seen[whole] = d
	}
	return nil
}

// tooManyTies reports whether more runs have a twin than chance explains, judging by the column
// with the most different values. Counts and rounded numbers tie by chance. But they lie on a grid,
// so the gaps between them repeat about as often as they do, which those of continuous values never do.
func (e *ensemble) tooManyTies(hasTwin func(run int) bool) bool {
	var finest, distinct []float64
	for _, k := range slices.SortedFunc(maps.Keys(e.values), func(a, b key) int {
		return cmp.Or(cmp.Compare(a.t, b.t), cmp.Compare(a.name, b.name))
	}) {
		if sorted := slices.Compact(slices.Sorted(slices.Values(e.values[k]))); len(sorted) >= len(distinct) {
			finest, distinct = e.values[k], sorted
		}
	}
	tied := map[float64]bool{}
	for i, value := range finest {
		if hasTwin(i) {
			tied[value] = true
		}
	}
	unit := 1e-11 * max(math.Abs(distinct[0]), math.Abs(distinct[len(distinct)-1]))
	gaps, repeats := map[float64]int{}, 0
	for i := 1; i < len(distinct); i++ {
		gap := math.Round((distinct[i] - distinct[i-1]) / unit)
		repeats = max(repeats, gaps[gap])
		gaps[gap]++
	}
	return len(tied) >= 3+10*repeats
}
