// Package check builds the comparisons that claims are made of. Each one's
// verdict follows from its numbers, and each fails on a NaN.
//
// [Close], [AtMost] and [Below] compare computed values. [Sampled], [SameMean]
// and [SameLaw] compare random ones, each with its share of the false alarms
// that [verify.Run] allows.
package check

import (
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/evidence"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/verify"
)

// Close checks that |got − want| ≤ tolerance. The reason says where the tolerance comes from.
func Close(name string, got, want, tolerance float64, reason string) verify.Check {
	return judged(verify.Check{Name: name, Got: got, Want: want, Tolerance: tolerance, Reason: reason})
}

// AtMost checks that got ≤ bound + tolerance.
func AtMost(name string, got, bound, tolerance float64, reason string) verify.Check {
	return judged(verify.Check{Name: name, Got: got, Want: bound, Tolerance: tolerance, OneSided: true, Reason: reason})
}

// Below checks that got < bound by more than the error in their difference, so a tie fails.
func Below(name string, got, bound, uncertainty float64, reason string) verify.Check {
	return AtMost(name, got, math.Nextafter(bound-uncertainty, math.Inf(-1)), 0, reason)
}

func judged(c verify.Check) verify.Check {
	c.Verdict = verify.Overall([]verify.Check{c})
	return c
}

// Sampled is an estimate, nearly normal, from independent runs.
type Sampled struct {
	Value, SE float64
	Runs      int
	// Systematic bounds any error that more runs would not shrink, on either side.
	Systematic float64
}

// Mean returns the mean of independent values, with its standard error.
func Mean(sample []float64) Sampled { return MeanOf(stats.Of(sample)) }

// MeanOf is [Mean] for a sample that was summed up as it came.
func MeanOf(m interface {
	N() int
	Mean() float64
	SE() float64
}) Sampled {
	return Sampled{Value: m.Mean(), SE: m.SE(), Runs: m.N()}
}

// SameMean compares the means of two independent samples of one size.
// The resolution is a fraction of the second one's standard deviation.
func SameMean(name string, a, b []float64, resolution float64) verify.Check {
	x, y := stats.Of(a), stats.Of(b)
	mean := Sampled{Value: x.Mean(), SE: math.Hypot(x.SE(), y.SE()), Runs: x.N()}
	return mean.Agrees(name, y.Mean(), resolution*y.SD())
}

func (s Sampled) compare(name string, want float64, oneSided bool) verify.Check {
	z := stats.Critical(evidence.Alpha, s.Runs)
	reason := fmt.Sprintf("%.1f standard errors of %d runs", z, s.Runs)
	if s.Systematic > 0 {
		reason += fmt.Sprintf(", plus a systematic error of %.2g", s.Systematic)
	}
	return judged(verify.Check{
		Name: name, Got: s.Value, Want: want, Tolerance: z*s.SE + s.Systematic,
		OneSided: oneSided, Reason: reason, Statistical: true,
	})
}

// sharpened leaves a pass only if a discrepancy of this size would have been seen.
func (s Sampled) sharpened(c verify.Check, resolution float64) verify.Check {
	noise, room := c.Tolerance-s.Systematic+evidence.Power*s.SE, resolution-s.Systematic
	if c.Verdict == verify.Pass && !(noise <= room) {
		c.Verdict, c.Note = verify.Unresolved, evidence.RunsAdvice(s.Runs, noise, room)
	}
	c.Reason += fmt.Sprintf("; must detect a gap of %.2g", resolution)
	return c
}

// Agrees checks the estimate against want. It is unresolved unless a gap of
// resolution would have been seen, which takes an SE of about resolution/8.
func (s Sampled) Agrees(name string, want, resolution float64) verify.Check {
	return s.sharpened(s.compare(name, want, false), resolution)
}

// AtMost is the one-sided form of [Sampled.Agrees].
func (s Sampled) AtMost(name string, bound, resolution float64) verify.Check {
	return s.sharpened(s.compare(name, bound, true), resolution)
}

// Below passes if the estimate is significantly below the bound, fails if it is
// significantly above, and is otherwise unresolved.
func (s Sampled) Below(name string, bound float64) verify.Check {
	c := s.compare(name, bound, true)
	if gap := bound - s.Value; c.Verdict == verify.Pass && gap <= c.Tolerance {
		c.Verdict = verify.Unresolved
		c.Note = evidence.RunsAdvice(s.Runs, c.Tolerance-s.Systematic+evidence.Power*s.SE, math.Abs(gap)-s.Systematic)
	}
	return c
}

// SameLaw checks that two independent samples have one distribution, by their
// Kolmogorov–Smirnov distance. It is unresolved unless it would have seen a gap
// of resolution between the distribution functions.
func SameLaw(name string, a, b []float64, resolution float64) verify.Check {
	c := judged(verify.Check{
		Name: name, Got: stats.KSDistance(a, b), Tolerance: stats.KSCritical(evidence.Alpha, len(a), len(b)),
		OneSided: true, Statistical: true,
		Reason: fmt.Sprintf("the Kolmogorov–Smirnov bound for %d and %d runs", len(a), len(b)),
	})
	se := math.Sqrt(1/float64(len(a))+1/float64(len(b))) / 2 // of the gap at one point, at most
	return Sampled{SE: se, Runs: min(len(a), len(b))}.sharpened(c, resolution)
}

// ByTier returns the setting for the tier that is running.
func ByTier[T any](env verify.Env, quick, full T) T {
	if env.Full {
		return full
	}
	return quick
}

// Seed returns an independent seed for one labelled part of a claim.
func Seed(env verify.Env, label string) uint64 { return rng.New(env.Seed, rng.Key(label)).Uint64() }
