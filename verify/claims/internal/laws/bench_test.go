package laws

import (
	"testing"

	"github.com/margincheck/margincheck/internal/reference"
	"github.com/margincheck/margincheck/theory"
)

// BenchmarkLimit solves the ODE behind each law to t = 1e12, with its error estimate.
func BenchmarkLimit(b *testing.B) {
	for _, s := range []reference.Setting{
		{Rule: "adatron", Eta: 2, Policy: "myopic-cost"},
		{Rule: "adatron", Eta: 2, Policy: "k-over-t:best"},
		{Rule: "adatron", Eta: 2, Policy: "k-over-t:7"},
		{Rule: "adatron", Eta: 1, Policy: "inner:1"},
		{Rule: "logistic", Eta: 1, Policy: "myopic-cost"},
		{Rule: "hebb", Eta: 1, Policy: "all"},
		{Rule: "perceptron", Eta: 1, Policy: "all"},
		{Rule: "adatron", Eta: 1, Policy: "all"},
	} {
		b.Run(s.String(), func(b *testing.B) {
			s.Delta, s.Q0 = 0.1, 1
			p, err := s.Problem(b.Context(), 1e12)
			for err == nil && b.Loop() {
				_, err = theory.Limit(b.Context(), p, []float64{1e12})
			}
			if err != nil {
				b.Fatal(err)
			}
		})
	}
}
