package catalog

import (
	"slices"

	"github.com/margincheck/margincheck/model"
)

func policies() []entry {
	return slices.Concat([]entry{
		plain("all", func(_ []float64, p *model.Problem) { p.Policy = model.All{} }),
		plain("none", func(_ []float64, p *model.Problem) { p.Policy = model.None{} }),
		plain("random:P", func(x []float64, p *model.Problem) { p.Policy = model.Random{P: x[0]} }),
		plain("inner:K", func(x []float64, p *model.Problem) { p.Policy = model.Inner{K: x[0]} }),
		plain("band:LO,HI", func(x []float64, p *model.Problem) { p.Policy = model.Band{Lo: x[0], Hi: x[1]} }),
		kOverTEntry(),
		plain("cesa-bianchi:B", func(x []float64, p *model.Problem) { p.Policy = model.CesaBianchi{B: x[0]} }),
		plain("exp:G", func(x []float64, p *model.Problem) { p.Policy = model.Exp{G: x[0]} }),
		plain("myopic-cost", func(_ []float64, p *model.Problem) { p.Policy = model.MyopicCostUnder(p.Delta, p.Noise) }),
	}, controlEntries(), formulaEntries(), adaptiveEntries())
}
