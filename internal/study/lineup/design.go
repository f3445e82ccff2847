package lineup

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files/dataset"
	"github.com/margincheck/margincheck/internal/policy/schedule"
)

// Saved is a design that a user named as a policy.
type Saved struct {
	*schedule.Design
	Path string
}

// SavedDesigns reads the designs among these policies.
func SavedDesigns(policies []string) (designs []Saved, _ error) {
	for _, e := range entries(policies) {
		saved, err := readSaved(e.policy)
		if err != nil {
			return nil, err
		}
		if saved.Design != nil {
			designs = append(designs, saved)
		}
	}
	return designs, nil
}

func readSaved(policy string) (Saved, error) {
	name, path, _ := strings.Cut(policy, ":")
	if normal(name) != "schedule" {
		return Saved{}, nil
	}
	design, err := schedule.ReadDesign(path)
	return Saved{design, path}, err
}

// PreparationOf returns the preprocessing that these designs hold for a file. Its Scaler is nil if they hold none.
func PreparationOf(designs []Saved, file *dataset.Data) (p Preparation, _ error) {
	for _, d := range designs {
		var err error
		switch {
		case d.Scaler == nil:
			continue
		case d.Scaler.Features != file.Features:
			err = fail.Invalid("%s was designed for rows of %d features, and these have %d",
				d.Path, d.Scaler.Features, file.Features)
		case d.FeatureNames != nil && file.FeatureNames != nil && !slices.Equal(d.FeatureNames, file.FeatureNames):
			err = fail.Invalid("%s was designed for the columns %.200s, in that order, and this file has others",
				d.Path, strings.Join(d.FeatureNames, ", "))
		case p.Scaler != nil && !reflect.DeepEqual(p.Scaler, d.Scaler):
			err = fail.Invalid("%s has another scaler than the design before it, so run them one at a time", d.Path)
		}
		if err != nil {
			return p, fail.Suggest(err, "to fit the preprocessing to these rows instead", "preprocess "+d.Preprocess)
		}
		p = Preparation{cmp.Or(p.Steps, d.Preprocess), d.Scaler}
	}
	return p, nil
}

// checkLearner warns if a policy is a saved design, and runs with another learner than its own.
func (b *builder) checkLearner(policy string) error {
	saved, err := readSaved(policy)
	if saved.Design == nil || saved.Learner == schedule.Describe(b.learner) {
		return err
	}
	l := saved.Learner
	b.warn(fmt.Sprintf("%s was designed for %s, η = %g, q0 = %g, rate %s, decay %g, but here it runs with %v",
		saved.Path, l.Rule, l.Eta, l.Q0, l.EtaSchedule, l.Decay, b.learner))
	return nil
}
