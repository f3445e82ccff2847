package model

import (
	"fmt"
	"strings"
)

// maxGroups limits a [Spectrum].
const maxGroups = 256

// Spectrum is a diagonal covariance C of the inputs, by groups of coordinates.
// With it m = wᵀCβ/d and q = wᵀCw/d, and βᵀCβ = d. The margin and the teacher's
// field then have their isotropic joint law, so every policy keeps its meaning.
//
// A run starts at w = m0 β + v, where v is at right angles to β within each
// group, and has the same mean square in all.
type Spectrum struct {
	Groups []Group // from 1 to 256
	Name   string  // optional: what String returns
}

// Group is a set of coordinates with one variance.
type Group struct {
	Variance float64 // v, from 1e-12 to 1e12
	Share    float64 // f > 0, of the coordinates
	Teacher  float64 // B ≥ 0, the teacher's mean square here
}

// Normalised returns a copy of the groups, with the shares scaled to Σ f = 1 and
// then the teacher to Σ f v B = 1. The variances stay as they are.
func (s Spectrum) Normalised() []Group {
	var shares, power float64
	for _, g := range s.Groups {
		shares += g.Share
		power += g.Share * g.Variance * g.Teacher
	}
	groups := make([]Group, len(s.Groups))
	for i, g := range s.Groups {
		groups[i] = Group{g.Variance, g.Share / shares, g.Teacher * shares / power}
	}
	return groups
}

// String returns the Name, or else the groups as "V:F:B,…", or their number if there are many.
func (s Spectrum) String() string {
	if s.Name != "" {
		return s.Name
	}
	if len(s.Groups) > 6 || len(s.Groups) == 0 {
		return fmt.Sprintf("of %d groups", len(s.Groups))
	}
	parts := make([]string, len(s.Groups))
	for i, g := range s.Groups {
		parts[i] = fmt.Sprintf("%g:%g", g.Variance, g.Share)
		if g.Teacher != 1 {
			parts[i] += fmt.Sprintf(":%g", g.Teacher)
		}
	}
	return strings.Join(parts, ",")
}

// Validate reports the first group out of range, or a teacher that is 0 in all.
func (s Spectrum) Validate() error {
	const bound = 1e12
	inRange := func(x float64) bool { return 1/bound <= x && x <= bound }
	refuse := func(format string, args ...any) error {
		return require(false, "spectrum", s, fmt.Sprintf(format, args...))
	}
	if len(s.Groups) < 1 || len(s.Groups) > maxGroups {
		return refuse("needs from 1 to %d groups", maxGroups)
	}
	taught := false
	for i, g := range s.Groups {
		switch {
		case !inRange(g.Variance):
			return refuse("group %d has the variance %g, which must be from 1e-12 to 1e12", i+1, g.Variance)
		case !inRange(g.Share):
			return refuse("group %d has the share %g, which must be from 1e-12 to 1e12", i+1, g.Share)
		case g.Teacher != 0 && !inRange(g.Teacher):
			return refuse("in group %d the teacher's mean square is %g, which must be 0, or from 1e-12 to 1e12",
				i+1, g.Teacher)
		}
		taught = taught || g.Teacher > 0
	}
	return require(taught, "spectrum", s, "the teacher must be above 0 in some group")
}
