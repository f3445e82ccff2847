// Package draw makes legal problems out of uniform numbers, for the property
// tests and the calibration of the judge. Smaller numbers give simpler problems.
package draw

import (
	"context"
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/catalog"
	"github.com/margincheck/margincheck/model"
)

// Source returns numbers that are uniform on (0, 1).
type Source func() float64

func (s Source) between(lo, hi float64) float64 { return lo + (hi-lo)*s() }

// scale is uniform in the logarithm. It keeps three digits, so that a problem is easy to retype.
func (s Source) scale(simplest, other float64) float64 {
	x := simplest * math.Pow(other/simplest, s())
	unit := math.Pow(10, 2-math.Floor(math.Log10(x)))
	return math.Round(x*unit) / unit
}

// OneOf returns one of the choices, each as likely as another.
func OneOf[T any](s Source, choices ...T) T { return choices[int(s()*float64(len(choices)))] }

// Problem draws a problem. Each of these features is present about half the
// time, and a mixture, which excludes most others, a quarter of the time.
func Problem(s Source, features model.Feature) model.Problem {
	p := model.Problem{Eta: s.scale(2, 0.1), Delta: s.scale(0.49, 0.01), Q0: s.scale(1, OneOf(s, 10, 0.1, 1e4, 1e-4))}
	has := func(f model.Feature) bool { return features&f != 0 && s() > 0.5 }
	if has(model.Mixed) && s() > 0.5 {
		p.Mixture, features = s.mixture(), features&(model.VaryingRate|model.Decaying)
	} else {
		p.M0 = math.Sqrt(p.Q0) * OneOf(s, 0, s.between(0, 0.9), 1-s.scale(0.1, 0.005), s.between(0, -0.99))
	}
	if has(model.Flips) {
		p.Noise.Flip = s.scale(0.01, 0.4)
	}
	if has(model.Probit) {
		p.Noise.Sigma = s.scale(0.05, 2)
	}
	if has(model.VaryingRate) {
		p.Rate = model.Anneal{Tau: s.scale(10, 0.1), Power: OneOf(s, 1, 0.5)}
	}
	if has(model.Decaying) {
		p.Decay = s.scale(0.001, 0.3)
	}
	if has(model.Anisotropic) {
		p.Spectrum = s.spectrum()
	}
	return s.withPolicy(s.withRule(p, has(model.StatefulRule)))
}

func (s Source) withRule(p model.Problem, stateful bool) model.Problem {
	corner := s.scale(0.1, 2)
	rules := []string{"adatron", "perceptron", "hebb", "logistic", "hinge",
		fmt.Sprintf("expr:min(max(%g - h, 0), %g)", corner, s.scale(1, 0.1)),
		fmt.Sprintf("expr:1/(1 + exp(h/%g))", corner),
	}
	if stateful {
		rules = []string{
			fmt.Sprintf("expr:(h < 0)/(1 + t/%g)", corner), fmt.Sprintf("expr:max(%g*sqrt(q) - h, 0)/2", corner/4),
		}
		if p.M0 > 0.1*math.Sqrt(p.Q0) && p.Eta <= 1 {
			rules = append(rules, "kinouchi-caticha")
		}
	}
	return must(catalog.WithSetting(p, catalog.Setting{Rule: OneOf(s, rules...)}))
}

// spectrum has variances of at most 1, so that no η up to 2 diverges.
func (s Source) spectrum() *model.Spectrum {
	groups := []model.Group{{Variance: 1, Share: 1, Teacher: 1}}
	for range OneOf(s, 1, 2, 3) {
		groups = append(groups,
			model.Group{Variance: s.scale(1, 0.05), Share: s.scale(1, 0.3), Teacher: s.scale(1, OneOf(s, 0.1, 10))})
	}
	return &model.Spectrum{Groups: groups}
}

func (s Source) mixture() *model.Mixture {
	weight := s.scale(0.5, 0.1)
	mean := func() []float64 { return []float64{s.between(0, 1), s.between(-1, 1)} }
	return &model.Mixture{
		Variances: []float64{1, s.scale(1, 0.1)},
		Weights:   []float64{weight, 1 - weight},
		Means:     [][]float64{mean(), mean()},
	}
}

// withPolicy draws policies that are dense or sparse, sharp or smooth, and that read the time or the state.
func (s Source) withPolicy(p model.Problem) model.Problem {
	width, when := s.scale(3, 0.05), s.scale(0.1, 3)
	k := width * math.Sqrt(p.Q0)
	policies := []string{
		"all",
		fmt.Sprintf("random:%g", s.scale(1, 1e-4)),
		fmt.Sprintf("inner:%.3g", k),
		fmt.Sprintf("inner:%.3g", k/100),
		fmt.Sprintf("band:%.3g,%.3g", k/2, k),
		fmt.Sprintf("k-over-t:%.3g", k),
		fmt.Sprintf("cesa-bianchi:%.3g", k),
		fmt.Sprintf("exp:%.3g", 1/k),
		fmt.Sprintf("expr:1/(1 + exp(4*(abs(margin)/%.3g - 1)))", k),
		fmt.Sprintf("expr:0 < margin < %.3g/(1 + t)", k),
		fmt.Sprintf("expr:t < %g ? 0.5 : abs(margin) < %.3g", when, k),
		fmt.Sprintf("expr:abs(margin) < %g*sqrt(q)", width),
		fmt.Sprintf("expr:exp(-queries/%g)", when),
		fmt.Sprintf("expr:queries < %g and abs(margin) < %.3g", when, k),
	}
	if p.Mixture == nil { // These read the teacher.
		policies = append(policies, "myopic-cost", fmt.Sprintf("expr:abs(margin) < %.3g*error", 2*k))
	}
	p, _, err := catalog.WithPolicy(context.Background(), p, OneOf(s, policies...), 1)
	return must(p, err)
}
