package formula

import (
	"testing"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
)

// BenchmarkReduced times the reduced engine under inner:1, under the same policy
// as a formula, and under that formula without lowering.
func BenchmarkReduced(b *testing.B) {
	text := mustCompile(b, "abs(margin) < 1")
	for _, c := range []struct {
		name   string
		policy model.Policy
	}{{"inner", model.Inner{K: 1}}, {"lowered", text.Lowered()}, {"closures", text}} {
		b.Run(c.name, func(b *testing.B) {
			p := model.Problem{Rule: model.Adatron{}, Policy: c.policy, Eta: 1, Q0: 1}
			o := sim.Options{D: 1000, Runs: 100, Times: []float64{10}, Engine: sim.Reduced, Workers: 1}
			for b.Loop() {
				if _, err := sim.Ensemble(b.Context(), p, o); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/1e6, "ns/step")
		})
	}
}

func BenchmarkCapabilities(b *testing.B) {
	p := mustCompile(b, "margin^2 < 3/(1+t)")
	b.Run("Prob", func(b *testing.B) {
		for b.Loop() {
			p.Prob(someState, 0.5)
		}
	})
	b.Run("Edges", func(b *testing.B) {
		var edges []float64
		for b.Loop() {
			edges = p.Edges(edges[:0], someState)
		}
	})
	b.Run("Reach", func(b *testing.B) {
		for b.Loop() {
			p.Reach(someState)
		}
	})
}
