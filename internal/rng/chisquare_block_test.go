package rng

import "testing"

func TestTransformRepeatsFrom(t *testing.T) {
	for _, degrees := range []int{0, 1, 2, 3, 10, 1000} {
		law, normals := NewChiSquare(degrees), make([]float64, 2000)
		New(1).FillNormal(normals)
		block, one := append([]float64(nil), normals...), New(2)
		law.Transform(block, New(2))
		for i, x := range normals {
			if want := law.From(x, one); block[i] != want {
				t.Fatalf("variate %d of χ²(%d) is %g, want %g", i, degrees, block[i], want)
			}
		}
	}
}
