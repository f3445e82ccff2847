// Package mixturefile stores a Gaussian mixture as JSON. The format is in docs/mixtures.md.
package mixturefile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/margincheck/margincheck/internal/files"
	"github.com/margincheck/margincheck/model"
)

const (
	formatName    = "margincheck-mixture"
	formatVersion = 1
	maxBytes      = 64 << 20
)

var errTooLarge = fmt.Errorf("a mixture may take at most %d MiB", maxBytes>>20)

type header struct {
	Format  string  `json:"format"`
	Version float64 `json:"version"` // Some libraries save 1 as 1.0.
}

// layout is version 1. It is read with pointers, so that a null is not taken for 0.
type layout[Number float64 | *float64] struct {
	header
	Variances []Number   `json:"variances"`
	Weights   []Number   `json:"weights"`
	Means     [][]Number `json:"means"`
}

// Write saves a valid mixture with every digit, whole or not at all.
func Write(path string, m model.Mixture) error {
	if err := m.Validate(); err != nil {
		return err
	}
	data, err := json.Marshal(layout[float64]{header{formatName, formatVersion}, m.Variances, m.Weights, m.Means})
	if err == nil && len(data) >= maxBytes {
		err = files.Named(path, errTooLarge)
	}
	if err != nil {
		return err
	}
	return files.Write(path, append(data, '\n'))
}

// Read loads a valid mixture. Every error is bad input, and names the file.
func Read(path string) (*model.Mixture, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxBytes {
		return nil, files.Named(path, errTooLarge)
	}
	data, err := files.Read(path)
	if err != nil {
		return nil, files.Named(path, err)
	}
	m, err := decode(data)
	if err != nil {
		return nil, files.Named(path, err)
	}
	return m, nil
}

func decode(data []byte) (*model.Mixture, error) {
	if len(data) > maxBytes {
		return nil, errTooLarge
	}
	data, err := files.Text(data)
	if err != nil {
		return nil, err
	}
	var h header
	err = json.Unmarshal(data, &h)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d: not JSON: %v", 1+bytes.Count(data[:syntax.Offset], []byte{'\n'}), syntax)
	}
	switch {
	case err != nil || h.Format != formatName || h.Version == 0:
		return nil, fmt.Errorf(`not a mixture, which is a JSON object with "format": %q and "version": %d`, formatName, formatVersion)
	case h.Version != formatVersion:
		return nil, fmt.Errorf("its version is %g, and this margincheck reads version %d", h.Version, formatVersion)
	}
	var l layout[*float64]
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&l); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			err = fmt.Errorf("%s cannot hold this %s: variances and weights are lists of numbers, and means is a list of such lists", wrong.Field, wrong.Value)
		}
		return nil, err
	}
	numbers := func(field string, list []*float64) []float64 {
		values := make([]float64, len(list))
		for i, x := range list {
			if x == nil {
				err = cmp.Or(err, fmt.Errorf("value %d of %s is null, and must be a number", i+1, field))
				break
			}
			values[i] = *x
		}
		return values
	}
	m := &model.Mixture{Variances: numbers("variances", l.Variances), Weights: numbers("weights", l.Weights)}
	for k, row := range l.Means {
		m.Means = append(m.Means, numbers(fmt.Sprintf("row %d of means", k+1), row))
	}
	if bad, ok := errors.AsType[*model.ParamError](m.Validate()); ok {
		err = cmp.Or(err, errors.New(bad.Reason)) // It is about a field, so it must not be shown as a flag.
	}
	return m, err
}
