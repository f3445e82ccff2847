package kernel

import (
	"math"
	"slices"
	"testing"

	"github.com/margincheck/margincheck/internal/num/rng"
)

// walkInPieces walks through fixed noise, at most `piece` samples and squares at a time.
func walkInPieces(t *testing.T, name string, c Chain, d, piece int) Chain {
	const n = 300
	source, law := rng.New(1, uint64(d)), rng.NewChiSquare(d-2)
	fields, across, squares := make([]float64, n+Slack), make([]float64, n+Slack), make([]float64, n)
	source.FillNormal(fields)
	source.FillNormal(across)
	for i := range squares {
		squares[i] = law.Draw(source)
	}
	stream, before := NewStream(name, source), slices.Clone(fields)
	for i, j := 0, 0; i < n; {
		to := min(i+piece, n)
		steps, updates := stream.Walk(&c, fields[i:to], across[i:to], squares[j:min(j+1+piece/8, n)])
		i, j = i+steps, j+updates
	}
	if !slices.Equal(fields, before) {
		t.Fatal("the walk changed its samples")
	}
	return c
}

func TestWalkMatchesPortable(t *testing.T) {
	starts := map[string]Chain{
		"all":    {Lo: -1, Hi: math.Inf(1), Perp: 1},
		"none":   {Overlap: 0.3, Perp: 0.7},
		"inner":  {Lo: -1, Hi: 1, Overlap: -0.5, Perp: 1, Queries: 1 << 40, Mistakes: 7},
		"band":   {Lo: 0.2, Hi: 0.6, Perp: 1},
		"tiny q": {Lo: -1, Hi: 1e-50, Perp: 1e-50},
		"huge q": {Lo: -1, Hi: 1e50, Perp: 1e50},
	}
	eachVector(t, func(t *testing.T, name string) {
		for label, start := range starts {
			for _, d := range []int{2, 3, 50, 1000} {
				start.Rate = 1 / float64(d)
				want, got := walkInPieces(t, Portable, start, d, 300), walkInPieces(t, name, start, d, 300)
				// A few roundings at each of 300 steps.
				tolerance := 1e-13 * math.Hypot(want.Overlap, want.Perp)
				if got.Queries != want.Queries || got.Mistakes != want.Mistakes ||
					!(math.Hypot(got.Overlap-want.Overlap, got.Perp-want.Perp) <= tolerance) {
					t.Errorf("%s at d = %d: got %+v, want %+v", label, d, got, want)
				}
				for piece := 1; piece <= 18; piece++ {
					if cut := walkInPieces(t, name, start, d, piece); cut != got {
						t.Errorf("%s at d = %d in pieces of %d: got %+v, want %+v", label, d, piece, cut, got)
					}
				}
			}
		}
	})
}
