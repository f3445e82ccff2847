package boundary

import (
	"math/rand/v2"
	"testing"

	oracle "github.com/margincheck/margincheck/internal/boundary/oracle"
	"github.com/margincheck/margincheck/internal/num/rng"
)

// BenchmarkGeneralDP solves 3 × 500 unequal cells of about a million rows, with
// and without pruning. Below each level's top cell, every cell is just under the
// bound, so that no level's own options can be pruned.
func BenchmarkGeneralDP(b *testing.B) {
	r := rand.New(rng.New(1))
	p := oracle.Problem{Sigma: oracle.Sigma{7, 10}}
	for range 3 {
		positives, rows := make([]int, 500), make([]int, 500)
		for j := range rows {
			rows[j] = 100 + r.IntN(1133)
			positives[j] = rows[j] * 699 / 1000
		}
		positives[499] = rows[499]
		p.P, p.N = append(p.P, positives), append(p.N, rows)
	}
	want := p.OptimumByRows()
	b.Run("pruned", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			if got := general.on(b.Context(), p); got != want {
				b.Fatalf("got %v, want %v", got, want)
			}
		}
	})
	b.Run("by-rows", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			p.OptimumByRows()
		}
	})
}
