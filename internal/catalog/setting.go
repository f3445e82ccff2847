package catalog

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/policy/formula"
	"github.com/margincheck/margincheck/model"
)

// Setting holds, as text, the parts of a problem that are not plain numbers. An
// empty field leaves that part as it is.
type Setting struct {
	Rule        string // a name, or a gain such as "expr:max(1 - h, 0)"
	LabelNoise  string // "none", "flip:RHO", "probit:SIGMA", or both with a comma
	EtaSchedule string // "constant", "anneal:TAU[,POWER]" or "expr:TEXT", the rate in t and eta
	Spectrum    string // "V:F[:B],…" or "power:ALPHA,N"

	Horizon float64 // the T that a formula may read, or 0 if there is none
}

// WithSetting returns the problem in this setting. Set its numbers first, since a formula may
// read them, and call [WithPolicy] after, since a policy may depend on the setting.
// It is WithPolicy that checks the ranges of the numbers.
func WithSetting(p model.Problem, s Setting) (_ model.Problem, err error) {
	if s.LabelNoise != "" {
		p.Noise, err = parseNoise(s.LabelNoise)
	}
	if err == nil && s.EtaSchedule != "" {
		p.Rate, err = parseRate(p, s.EtaSchedule, s.Horizon)
	}
	if err == nil && s.Spectrum != "" {
		p.Spectrum, err = parseSpectrum(s.Spectrum)
	}
	if err == nil && s.Rule != "" {
		p.Rule, err = ruleFor(p, s.Rule, s.Horizon)
	}
	if err != nil {
		return model.Problem{}, err
	}
	return p, nil
}

func ruleFor(p model.Problem, name string, horizon float64) (model.Rule, error) {
	if kind, argument := cutName(name); kind == "expr" {
		return formulaRule(p, name, argument, horizon)
	}
	var names []string
	for _, rule := range []model.Rule{
		model.Adatron{}, model.Perceptron{}, model.Hebb{}, model.Logistic{},
		model.Hinge{}, model.KinouchiCaticha{Noise: p.Noise},
	} {
		if strings.EqualFold(fmt.Sprint(rule), strings.TrimSpace(name)) {
			return rule, nil
		}
		names = append(names, fmt.Sprint(rule))
	}
	return nil, fail.Param("rule", strconv.Quote(name),
		"unknown; the rules are %s, expr:TEXT", strings.Join(names, ", "))
}

// cutName splits "name:argument", and puts the name in lower case.
func cutName(text string) (name, argument string) {
	name, argument, _ = strings.Cut(text, ":")
	return strings.ToLower(strings.TrimSpace(name)), argument
}

// splitNumbers returns the fields of text, or nil unless all are finite numbers.
func splitNumbers(text, separator string) (values []float64) {
	for field := range strings.SplitSeq(text, separator) {
		x, err := strconv.ParseFloat(strings.TrimSpace(field), 64)
		if err != nil || !numeric.Finite(x) {
			return nil
		}
		values = append(values, x)
	}
	return values
}

func parseNoise(text string) (noise model.Noise, _ error) {
	if strings.EqualFold(strings.TrimSpace(text), "none") {
		return noise, nil
	}
	unset := map[string]*float64{"flip": &noise.Flip, "probit": &noise.Sigma}
	for part := range strings.SplitSeq(text, ",") {
		name, argument := cutName(part)
		x := splitNumbers(argument, ",")
		if unset[name] == nil || len(x) != 1 {
			return noise, fail.Param("label-noise", strconv.Quote(text),
				"write it as none, flip:RHO, probit:SIGMA or flip:RHO,probit:SIGMA")
		}
		*unset[name] = x[0]
		delete(unset, name)
	}
	return noise, nil
}

func parseRate(p model.Problem, text string, horizon float64) (model.Rate, error) {
	name, argument := cutName(text)
	switch x := splitNumbers(argument, ","); {
	case name == "expr":
		return formulaRate(p, text, argument, horizon)
	case name == "constant" && argument == "":
		return nil, nil
	case name == "anneal" && len(x) == 1:
		return model.Anneal{Tau: x[0], Power: 1}, nil
	case name == "anneal" && len(x) == 2:
		return model.Anneal{Tau: x[0], Power: x[1]}, nil
	}
	return nil, fail.Param("eta-schedule", strconv.Quote(text), "write it as constant, anneal:TAU[,POWER] or expr:TEXT")
}

func parseSpectrum(text string) (*model.Spectrum, error) {
	quoted := fmt.Sprintf("%.100q", text)
	if name, argument := cutName(text); name == "power" {
		x := splitNumbers(argument, ",")
		if len(x) != 2 || x[1] < 1 || x[1] > 1e4 || x[1] != math.Floor(x[1]) {
			return nil, fail.Param("spectrum", quoted,
				"write it as power:ALPHA,N, with a whole number N of groups from 1 to 256")
		}
		return powerLaw(x[0], int(x[1])), nil
	}
	var s model.Spectrum
	for part := range strings.SplitSeq(text, ",") {
		x := splitNumbers(part, ":")
		if len(x) != 2 && len(x) != 3 {
			return nil, fail.Param("spectrum", quoted, "write it as power:ALPHA,N, or as V:F[:B],… "+
				"for groups of variance V, share F and teacher's mean square B")
		}
		x = append(x, 1)
		s.Groups = append(s.Groups, model.Group{Variance: x[0], Share: x[1], Teacher: x[2]})
	}
	return &s, nil
}

// powerLaw returns n equal groups with variances in proportion to j^(−α), and of mean 1.
func powerLaw(alpha float64, n int) *model.Spectrum {
	var mean float64
	for j := range n {
		mean += math.Pow(float64(j+1), -alpha) / float64(n)
	}
	groups := make([]model.Group, n)
	for j := range groups {
		groups[j] = model.Group{Variance: math.Pow(float64(j+1), -alpha) / mean, Share: 1 / float64(n), Teacher: 1}
	}
	return &model.Spectrum{Groups: groups}
}

// constants returns what a formula may read of a problem. One with no η has no Δ either.
func constants(p model.Problem, horizon float64) formula.Constants {
	c := formula.Constants{Delta: p.Delta, Eta: p.Eta, Horizon: cmp.Or(horizon, math.NaN())}
	if p.Eta == 0 {
		c.Delta, c.Eta = math.NaN(), math.NaN()
	}
	return c
}

func formulaRule(p model.Problem, text, argument string, horizon float64) (_ model.Rule, err error) {
	p.Rule, err = formula.CompileRule(argument, constants(p, horizon))
	if err == nil && p.ValidateLearner() == nil { // Otherwise there is no start.
		err = formula.CheckAt(p.Rule, p.Start())
	}
	if err != nil {
		return nil, formulaError("rule", text, err)
	}
	return p.Rule, nil
}

func formulaRate(p model.Problem, text, argument string, horizon float64) (_ model.Rate, err error) {
	if p.Rate, err = formula.CompileRate(argument, constants(p, horizon)); err != nil {
		return nil, formulaError("eta-schedule", text, err)
	}
	if p.Eta > 0 {
		_, err = p.EtaAt(0)
	}
	return p.Rate, err
}

func formulaError(param, text string, err error) error {
	return fail.Param(param, fmt.Sprintf("%.100q", text), "%v", err)
}
