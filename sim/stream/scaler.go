package stream

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/fail"
)

// Scaler is preprocessing that [FitScaler] has fitted to some rows.
type Scaler struct {
	Features int    `json:"features"` // in a row before the first step
	Steps    []Step `json:"steps"`
}

// Step is one step of a [Scaler]. By its name, it turns a row x into
//
//	centre       x[Columns] − Mean
//	standardise  (x[Columns] − Mean)/SD
//	project      Basis x
//	bias         x with a 1 appended
//	unit         x √d/|x|, unless x is zero
type Step struct {
	Name    string      `json:"name"`
	Columns []int       `json:"columns,omitempty"` // counted from 0
	Mean    []float64   `json:"mean,omitempty"`
	SD      []float64   `json:"sd,omitempty"`
	Basis   [][]float64 `json:"basis,omitempty"`
}

// Width returns the number of columns after the steps, or the reason why they do not fit together.
func (s Scaler) Width() (int, error) {
	width := s.Features
	for i, step := range s.Steps {
		n, fits := len(step.Columns), true
		switch step.Name {
		case "unit":
		case "bias":
			width++
		case "project":
			fits = !slices.ContainsFunc(step.Basis, func(row []float64) bool { return len(row) != width })
			width = len(step.Basis)
		case "centre", "standardise":
			fits = n > 0 && len(step.Mean) == n && len(step.SD) == n && slices.Min(step.SD) > 0 &&
				slices.Min(step.Columns) >= 0 && slices.Max(step.Columns) < width
			width = n
		default:
			return 0, fail.Invalid("step %d of the scaler has the unknown name %q", i+1, step.Name)
		}
		if !fits || width < 1 {
			return 0, fail.Invalid("the lists in step %d of the scaler do not fit the rows that it gets", i+1)
		}
	}
	return width, nil
}

// Apply returns a copy of the data after the steps.
func (s Scaler) Apply(data Data) (Data, error) {
	if _, err := s.Width(); err != nil {
		return Data{}, err
	}
	if data.Features != s.Features {
		return Data{}, fail.Invalid("the scaler was fitted to rows of %d features, and these have %d",
			s.Features, data.Features)
	}
	if err := data.validateUpTo(math.MaxFloat64); err != nil {
		return Data{}, err
	}
	data.X = slices.Clone(data.X)
	for _, step := range s.Steps {
		data = step.apply(data)
	}
	return data, data.validate()
}

func (s Step) apply(data Data) Data {
	rows, _ := data.Shape()
	width := len(s.appendRow(nil, data.row(0)))
	x := make([]float64, 0, rows*width)
	for i := range rows {
		x = s.appendRow(x, data.row(i))
	}
	return Data{width, x, data.Positive}
}

func (s Step) appendRow(dst, row []float64) []float64 {
	switch s.Name {
	case "bias":
		return append(append(dst, row...), 1)
	case "unit":
		dst = append(dst, row...)
		setLength(dst[len(dst)-len(row):], math.Sqrt(float64(len(row))))
	case "project":
		for _, direction := range s.Basis {
			dst = append(dst, floats.Dot(direction, row))
		}
	default:
		for k, j := range s.Columns {
			deviation := row[j] - s.Mean[k]
			// The mean itself must become zero, or unit would blow its rounding error up to a full row.
			if math.Abs(deviation) <= 0x1p-50*(math.Abs(s.Mean[k])+s.SD[k]) {
				deviation = 0
			}
			if s.Name == "standardise" {
				deviation /= s.SD[k]
			}
			dst = append(dst, deviation)
		}
	}
	return dst
}
