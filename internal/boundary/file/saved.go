package file

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/boundary"
	"github.com/margincheck/margincheck/internal/files"
)

// Version 1 lacks the negative label.
var header = files.JSONHeader{Format: "margincheck boundary", Version: 2}

// Saved is what a boundary file holds.
type Saved struct {
	Model   boundary.Model
	Columns Columns // how the fitted table was read, as defaults for new ones
}

// layout holds whole numbers as floats, since some libraries save 3 as 3.0.
type layout struct {
	files.JSONHeader
	Precision   string                     `json:"precision"`
	Columns     Columns                    `json:"columns"`
	Binning     boundary.Scheme            `json:"binning"`
	Levels      float64                    `json:"levels"`
	Bins        float64                    `json:"bins"`
	Rules       []storedRule               `json:"rules"`
	Uncertainty files.List[boundary.Edges] `json:"uncertainty_edges"`
	Score       files.List[boundary.Edges] `json:"score_edges"`
}

type storedRule struct {
	Method    boundary.Method     `json:"method"`
	Threshold *float64            `json:"threshold,omitempty"` // absent if st selects nothing
	Heights   files.List[float64] `json:"heights,omitempty"`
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
		JSONHeader: header, Precision: s.Model.Bound.String(), Columns: s.Columns,
		Binning: b.Scheme, Levels: float64(b.Levels), Bins: float64(b.Bins), Uncertainty: b.Uncertainty, Score: b.Score,
	}
	for _, rule := range s.Model.Rules {
		stored := storedRule{Method: rule.Method}
		for _, height := range rule.Heights {
			stored.Heights = append(stored.Heights, float64(height))
		}
		if rule.Method == boundary.ST && !math.IsInf(rule.Threshold, 1) {
			stored.Threshold = &rule.Threshold
		}
		l.Rules = append(l.Rules, stored)
	}
	data, err := json.MarshalIndent(l, "", "  ")
	return append(data, '\n'), err
}

// Load reads a boundary file, and refuses one that is not consistent.
func Load(path string) (Saved, error) {
	data, err := files.Read(path)
	if err != nil {
		return Saved{}, files.Named(path, err)
	}
	s, err := decode(data)
	return s, files.Named(path, err)
}

func decode(data []byte) (s Saved, err error) {
	var l layout
	if err := header.Decode(data, &l); err != nil {
		return s, err
	}
	var m boundary.Model
	if m.Bound, err = boundary.ParseBound(l.Precision); err != nil {
		return s, fmt.Errorf("precision %w", err)
	}
	levels, bins := int(l.Levels), int(l.Bins)
	if float64(levels) != l.Levels || float64(bins) != l.Bins {
		return s, errors.New("levels and bins must be whole numbers")
	}
	settings := boundary.Settings{Bound: m.Bound, Scheme: l.Binning, Levels: levels, Bins: bins}
	for _, rule := range l.Rules {
		settings.Methods = append(settings.Methods, rule.Method)
	}
	if err := settings.Validate(); err != nil {
		return s, errors.New(err.Error()) // It is about a field, so it must not be shown as a flag.
	}
	m.Binning = boundary.Binning{
		Scheme: l.Binning, Levels: levels, Bins: bins, Uncertainty: l.Uncertainty, Score: l.Score,
	}
	uncertaintyLists, scoreLists := 1, 1
	switch l.Binning {
	case boundary.UncScore:
		scoreLists = levels
	case boundary.ScoreUnc:
		uncertaintyLists = bins
	}
	uncertaintyErr := checkEdges("uncertainty_edges", l.Uncertainty, uncertaintyLists, levels)
	if err := cmp.Or(uncertaintyErr, checkEdges("score_edges", l.Score, scoreLists, bins)); err != nil {
		return s, err
	}
	for _, stored := range l.Rules {
		rule, err := stored.rule(levels, bins)
		if err != nil {
			return s, err
		}
		m.Rules = append(m.Rules, rule)
	}
	return Saved{m, l.Columns}, nil
}

func checkEdges(field string, stored []boundary.Edges, lists, parts int) error {
	if len(stored) != lists {
		return fmt.Errorf("%s has %d lists, and this binning needs %d", field, len(stored), lists)
	}
	for i, edges := range stored {
		if len(edges) >= parts || !slices.IsSorted(edges) {
			return fmt.Errorf("list %d of %s must hold fewer than %d numbers, ascending", i+1, field, parts)
		}
	}
	return nil
}

func (s storedRule) rule(levels, bins int) (boundary.Rule, error) {
	rule := boundary.Rule{Method: s.Method}
	if s.Method == boundary.ST {
		rule.Threshold = *cmp.Or(s.Threshold, new(math.Inf(1)))
		if s.Heights != nil {
			return rule, errors.New("st takes a threshold, and no heights")
		}
		return rule, nil
	}
	valid := s.Threshold == nil && len(s.Heights) == levels
	for _, height := range s.Heights {
		valid = valid && 0 <= height && height <= float64(bins) && height == math.Trunc(height)
		rule.Heights = append(rule.Heights, int(height))
	}
	if !valid {
		return rule, fmt.Errorf("%s takes one height from 0 to %d for each level, and no threshold", s.Method, bins)
	}
	return rule, nil
}
