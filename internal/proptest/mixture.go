package proptest

import (
	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/model"
)

// Mixture generates up to 3 components in up to 4 directions.
func Mixture() *rapid.Generator[*model.Mixture] {
	return rapid.Custom(func(t *rapid.T) *model.Mixture {
		components, directions := rapid.IntRange(1, 3).Draw(t, "components"), rapid.IntRange(1, 4).Draw(t, "directions")
		m := &model.Mixture{
			Variances: rapid.SliceOfN(LogUniform(0.1, 2), directions, directions).Draw(t, "variances"),
			Means: rapid.SliceOfN(rapid.SliceOfN(Uniform(-1, 1.5), directions, directions), components,
				components).Draw(t, "means"),
			Weights: rapid.SliceOfN(Uniform(0.1, 1), components, components).Draw(t, "weights"),
		}
		floats.Scale(1/floats.Sum(m.Weights), m.Weights)
		return m
	})
}
