package theory_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/margincheck/margincheck/internal/reference"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
)

func TestSmoothPoliciesMatchTheReference(t *testing.T) {
	t.Parallel()
	cases, err := reference.Load[[]reference.LimitCase]("smooth.json")
	if err != nil || len(cases) == 0 {
		t.Fatalf("%d cases, error %v", len(cases), err)
	}
	for _, c := range cases {
		limit, err := theory.Limit(t.Context(), problemOf(t, c.Setting), c.Times())
		if err != nil {
			t.Fatal(err)
		}
		for i, row := range c.Rows {
			want := model.Point{
				Overlap: row["m"], Norm2: row["q"], Error: row["error"], Queries: row["queries"],
				Mistakes: row["mistakes"],
			}
			requireClose(t, limit.Points[i], want, model.Quantities()[:model.Cost]...)
			for _, q := range model.Quantities() {
				if estimate := limit.Errors[i].Get(q); !(estimate >= 1e-10*math.Abs(limit.Points[i].Get(q))) {
					t.Errorf("%+v: the error of %s is put at %g, below the tolerance", c.Setting, q, estimate)
				}
			}
		}
	}
}

// Each policy has a p or a 1 − p that is mostly rounding, somewhere that matters.
func TestRoundingOfAPolicyTakesLittleWork(t *testing.T) {
	t.Parallel()
	for policy, horizon := range map[string]float64{
		"exp:1": 1e8, "cesa-bianchi:1e9": 1e6, "expr:1-normcdf(abs(margin)+6)": 1e10,
	} {
		if _, err := (theory.Options{MaxWork: 5e6}).Limit(t.Context(), problemOf(t, reference.Setting{Policy: policy}),
			[]float64{horizon}); err != nil {
			t.Errorf("%s: %v", policy, err)
		}
	}
	noisy := limitAt(t, problemOf(t, reference.Setting{Policy: "expr:1-normcdf(abs(margin)+6)"}), 1e10)
	exact := limitAt(t, problemOf(t, reference.Setting{Policy: "expr:normcdf(-abs(margin)-6)"}), 1e10)
	if !(math.Abs(noisy.Error/exact.Error-1) < 1e-6) {
		t.Errorf("the error is %.10g, and %.10g without the rounding", noisy.Error, exact.Error)
	}
}

func TestWorkIsLimitedAndReported(t *testing.T) {
	var shown []float64
	o := theory.Options{MaxWork: 4e5, Progress: func(fraction float64) { shown = append(shown, fraction) }}
	p := problemOf(t, reference.Setting{Policy: "expr:sin(100*margin) > 0"})
	if _, err := o.Limit(t.Context(), p, []float64{10}); !errors.Is(err, model.ErrNoAnswer) ||
		!strings.Contains(err.Error(), "limit on work") {
		t.Errorf("got %v", err)
	}
	if len(shown) < 2 || !slices.IsSorted(shown) || !(shown[len(shown)-1] > 0.5 && shown[len(shown)-1] <= 1) {
		t.Errorf("the progress was %v", shown)
	}
	mixed := p
	mixed.Mixture = &model.Mixture{Variances: []float64{1}, Weights: []float64{1}, Means: [][]float64{{1}}}
	if _, err := o.Limit(t.Context(), mixed, []float64{10}); !errors.Is(err, model.ErrNoAnswer) ||
		!strings.Contains(err.Error(), "limit on work") {
		t.Errorf("on a mixture: got %v", err)
	}
	if spreads, err := o.Fluctuations(t.Context(), p, []float64{10}); err != nil ||
		!math.IsNaN(spreads[0].SD(model.Error, 1)) {
		t.Errorf("past the limit the spread is %v, with the error %v", spreads, err)
	}
}

func TestTheCovarianceOfManyGroupsCountsAsWork(t *testing.T) {
	p := problemOf(t, reference.Setting{Policy: "all", Spectrum: "power:1,64"})
	if spreads, err := (theory.Options{MaxWork: 1e5}).Fluctuations(t.Context(), p, []float64{1}); err != nil ||
		!math.IsNaN(spreads[0].SD(model.Error, 1)) {
		t.Errorf("past the limit the spread is %v, with the error %v", spreads, err)
	}
}

// Progress follows ln(1 + t). A limit is solved twice, and its first solution takes most of the work.
func TestProgressRunsFromZeroToOne(t *testing.T) {
	var shown []float64
	o, p, times := theory.Options{
		Progress: func(fraction float64) { shown = append(shown, fraction) },
	}, adatronWith(model.All{}), []float64{30}
	for name, solve := range map[string]func() error{
		"limit":  func() error { _, err := o.Limit(t.Context(), p, times); return err },
		"spread": func() error { _, err := o.Fluctuations(t.Context(), p, times); return err },
	} {
		shown = []float64{0}
		if err := solve(); err != nil {
			t.Fatal(err)
		}
		shown = append(shown, 1) // A step is reported as it begins.
		for i := 1; i < len(shown); i++ {
			if rise := shown[i] - shown[i-1]; !(0 <= rise && rise < 0.1) {
				t.Errorf("%s: it went from %g to %g", name, shown[i-1], shown[i])
			}
		}
	}
}

func TestPathOnASwitchIsRefusedIfRunsLeaveIt(t *testing.T) {
	t.Parallel()
	type setting = reference.Setting
	undeclared := adatronWith(when(func(s model.State, _ float64) bool { return s.Norm2 <= 1 }))
	undeclared.Eta = 2
	problems := []model.Problem{undeclared}
	for _, s := range []setting{
		{Policy: "expr:q <= 1", Eta: 2},
		{Policy: "expr:q <= 1", Eta: 2, Spectrum: "1:1"},
		{Policy: "expr:t < 1 or (t > 2 and q > 1)", Eta: 2},
		{Policy: "all", Rule: "expr:max(-h, 0)*(q <= 1)", Eta: 2},
		{Policy: "expr:q >= 1", Rule: "hebb"},
		{Policy: "expr:queries > 0 or t == 0"},
		{
			Policy:  "expr:queries > 0 or t == 0",
			Mixture: &model.Mixture{Variances: []float64{1}, Weights: []float64{1}, Means: [][]float64{{1}}},
		},
		{Policy: "expr:(queries > 0 and t > 1) or t == 0"},
		{Policy: "expr:t == 0 or abs(margin) < 2*queries/t"},
		{Policy: "expr:min(1, sqrt(queries) + (t == 0))"},
		{Policy: "expr:0.5*(queries >= t/2)"},
	} {
		problems = append(problems, problemOf(t, s))
	}
	for _, p := range problems {
		if _, err := theory.Limit(t.Context(), p, []float64{10}); !errors.Is(err, model.ErrNoAnswer) ||
			!strings.Contains(err.Error(), "lies on a switch") {
			t.Errorf("%v under %v: got %v", p.Rule, p.Policy, err)
		}
	}
	for policy, queries := range map[string]float64{
		"queries < 2": 2, "queries >= 0": 3, "t > 0": 3, "queries > 0": 0, "queries <= t": 3,
		"0.5*(queries <= t/2)": 1.5,
		"q <= 1":               3, "q < 1": 0, "m >= 0": 3, "t > 1 and error <= 0.5": 2,
		"t == 0 or abs(margin) < queries/t": 0,
	} {
		requireClose(t, limitAt(t, problemOf(t, setting{Policy: "expr:" + policy}), 3),
			model.Point{Queries: queries}, model.Queries)
	}
}
