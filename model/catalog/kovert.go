package catalog

import "github.com/margincheck/margincheck/model"

func kOverTEntry() entry {
	return plain("k-over-t:K", func(x []float64, _ model.Problem) model.Policy { return model.KOverT{K: x[0]} })
}
