package oracle

import (
	"cmp"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/num/numeric"
)

// Neighbours sorts all other points by their cosine with each one, leaving out
// the last coordinate, and keeps the first k.
func Neighbours(points [][]float64, k int) [][]int {
	cosine := func(i, j int) float64 {
		u, v := points[i][:len(points[i])-1], points[j][:len(points[j])-1]
		return dot(u, v) / math.Sqrt(dot(u, u)*dot(v, v))
	}
	lists := make([][]int, len(points))
	for i := range points {
		for j := range points {
			if j != i {
				lists[i] = append(lists[i], j)
			}
		}
		slices.SortStableFunc(lists[i], func(a, b int) int { return cmp.Compare(cosine(i, b), cosine(i, a)) })
		lists[i] = lists[i][:min(k, len(lists[i]))]
	}
	return lists
}

// affinities returns NRC's matrix as 0.1 B + 0.9 B∘Bᵀ + 0.1 B², where B is the neighbours' adjacency matrix.
func affinities(neighbours [][]int) [][]float64 {
	b := func(i, j int) float64 { return numeric.Indicator(slices.Contains(neighbours[i], j)) }
	a := make([][]float64, len(neighbours))
	for i := range a {
		for j := range a {
			entry := 0.1*b(i, j) + 0.9*b(i, j)*b(j, i)
			for l := range a {
				entry += 0.1 * b(i, l) * b(l, j)
			}
			a[i] = append(a[i], entry)
		}
	}
	return a
}
