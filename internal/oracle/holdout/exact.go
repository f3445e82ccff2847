// Package holdout finds how far observed risks stray from true ones, by enumeration
// and by simulation. It knows no inequality: package theory/bounds is its second side.
package holdout

import (
	"math"
	"math/bits"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/rng"
)

// Counts is the law of the number of mistakes in n samples: entry k is P(k).
type Counts []float64

// CountsOf enumerates n samples that are each a mistake with probability p. It takes O(n²).
func CountsOf(n int, p float64) Counts {
	law := append(make(Counts, 0, n+1), 1)
	for range n {
		law = law.Next(p)
	}
	return law
}

// Next adds one sample, by Pascal's rule. It overwrites c.
func (c Counts) Next(p float64) Counts {
	c = append(c, 0)
	for k := len(c) - 1; k > 0; k-- {
		c[k] = p*c[k-1] + (1-p)*c[k]
	}
	c[0] *= 1 - p
	return c
}

// Chance returns the probability that the count satisfies a condition.
func (c Counts) Chance(event func(k int) bool) (sum float64) {
	for k, p := range c {
		if event(k) {
			sum += p
		}
	}
	return sum
}

// LeastOf returns the law of the least of several independent counts.
func (c Counts) LeastOf(size int) Counts {
	law := make(Counts, len(c))
	for k := range c {
		law[k] = math.Pow(floats.Sum(c[k:]), float64(size)) - math.Pow(floats.Sum(c[k+1:]), float64(size))
	}
	return law
}

// FewestMistakes simulates classifiers that each toss a fair coin for each of n
// samples, and returns the mistakes of the luckiest.
func FewestMistakes(size, n int, source *rng.Source) int {
	fewest := n
	for range size {
		var mistakes int
		for left := n; left > 0; left -= 64 {
			mistakes += bits.OnesCount64(source.Uint64() >> max(64-left, 0))
		}
		fewest = min(fewest, mistakes)
	}
	return fewest
}

// Space is a finite probability space of at most 64 outcomes, and an event is a set of bits.
type Space []float64

// Chance returns the probability that at least one of the events happens.
func (s Space) Chance(events ...uint64) (sum float64) {
	var union uint64
	for _, event := range events {
		union |= event
	}
	for outcome, p := range s {
		sum += p * float64(union>>outcome&1)
	}
	return sum
}
