package file

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/boundary"
	"github.com/margincheck/margincheck/internal/files"
)

const (
	formatName    = "margincheck boundary"
	formatVersion = 1
)

// Saved is what a boundary file holds.
type Saved struct {
	Model   boundary.Model
	Columns Columns // how the fitted table was read, as defaults for new ones
}

// layout is version 1. Numbers are pointers so that a null is not read as 0.
type layout struct {
	Format      string          `json:"format"`
	Version     int             `json:"version"`
	Precision   string          `json:"precision"`
	Columns     Columns         `json:"columns"`
	Binning     boundary.Scheme `json:"binning"`
	Levels      int             `json:"levels"`
	Bins        int             `json:"bins"`
	Rules       []storedRule    `json:"rules"`
	Uncertainty [][]*float64    `json:"uncertainty_edges"`
	Score       [][]*float64    `json:"score_edges"`
}

type storedRule struct {
	Method    boundary.Method `json:"method"`
	Threshold *float64        `json:"threshold,omitempty"` // absent if st selects nothing
	Heights   []*int          `json:"heights,omitempty"`
}

// Save writes the file, whole or not at all.
func (s Saved) Save(path string) error {
	data, err := s.encode()
	if err != nil {
		return err
	}
	return files.Write(path, data)
}

func (s Saved) encode() ([]byte, error) {
	b := s.Model.Binning
	l := layout{
		Format: formatName, Version: formatVersion, Precision: s.Model.Bound.String(), Columns: s.Columns,
		Binning: b.Scheme, Levels: b.Levels, Bins: b.Bins,
	}
	for _, edges := range b.Uncertainty {
		l.Uncertainty = append(l.Uncertainty, pointers(edges))
	}
	for _, edges := range b.Score {
		l.Score = append(l.Score, pointers(edges))
	}
	for _, rule := range s.Model.Rules {
		stored := storedRule{Method: rule.Method, Heights: pointers(rule.Heights)}
		if rule.Method == boundary.ST && !math.IsInf(rule.Threshold, 1) {
			stored.Threshold = &rule.Threshold
		}
		l.Rules = append(l.Rules, stored)
	}
	data, err := json.MarshalIndent(l, "", "  ")
	return append(data, '\n'), err
}

func pointers[T any](values []T) []*T {
	list := make([]*T, len(values))
	for i := range values {
		list[i] = &values[i]
	}
	return list
}

// present returns the values, and false if one is null.
func present[T any](list []*T) ([]T, bool) {
	values := make([]T, len(list))
	for i, p := range list {
		if p == nil {
			return nil, false
		}
		values[i] = *p
	}
	return values, true
}

// Load reads a boundary file, and refuses one that is not consistent.
func Load(path string) (Saved, error) {
	data, err := files.Read(path)
	if err != nil {
		return Saved{}, files.Named(path, err)
	}
	s, err := decode(data)
	if err != nil {
		return Saved{}, files.Named(path, err)
	}
	return s, nil
}

func decode(data []byte) (Saved, error) {
	const foreign = "not a boundary file, as margincheck boundary saves"
	data, err := files.Text(data)
	if err != nil {
		return Saved{}, errors.New(foreign)
	}
	var tree any
	if err := json.Unmarshal(data, &tree); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			err = fmt.Errorf("line %d: %w", 1+bytes.Count(data[:syntax.Offset], []byte{'\n'}), err)
		}
		return Saved{}, fmt.Errorf("%s: %w", foreign, err)
	}
	data, _ = json.Marshal(tree) // Some libraries write 3 as 3.0, which an int takes only once it is respelt.
	var l layout
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&l) // It goes on past an error, so the header is read.
	wrong, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case l.Format != formatName:
		return Saved{}, fmt.Errorf("%s: its format is not %q", foreign, formatName)
	case l.Version != formatVersion && (l.Version != 0 || !mistyped):
		return Saved{}, fmt.Errorf("its version is %d, and this margincheck reads version %d", l.Version, formatVersion)
	case mistyped:
		return Saved{}, fmt.Errorf("%s cannot hold this %s", wrong.Field, wrong.Value)
	case err != nil:
		return Saved{}, err
	}
	model, err := l.model()
	return Saved{model, l.Columns}, err
}

func (l layout) model() (m boundary.Model, err error) {
	if m.Bound, err = boundary.ParseBound(l.Precision); err != nil {
		return m, fmt.Errorf("precision %w", err)
	}
	settings := boundary.Settings{Bound: m.Bound, Scheme: l.Binning, Levels: l.Levels, Bins: l.Bins}
	for _, rule := range l.Rules {
		settings.Methods = append(settings.Methods, rule.Method)
	}
	if err := settings.Validate(); err != nil {
		return m, errors.New(err.Error()) // It is about a field, so it must not be shown as a flag.
	}
	m.Binning = boundary.Binning{Scheme: l.Binning, Levels: l.Levels, Bins: l.Bins}
	uncertaintyLists, scoreLists := 1, 1
	switch l.Binning {
	case boundary.UncScore:
		scoreLists = l.Levels
	case boundary.ScoreUnc:
		uncertaintyLists = l.Bins
	}
	if m.Binning.Uncertainty, err = edgeLists("uncertainty_edges", l.Uncertainty, uncertaintyLists, l.Levels); err != nil {
		return m, err
	}
	if m.Binning.Score, err = edgeLists("score_edges", l.Score, scoreLists, l.Bins); err != nil {
		return m, err
	}
	for _, stored := range l.Rules {
		rule, err := stored.rule(l.Levels, l.Bins)
		if err != nil {
			return m, err
		}
		m.Rules = append(m.Rules, rule)
	}
	return m, nil
}

func edgeLists(field string, stored [][]*float64, lists, parts int) (all []boundary.Edges, _ error) {
	if len(stored) != lists {
		return nil, fmt.Errorf("the number of lists in %s is %d, and this binning needs %d", field, len(stored), lists)
	}
	for i, list := range stored {
		edges, ok := present(list)
		if !ok || len(edges) >= parts || !slices.IsSorted(edges) {
			return nil, fmt.Errorf("list %d of %s must hold fewer than %d numbers, in ascending order", i+1, field, parts)
		}
		all = append(all, edges)
	}
	return all, nil
}

func (s storedRule) rule(levels, bins int) (boundary.Rule, error) {
	rule := boundary.Rule{Method: s.Method}
	if s.Method == boundary.ST {
		if rule.Threshold = math.Inf(1); s.Threshold != nil {
			rule.Threshold = *s.Threshold
		}
		if s.Heights != nil {
			return rule, errors.New("st takes a threshold, and no heights")
		}
		return rule, nil
	}
	heights, ok := present(s.Heights)
	if !ok || s.Threshold != nil || len(heights) != levels || slices.Min(heights) < 0 || slices.Max(heights) > bins {
		return rule, fmt.Errorf("%s takes one height from 0 to %d for each level, and no threshold", s.Method, bins)
	}
	rule.Heights = heights
	return rule, nil
}
