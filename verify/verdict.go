package verify

import "math"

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

// Check is one comparison of two sides.
type Check struct {
	Name      string
	Got, Want float64
	Tolerance float64
	OneSided  bool   // only Got > Want + Tolerance disagrees
	Reason    string // where the tolerance comes from
	// Statistical marks a check that a correct build fails with a small, stated chance.
	Statistical bool
	Verdict     Verdict
	Note        string // for an unresolved check, what would settle it
	// Study is the convergence study that the check belongs to, if any.
	Study *Study `json:"-"`
	// Headline, on one check of a claim, sums up the claim for people.
	Headline *Headline `json:"-"`
}

// Headline holds the numbers of a main result as d grows. No verdict rests on it.
type Headline struct {
	Title string // what is shown, in words
	Dims  []int
	Rows  []Trend
}

// Trend is one measured number at each of a [Headline]'s dimensions, beside the theory's.
type Trend struct {
	Name    string
	Got, SE []float64
	Want    float64
}

// Add appends the value at the next dimension.
func (t *Trend) Add(got, se float64) { t.Got, t.SE = append(t.Got, got), append(t.SE, se) }

// strain is the share of its tolerance that a check uses.
func (c Check) strain() float64 {
	gap := c.Got - c.Want
	if !c.OneSided {
		gap = math.Abs(gap)
	}
	if gap == 0 {
		return 0
	}
	return gap / c.Tolerance
}

// Overall returns the worst verdict of the checks, and [Fail] if there is none.
func Overall(checks []Check) Verdict {
	if len(checks) == 0 {
		return Fail
	}
	verdict := Pass
	for _, c := range checks {
		verdict = verdict.And(c.Verdict)
	}
	return verdict
}
