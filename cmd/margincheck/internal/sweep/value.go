package sweep

import (
	"math"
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

// set takes a number, a text, a truth value, or a list that is not empty, and refuses the rest.
func (v *Value) set(data any) bool {
	switch data := data.(type) {
	case string:
		v.text, v.shown = data, report.Text(data)
	case bool:
		v.text, v.shown = strconv.FormatBool(data), report.Bool(data)
	case int64:
		v.text, v.shown = strconv.FormatInt(data, 10), report.Int(data)
	case float64:
		if !numeric.Finite(data) {
			return false
		}
		if data == math.Trunc(data) && math.Abs(data) < 1<<63 {
			return v.set(int64(data))
		}
		v.text, v.shown = strconv.FormatFloat(data, 'g', -1, 64), report.Digits(data, -1)
	case []any:
		if len(data) == 0 {
			return false
		}
		v.items = make([]Value, len(data))
		for i, item := range data {
			if !v.items[i].set(item) {
				return false
			}
		}
		v.text = strings.Join(v.Items(), ",")
		v.shown = report.ListOf(v.items, Value.Shown)
	default:
		return false
	}
	return true
}

// String returns the value as it is typed after a flag.
func (v Value) String() string { return v.text }

// Shown returns the value for a report.
func (v Value) Shown() report.Value { return v.shown }

// Items returns the items of a list, or else the value alone.
func (v Value) Items() (items []string) {
	if v.items == nil {
		return []string{v.text}
	}
	for _, item := range v.items {
		items = append(items, item.text)
	}
	return items
}
