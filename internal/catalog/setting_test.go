package catalog_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/margincheck/margincheck/internal/catalog"
	"github.com/margincheck/margincheck/model"
)

var plainLearner = model.Problem{Rule: model.Adatron{}, Eta: 1, M0: 0.1, Q0: 1}

func TestWithSetting(t *testing.T) {
	got, err := catalog.WithSetting(plainLearner, catalog.Setting{
		Rule: "kinouchi-caticha", LabelNoise: "probit:0.5, Flip:0.1", EtaSchedule: "anneal:20", Spectrum: "power:1,2",
	})
	want := plainLearner
	want.Noise, want.Rate = model.Noise{Flip: 0.1, Sigma: 0.5}, model.Anneal{Tau: 20, Power: 1}
	want.Rule = model.KinouchiCaticha{Noise: want.Noise}
	want.Spectrum = &model.Spectrum{Groups: []model.Group{{Variance: 4.0 / 3, Share: 0.5, Teacher: 1},
		{Variance: 2.0 / 3, Share: 0.5, Teacher: 1}}}
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(1e-15, 0)); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestABadSettingNamesItsCause(t *testing.T) {
	for setting, cause := range map[catalog.Setting]string{
		{LabelNoise: "flip:0.5"}:               "below 1/2",
		{LabelNoise: "probit:-1"}:              "from 0 to 1e6",
		{LabelNoise: "flip:0.1,flip:0.2"}:      "write it as",
		{LabelNoise: "flip:0,1"}:               "write it as",
		{EtaSchedule: "anneal:0"}:              "TAU must be above 0",
		{EtaSchedule: "anneal:1,nan"}:          "write it as",
		{Spectrum: "1:1,-4:1"}:                 "group 2 has the variance -4",
		{Spectrum: "1:1:0"}:                    "teacher must be above 0",
		{Spectrum: "power:1,300"}:              "from 1 to 256",
		{Rule: "expr:sqrt(h)"}:                 "the gain is NaN at h = -1",
		{Rule: "expr:sqrt(abs(h - 3) - 1e-6)"}: "the gain is NaN at h = 3",
		{Rule: "expr:(h < 0)/t"}:               "at t = 0",
		{Rule: "expr:margin < 0"}:              "abs(h)",
		{Rule: "expr:h < T"}:                   "T is not known",
		{EtaSchedule: "expr:1/t"}:              "the rate is +Inf at t = 0",
		{EtaSchedule: "expr:eta/q"}:            "unknown name q",
		{Spectrum: "4"}:                        "write it as",
	} {
		p, err := catalog.WithSetting(plainLearner, setting)
		if err == nil {
			err = p.ValidateLearner()
		}
		if !errors.Is(err, model.ErrInvalid) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%+v: got %v, want %q", setting, err, cause)
		}
	}
}

// The rates that are refused are finite at every t > 0, so the ODE would not notice them.
func TestARateMustBeFiniteAtTheFirstSample(t *testing.T) {
	learner := model.Problem{Rule: model.Adatron{}, Eta: 1, Q0: 1}
	for text, refused := range map[string]bool{
		"abs(margin) < s; ds/dt = queried/sqrt(t)":                 true,
		"abs(margin) < s; ds/dt = log(t)/100":                      true,
		"abs(margin) < s; ds/dt = t*log(t)":                        true,
		"abs(margin) < s/1000; ds/dt = wrong ? t^-0.1 : 0":         true,
		"abs(margin) < s; ds/dt = margin < -2 ? 1/sqrt(t) : 0":     true,
		"abs(margin) < s; ds/dt = queried/sqrt(1 + t)":             false,
		"t > 1 and abs(margin) < s; ds/dt = queried ? 1/t : 0":     false,
		"abs(margin) < s/t; ds/dt = queried ? 0 : -s/sqrt(t)/1000": false,
	} {
		p, _, err := catalog.WithPolicy(t.Context(), learner, "expr:"+text+"; s(0) = 1", 2)
		if err != nil {
			t.Fatal(err)
		}
		err = p.CheckFirstRates()
		named := errors.Is(err, model.ErrInvalid) && strings.Contains(err.Error(), "variable s is") &&
			strings.Contains(err.Error(), "at t = 0 ")
		if refused && !named || !refused && err != nil {
			t.Errorf("%s: got %v", text, err)
		}
	}
}
