// Package lineup turns the policies and the file that a user names into the
// inputs of a comparison. It joins package catalog to package stream, which must
// not import it.
package lineup

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/margincheck/margincheck/internal/catalog"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim/stream"
)

// The names that only a lineup knows.
const (
	Baselines = "baselines" // stands for [catalog.Baselines]
	Designed  = "designed"  // a schedule that is optimised for the source
)

// Request is a comparison as a user names it.
type Request struct {
	Source stream.Source
	Rows   int // in the stream of which the source is a pilot, or 0 if the source is the stream
	// Policies are names, each with an optional label and an optional learner: [LABEL=]NAME[@RULE[:ETA]].
	Policies []string
	Deltas   []float64
	// Problem and Setting give the shared learner.
	Problem model.Problem
	Setting catalog.Setting
	// CustomaryStart starts the perceptron at w = 0, whatever the problem's Q0.
	CustomaryStart bool
}

// Lineup is what [stream.Compare] needs. Every first-order method carries its learner.
type Lineup struct {
	Learner  stream.Learner // the shared one, at the first price
	Contests []stream.Contest
	Labels   []string // for each family of a contest, empty if it has none
	// Undesigned points to the methods named [Designed], whose Policy is for the caller to replace.
	Undesigned []Undesigned
	Warnings   []string // for the user
}

// Undesigned is a method in a contest at this price.
type Undesigned struct {
	*stream.Method
	Delta float64
}

// New returns a contest among the policies at each price. A policy that is named
// without its parameter gets a grid, and "all" is added if it is missing.
func New(ctx context.Context, r Request) (Lineup, error) {
	var l Lineup
	list := entries(r.Policies)
	for _, e := range list {
		if e.label != "" && slices.Contains(l.Labels, e.label) {
			return Lineup{}, fail.Param("policy", strconv.Quote(e.label+"=…"),
				"one name cannot stand for several policies")
		}
		l.Labels = append(l.Labels, e.label)
	}
	for i, delta := range r.Deltas {
		if err := ctx.Err(); err != nil {
			return Lineup{}, err
		}
		r.Problem.Delta = delta
		shared, err := r.builder(&l, "")
		if err != nil {
			return Lineup{}, err
		}
		if i == 0 {
			l.Learner = shared.learner
		}
		contest := stream.Contest{Delta: delta, Families: make([]stream.Family, len(list))}
		for k, e := range list {
			b := shared
			if e.learner != "" {
				if b, err = r.builder(&l, e.learner); err != nil {
					return Lineup{}, err
				}
			}
			family, err := b.family(ctx, e.policy)
			if err != nil {
				return Lineup{}, err
			}
			contest.Families[k] = family
			if normal(e.policy) == Designed {
				l.Undesigned = append(l.Undesigned, Undesigned{&contest.Families[k].Method, delta})
			}
		}
		l.Contests = append(l.Contests, contest)
	}
	return l, nil
}

// entry is a policy, with its label and the RULE[:ETA] of its own learner, if it has them.
type entry struct{ label, policy, learner string }

func entries(policies []string) (list []entry) {
	for _, text := range policies {
		label, text := catalog.CutLabel(text)
		e := entry{label: label, policy: text}
		if at := strings.LastIndex(text, "@"); at >= 0 && !namesFile(e.policy) && strings.TrimSpace(text[at+1:]) != "" {
			e = entry{label, strings.TrimSpace(text[:at]), strings.TrimSpace(text[at+1:])}
		}
		names := []string{e.policy}
		if normal(e.policy) == Baselines {
			names = catalog.Baselines()
		}
		for _, name := range names {
			list = append(list, entry{label, name, e.learner})
		}
	}
	if !slices.ContainsFunc(list, func(e entry) bool { return normal(e.policy) == "all" }) {
		list = append(list, entry{policy: "all"})
	}
	return list
}

// namesFile reports whether the whole text is a schedule that exists, whose path may hold an @.
func namesFile(text string) bool {
	name, path, _ := strings.Cut(text, ":")
	_, err := os.Stat(strings.TrimSpace(path))
	return normal(name) == "schedule" && err == nil
}

func normal(text string) string { return strings.ToLower(strings.TrimSpace(text)) }

// builder makes the methods of one learner at one price.
type builder struct {
	lineup  *Lineup
	problem model.Problem
	horizon float64
	learner stream.Learner
	suffix  string // "@RULE[:ETA]", for a learner that is not the shared one
}

