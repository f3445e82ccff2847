package formula

import (
	"testing"
)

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
