package theory

import "gonum.org/v1/gonum/floats"

// triangle is a symmetric matrix, held as its lower triangle by rows.
type triangle []float64

func triangleSize(n int) int { return n * (n + 1) / 2 }

// row returns row i, up to and with the diagonal.
func (m triangle) row(i int) []float64 { return m[triangleSize(i):triangleSize(i+1)] }

func (m triangle) at(i, j int) float64 { return m.row(max(i, j))[min(i, j)] }

// times returns the product with a vector.
func (m triangle) times(v []float64) []float64 {
	product := make([]float64, len(v))
	for i, x := range v {
		row := m.row(i)
		product[i] = floats.Dot(row, v[:i+1])
		floats.AddScaled(product[:i], x, row[:i])
	}
	return product
}

// addPair adds weight·(abᵀ + baᵀ).
func (m triangle) addPair(weight float64, a, b []float64) {
	for i := range a {
		floats.AddScaled(m.row(i), weight*a[i], b[:i+1])
		floats.AddScaled(m.row(i), weight*b[i], a[:i+1])
	}
}
