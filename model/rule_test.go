package model_test

import (
	"errors"
	"math"
	"testing"

	"github.com/margincheck/margincheck/model"
)

// power has the gain scale·|h|^exponent on a mistake, and declares any degree.
type power struct{ scale, exponent, declared float64 }

func (p power) Gain(h float64) float64 { return p.scale * math.Pow(max(-h, 0), p.exponent) }
func (p power) GainDegree() float64    { return p.declared }
func (p power) Loss(h float64) float64 { return p.Gain(h) * -h / (p.exponent + 1) }

// clipped inherits methods that are not true of its own gain.
type clipped struct{ model.Adatron }

func (c clipped) Gain(h float64) float64 { return min(c.Adatron.Gain(h), 1e6) }

// table cannot be compared with ==.
type table struct {
	model.Rule
	values []float64
}

func TestSameRule(t *testing.T) {
	classes := [][]model.Rule{
		{model.Adatron{}, &model.Adatron{}, power{1, 1, 1}}, {model.Perceptron{}, &model.Perceptron{}},
		{model.Hebb{}, &model.Hebb{}}, {model.Logistic{}, &model.Logistic{}},
		{power{2, 1, 1}}, {power{1, 2, 2}}, {clipped{}, &clipped{}},
	}
	for i, class := range classes {
		for _, a := range class {
			for j, other := range classes {
				for _, b := range other {
					if got := model.SameRule(a, b); got != (i == j) {
						t.Errorf("SameRule(%#v, %#v) = %v", a, b, got)
					}
				}
			}
			for _, unknown := range []model.Rule{nil, table{a, []float64{1}}} {
				if model.SameRule(a, unknown) || model.SameRule(unknown, a) || model.SameRule(unknown, unknown) {
					t.Errorf("%#v is taken for a known rule", unknown)
				}
			}
		}
	}
}

func TestTraitsPassThroughAPointerButNotThroughEmbedding(t *testing.T) {
	if _, declared := model.Kinks(&model.Adatron{}); !declared || model.GainDegree(&model.Adatron{}) != 1 {
		t.Error("a pointer to Adatron loses its traits")
	}
	for _, rule := range []model.Rule{
		clipped{}, &clipped{}, struct{ *model.Hebb }{&model.Hebb{}}, struct{ clipped }{},
	} {
		if _, declared := model.Kinks(rule); declared || !math.IsNaN(model.GainDegree(rule)) {
			t.Errorf("%#v inherits traits", rule)
		}
	}
}

func TestAFalseDegreeIsRefused(t *testing.T) {
	for rule, valid := range map[model.Rule]bool{
		model.Adatron{}: true, model.Perceptron{}: true, model.Hebb{}: true,
		power{3, 0.5, 0.5}: true, power{1, 2, 1}: false,
	} {
		err := model.Problem{Rule: rule, Eta: 1, Q0: 1}.ValidateLearner()
		if errors.Is(err, model.ErrInvalid) == valid {
			t.Errorf("%#v: got %v", rule, err)
		}
	}
}
