package study

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files/dataset"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/selftrain"
)

// maxValue bounds a feature, and a factor that scales one, so that no logit overflows.
const maxValue = 1e30

// Adaptation is a study of a user's data. Its standard errors are over the held-out rows.
type Adaptation struct {
	Study
	Warnings []error

	classes []string
}

// Adapt trains on the source, adapts to the target by each method, and scores on any held-out rows.
func (d Data) Adapt(ctx context.Context, o Options, standardised bool) (Adaptation, error) {
	if err := d.validate(o); err != nil {
		return Adaptation{}, err
	}
	a := Adaptation{classes: d.Source.ClassNames}
	scale := identity(d.Source.Features)
	if standardised {
		var constant, stray int
		scale, constant, stray = standardise(d.Source, d.Target)
		if constant == d.Source.Features {
			return a, fail.Invalid("every feature of the source is constant")
		}
		if constant > 0 {
			a.warn("features that are constant in the source, and are left out: %d", constant)
		}
		if stray > 0 {
			a.warn("%d features of the target lie over %d standard deviations from the source's mean; "+
				"check their units", stray, strayFactor)
		}
	}
	t := trial{
		Options: o, classes: len(a.classes),
		order:  rng.New(o.Seed, rng.Key("selftrain")).Uint64(),
		source: scale.sample(d.Source), target: scale.sample(d.Target), test: scale.sample(d.HeldOut),
	}
	if d.HeldOut != nil && slices.Equal(d.HeldOut.X, d.Target.X) {
		t.target.labels = d.HeldOut.Class
	}
	if stable := stableStep(t.source.points); !standardised && stable < sourceDescent.Step {
		err := fail.Invalid("the features are so large that the source's training may overshoot: "+
			"its step is %g, and they allow %.1g", sourceDescent.Step, stable)
		return a, fail.Suggest(err, "to scale them", "preprocess standardise")
	}
	switch stable := stableStep(t.target.points); {
	case t.Step <= stable:
	case stable < selftrain.Defaults().Step:
		err := fail.Invalid("the target's features are so large that a step of %g may overshoot", t.Step)
		return a, fail.Suggest(err, "if their units are right", fmt.Sprintf("step %.1g", stable/2))
	default:
		a.warn("on these features a step above %.1g may overshoot", stable)
	}
	models, err := t.run(ctx)
	if err != nil {
		return a, err
	}
	a.Rows = t.score(models)
	return a, nil
}

func (d Data) validate(o Options) error {
	if err := o.validate(); err != nil {
		return err
	}
	for i, file := range []*dataset.Data{d.Source, d.Target, d.HeldOut} {
		if file == nil {
			continue
		}
		if at := slices.IndexFunc(file.X, func(x float64) bool { return math.Abs(x) > maxValue }); at >= 0 {
			return fail.Invalid("row %d of the %s file has the value %g, past the limit of %g",
				at/file.Features+1, []string{"source", "target", "held-out"}[i], file.X[at], maxValue)
		}
	}
	work := o.work(d.Source.Rows, d.Target.Rows, d.Source.Features, len(d.Source.ClassNames))
	return o.allow(work, "use fewer rows or epochs, or leave out the nrc methods")
}

func (a *Adaptation) warn(format string, args ...any) {
	a.Warnings = append(a.Warnings, fmt.Errorf(format, args...))
}