func (b *builder) family(ctx context.Context, text string) (stream.Family, error) {
	named, err := catalog.NewFamily(text, b.problem, b.horizon)
	if err != nil {
		return stream.Family{}, err
	}
	at := func(values []float64) (stream.Method, error) {
		method, err := b.method(ctx, named.Text(values))
		method.Name += b.suffix
		if !method.SecondOrder() || b.suffix != "" {
			method.Learner = &b.learner
		}
		return method, err
	}
	example, err := at(named.First())
	err = cmp.Or(err, b.checkLearner(text))
	family := stream.Family{Method: example}
	if named.Tunable() {
		family.At, family.Parameters, family.Complete = at, named.Parameters, named.BuiltIn
	}
	return family, err
}

var ridgeMethods = map[string]func(float64) stream.Method{
	"bbq": stream.BBQ, "bbq-dogma": stream.DogmaBBQ, "dgs": stream.DGS,
}

func (b *builder) method(ctx context.Context, text string) (stream.Method, error) {
	name, argument, _ := strings.Cut(text, ":")
	name, argument = normal(name), normal(argument)
	value, notNumber := strconv.ParseFloat(argument, 64)
	switch ridge, secondOrder := ridgeMethods[name]; {
	case normal(text) == Designed:
		return stream.Method{Name: Designed, Policy: model.All{}}, nil
	case name == Designed || name == Baselines:
		return stream.Method{}, fail.Param("policy", strconv.Quote(text), "%s takes no parameter", name)
	case name == "dgs" && argument == "original":
		return stream.OriginalDGS(), nil
	case secondOrder && notNumber != nil:
		return stream.Method{}, fail.Param("policy", strconv.Quote(text),
			"write it as bbq:KAPPA, bbq-dogma:KAPPA, dgs:ALPHA or dgs:original, or as %s to tune it", name)
	case secondOrder:
		return ridge(value), nil
	}
	p, warnings, err := catalog.WithPolicy(ctx, b.problem, text, b.horizon)
	b.warn(warnings...)
	return stream.Method{Name: text, Policy: p.Policy, Adaptive: p.Adaptive}, err
}

func (b *builder) warn(warnings ...string) {
	for _, warning := range warnings {
		if !slices.Contains(b.lineup.Warnings, warning) {
			b.lineup.Warnings = append(b.lineup.Warnings, warning)
		}
	}
}

// builder returns the builder for a policy's own learner, RULE[:ETA], or for the shared one if own is empty.
func (r Request) builder(l *Lineup, own string) (*builder, error) {
	rows, d := r.Source.Shape()
	b := &builder{lineup: l, horizon: float64(cmp.Or(r.Rows, rows)) / float64(d)}
	p, setting := r.Problem, r.Setting
	p.Q0 = cmp.Or(p.Q0, 1) // A problem cannot start at w = 0.
	setting.Horizon, setting.Rule = b.horizon, cmp.Or(own, setting.Rule)
	var err error
	b.problem, err = catalog.WithSetting(p, setting)
	if colon := strings.LastIndex(own, ":"); err != nil && colon >= 0 { // A formula may itself end in :NUMBER.
		if eta, notNumber := strconv.ParseFloat(strings.TrimSpace(own[colon+1:]), 64); notNumber == nil {
			p.Eta, setting.Rule = eta, own[:colon]
			b.problem, err = catalog.WithSetting(p, setting)
		}
	}
	if err == nil {
		err = r.setLearner(b)
	}
	if own == "" {
		return b, err
	}
	b.suffix = "@" + own
	if bad, ok := errors.AsType[*model.ParamError](err); ok && (bad.Param == "rule" || bad.Param == "eta") {
		err = fail.Param("policy", strconv.Quote("…"+b.suffix), "in NAME@RULE[:ETA], %s %v: %s",
			strings.ToUpper(bad.Param), bad.Value, bad.Reason)
	}
	return b, err
}

func (r Request) setLearner(b *builder) error {
	p := b.problem
	b.learner = stream.LearnerOf(p)
	if r.Problem.Q0 == 0 || r.CustomaryStart && model.SameRule(p.Rule, model.Perceptron{}) {
		b.learner.Q0 = 0
	}
	if g, _ := r.Source.(stream.Gaussian); p.Noise != g.Noise {
		return fail.Param("label-noise", p.Noise, "corrupts a teacher's labels, and a file has no teacher: "+
			"its labels are used as they are, with whatever noise they hold")
	}
	return cmp.Or(stream.Validate(r.Source, nil, stream.Options{Learner: b.learner, Shuffles: 1}), p.ValidateLearner(),
		p.Only("stream", model.Flips|model.Probit|model.VaryingRate|model.Decaying|model.StatefulRule))
}
