package verify

import (
	"cmp"
	"math"

	"github.com/margincheck/margincheck/internal/evidence"
	"github.com/margincheck/margincheck/internal/num/numeric"
)

// Verdict is the outcome of a comparison.
type Verdict string

// The verdicts.
const (
	// Pass means that the sides agree, in a test sharp enough to have seen the
	// discrepancy that it names.
	Pass Verdict = "pass"
	// Unresolved means that they agree, but the noise is too large to tell.
	Unresolved Verdict = "unresolved"
	// Fail means that they disagree, a value is NaN, or nothing was compared.
	Fail Verdict = "fail"
)

// And returns the worse of two verdicts. An unknown verdict counts as [Fail].
func (v Verdict) And(w Verdict) Verdict {
	return [...]Verdict{Pass, Unresolved, Fail}[max(v.severity(), w.severity())]
}

func (v Verdict) severity() int {
	switch v {
	case Pass:
		return 0
	case Unresolved:
		return 1
	}
	return 2
}

// Check is one comparison of two sides. Package check builds the usual kinds.
//
// Its numbers decide: it fails unless Got lies within Tolerance of Want, and all
// three are finite. Only an unresolved check may have an infinite tolerance.
type Check struct {
	Name      string
	Got, Want float64
	Tolerance float64
	OneSided  bool   // only Got > Want + Tolerance disagrees
	Reason    string // where the tolerance comes from
	// Statistical marks a check that a correct build fails with a small, stated chance.
	Statistical bool
	// Verdict may be left empty. It can make the outcome worse than the numbers say, and never better.
	Verdict Verdict
	Note    string // what was seen or, for an unresolved check, what would settle it
	// Study is the convergence study that the check belongs to, if any.
	Study *Study `json:"-"`
	// Headline, on one check of a claim, sums up the claim for people.
	Headline *evidence.Headline `json:"-"`
}

// gap is by how much the sides disagree.
func (c Check) gap() float64 {
	if c.OneSided {
		return c.Got - c.Want
	}
	return math.Abs(c.Got - c.Want)
}

// usage is the share of its tolerance that a check uses.
func (c Check) usage() float64 {
	if c.gap() == 0 {
		return 0
	}
	return c.gap() / c.Tolerance
}

// outcome returns the verdict that the numbers support.
func (c Check) outcome() Verdict {
	bounded := numeric.Finite(c.Tolerance) || c.Verdict == Unresolved
	if c == (Check{}) || !(bounded && numeric.Finite(c.gap()) && c.gap() <= c.Tolerance) {
		return Fail
	}
	return Pass.And(cmp.Or(c.Verdict, Pass))
}

// markUnresolved makes a check unresolved whatever its gap, since its tolerance does not hold.
func (c *Check) markUnresolved(note string) {
	c.Tolerance, c.Verdict, c.Note = math.Inf(1), Unresolved, note
}

// Overall returns the worst verdict that the numbers of the checks support, and [Fail] if there is none.
func Overall(checks []Check) Verdict {
	if len(checks) == 0 {
		return Fail
	}
	verdict := Pass
	for _, c := range checks {
		verdict = verdict.And(c.outcome())
	}
	return verdict
}
