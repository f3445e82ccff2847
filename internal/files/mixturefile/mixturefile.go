// Package mixturefile stores a Gaussian mixture as JSON. The format is in docs/mixtures.md.
package mixturefile

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/margincheck/margincheck/internal/files"
	"github.com/margincheck/margincheck/model"
)

const maxBytes = 64 << 20

var version1 = files.JSONHeader{Format: "margincheck-mixture", Version: 1}

type layout struct {
	files.JSONHeader
	Variances files.List[float64]   `json:"variances"`
	Weights   files.List[float64]   `json:"weights"`
	Means     files.List[[]float64] `json:"means"`
}

// Write saves a valid mixture with every digit, whole or not at all.
func Write(path string, m model.Mixture) error {
	if err := m.Validate(); err != nil {
		return err
	}
	data, err := json.Marshal(layout{version1, m.Variances, m.Weights, m.Means})
	if err == nil && len(data) >= maxBytes {
		err = files.Named(path, fmt.Errorf("a mixture may take at most %d MiB", maxBytes>>20))
	}
	if err != nil {
		return err
	}
	return files.Write(path, append(data, '\n'))
}

// Read loads a valid mixture. Every error is bad input, and names the file.
func Read(path string) (*model.Mixture, error) {
	var l layout
	data, err := files.ReadAtMost(path, maxBytes)
	if err == nil {
		err = version1.Decode(data, &l)
	}
	if err != nil {
		return nil, files.Named(path, err)
	}
	m := &model.Mixture{Variances: l.Variances, Weights: l.Weights, Means: l.Means}
	if bad, ok := errors.AsType[*model.ParamError](m.Validate()); ok {
		return nil, files.Named(path, errors.New(bad.Reason)) // It is about a field, so it must not be shown as a flag.
	}
	return m, nil
}
