package proptest

import (
	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/model"
)

// Mixture draws one of up to 3 components in up to 4 directions. The function draw returns a named rapid.Uint64.
func Mixture(draw func(name string) uint64) *model.Mixture {
	m := &model.Mixture{Means: make([][]float64, 1+draw("components")%3)}
	for range 1 + draw("directions")%4 {
		m.Variances = append(m.Variances, LogSpread(draw("variance"), 0.1, 2))
		for k := range m.Means {
			m.Means[k] = append(m.Means[k], Spread(draw("mean"), -1, 1.5))
		}
	}
	for range m.Means {
		m.Weights = append(m.Weights, Spread(draw("weight"), 0.1, 1))
	}
	floats.Scale(1/floats.Sum(m.Weights), m.Weights)
	return m
}
