package numeric

import "gonum.org/v1/gonum/floats"

// Triangle is a symmetric matrix, held as its lower triangle by rows. So it can be part of the state of an ODE.
type Triangle []float64

// TriangleSize returns the length of a [Triangle] with n rows.
func TriangleSize(n int) int { return n * (n + 1) / 2 }

// Row returns row i, up to and with the diagonal.
func (m Triangle) Row(i int) []float64 { return m[TriangleSize(i):TriangleSize(i+1)] }

// At returns one entry.
func (m Triangle) At(i, j int) float64 { return m.Row(max(i, j))[min(i, j)] }

// Add adds x to the entry (i, j), and so to (j, i).
func (m Triangle) Add(i, j int, x float64) { m.Row(max(i, j))[min(i, j)] += x }

// Times returns the product with a vector.
func (m Triangle) Times(v []float64) []float64 {
	product := make([]float64, len(v))
	for i, x := range v {
		row := m.Row(i)
		product[i] = floats.Dot(row, v[:i+1])
		floats.AddScaled(product[:i], x, row[:i])
	}
	return product
}

// AddPair adds weight·(abᵀ + baᵀ).
func (m Triangle) AddPair(weight float64, a, b []float64) {
	for i := range a {
		floats.AddScaled(m.Row(i), weight*a[i], b[:i+1])
		floats.AddScaled(m.Row(i), weight*b[i], a[:i+1])
	}
}

// AddCongruent adds Σᵢⱼ cᵢⱼ vᵢvⱼᵀ: the second moments of Σ xᵢvᵢ, if c holds those of x.
func (m Triangle) AddCongruent(c Triangle, vectors [][]float64) {
	for i, v := range vectors {
		blend := make([]float64, len(v))
		for j, other := range vectors {
			floats.AddScaled(blend, c.At(i, j), other)
		}
		m.AddPair(0.5, v, blend)
	}
}
