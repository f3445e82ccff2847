package catalog

import (
	"slices"

	"github.com/margincheck/margincheck/model"
)

func policies() []entry {
	return slices.Concat([]entry{
		plain("all", func([]float64, model.Problem) model.Policy { return model.All{} }),
		plain("none", func([]float64, model.Problem) model.Policy { return model.None{} }),
		plain("random:P", func(x []float64, _ model.Problem) model.Policy { return model.Random{P: x[0]} }),
		plain("inner:K", func(x []float64, _ model.Problem) model.Policy { return model.Inner{K: x[0]} }),
		plain("band:LO,HI", func(x []float64, _ model.Problem) model.Policy { return model.Band{Lo: x[0], Hi: x[1]} }),
		kOverTEntry(),
		plain("cesa-bianchi:B", func(x []float64, _ model.Problem) model.Policy { return model.CesaBianchi{B: x[0]} }),
		plain("exp:G", func(x []float64, _ model.Problem) model.Policy { return model.Exp{G: x[0]} }),
		plain("myopic-cost", func(_ []float64, p model.Problem) model.Policy { return model.MyopicCost(p.Delta) }),
	}, controlEntries(), formulaEntries(), adaptiveEntries())
}
