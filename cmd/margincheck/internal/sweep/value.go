package sweep

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/internal/num/numeric"
)

// Value is the value of a flag. Equal numbers have one spelling, so that 1e3
// and 1000 name the same cell. That spelling is part of the stored format.
type Value struct {
	text  string
	shown report.Value
	items []Value // of a list
}

var errValue = errors.New("must be a finite number, a text in quotes, true or false, or a list of them")

// UnmarshalTOML implements the library's Unmarshaler.
func (v *Value) UnmarshalTOML(data any) error {
	switch data := data.(type) {
	case string:
		v.text, v.shown = data, report.Text(data)
	case bool:
		v.text, v.shown = strconv.FormatBool(data), report.Bool(data)
	case int64:
		v.text, v.shown = strconv.FormatInt(data, 10), report.Int(data)
	case float64:
		if !numeric.Finite(data) {
			return errValue
		}
		if data == math.Trunc(data) && math.Abs(data) < 1<<63 {
			return v.UnmarshalTOML(int64(data))
		}
		v.text, v.shown = strconv.FormatFloat(data, 'g', -1, 64), report.Digits(data, -1)
	case []any:
		if len(data) == 0 {
			return errValue
		}
		v.items = make([]Value, len(data))
		for i, item := range data {
			if err := v.items[i].UnmarshalTOML(item); err != nil {
				return err
			}
		}
		v.text = strings.Join(v.Items(), ",")
		v.shown = report.ListOf(v.items, Value.Shown)
	default:
		return errValue
	}
	return nil
}

// String returns the value as it is typed after a flag.
func (v Value) String() string { return v.text }

// Shown returns the value for a report.
func (v Value) Shown() report.Value { return v.shown }

// list returns the items of a list, or else the value alone. The zero Value has none.
func (v Value) list() []Value {
	if v.items == nil && !v.shown.Missing() {
		return []Value{v}
	}
	return v.items
}

// Items returns the texts of a list, or else of the value alone.
func (v Value) Items() (texts []string) {
	for _, item := range v.list() {
		texts = append(texts, item.text)
	}
	return texts
}

// Holds reports whether a cell of a table equals the value, or one of its items.
func (v Value) Holds(cell report.Value) bool {
	return slices.ContainsFunc(v.list(), func(item Value) bool {
		return item.shown.Float() == cell.Float() || math.IsNaN(cell.Float()) && item.text == cell.String()
	})
}
