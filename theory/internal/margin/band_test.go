package margin

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/model"
)

func TestPullbackOfABandMatchesDifferences(t *testing.T) {
	groups := &model.Spectrum{Groups: []model.Group{
		{Variance: 2, Share: 1, Teacher: 1}, {Variance: 0.3, Share: 2, Teacher: 3},
	}}
	eachSite(t, func(t *testing.T, s site, student *Student) {
		for _, spectrum := range []*model.Spectrum{nil, groups} {
			p := s.Problem
			p.Spectrum = spectrum
			e, y := NewBandODE(p), s.y[:]
			if p.Spectrum != nil {
				y = slices.Concat(y, []float64{0.2, 0.4, -0.1, 0.55})
			}
			n := len(y)
			weight := []float64{0.7, -0.4, 1.1, 0.9, -0.6, 0.3, 0.8, -1.2}[:n]
			at := slices.Concat(y, []float64{0.02 * student.Root, 1.3 * student.Root, 0.6})
			got := make([]float64, len(at))
			weighted := func(dst, at []float64) {
				dy := make([]float64, n)
				pull, err := e.BandDrift(model.Block{Lo: at[n], Hi: at[n+1], P: at[n+2]}, 1, at[:n], dy)
				if err != nil {
					t.Fatal(err)
				}
				pull(weight, got)
				dst[0] = floats.Dot(weight, dy)
			}
			want := slices.Concat(differences(at, 1, weighted)...)
			weighted(make([]float64, 1), at)
			requireNear(t, got, want, 1e-5)
		}
	})
}

func TestABandOfAllMarginsIsTheSumOfItsEdges(t *testing.T) {
	eachSite(t, func(t *testing.T, _ site, student *Student) {
		var whole band
		var parts integrals
		student.integrate(&whole, 0, math.Inf(1), &fineRule)
		for u := 0.0; u < 9; {
			next := min(u+0.05, student.NextKink(u))
			for j, node := range fineRule.Nodes {
				edge := student.byEdge(u + (next-u)*node)
				floats.AddScaled(parts[:], (next-u)*fineRule.Weights[j], edge[:])
			}
			u = next
		}
		requireNear(t, whole.value, parts, 1e-8)
	})
}
