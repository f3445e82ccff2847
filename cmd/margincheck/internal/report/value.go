package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/margincheck/margincheck/internal/num/numeric"
)

// Value is one cell of a table: its data at full precision, and how people see it.
// The zero Value is missing: null in JSON, and empty in CSV.
type Value struct {
	data  any
	shown string
	text  bool // it may be a user's own words, so every format escapes it

	// How a number was rounded, so that a column can be rounded alike. If digits and se are 0, shown is final.
	digits  int
	se      float64
	bracket bool
}

// Text returns a string.
func Text(s string) Value { return Value{data: s, shown: s, text: true} }

// Int returns a whole number.
func Int[T int | int64 | uint64](n T) Value { return Value{data: n, shown: fmt.Sprint(n), digits: -1} }

// Bool returns true or false.
func Bool(b bool) Value { return Value{data: b, shown: strconv.FormatBool(b)} }

// Number returns x, shown to six digits. NaN and ±Inf are missing.
func Number(x float64) Value { return Digits(x, 6) }

// Digits returns x, shown to at most this many significant digits, or with −1 to all that it needs.
func Digits(x float64, digits int) Value {
	if !numeric.Finite(x) {
		return Value{}
	}
	return Value{data: x + 0, shown: formatDigits(x, digits), digits: digits} // Adding 0 turns −0 into 0.
}

// Noisy returns x, shown down to the first digit of its standard error.
func Noisy(x, se float64) Value { return noisy(x, se, false) }

// WithError is [Noisy] with the error of the last digit in brackets, as in 0.583(4).
func WithError(x, se float64) Value { return noisy(x, se, true) }

func noisy(x, se float64, bracket bool) Value {
	if !numeric.Finite(x) || !numeric.Finite(se) || se <= 0 {
		return Number(x)
	}
	return Value{data: x + 0, shown: formatNoisy(x, se, bracket), se: se, bracket: bracket}
}

// Shown returns v with another text for people. JSON and CSV are unchanged.
func (v Value) Shown(text string) Value {
	return Value{data: v.data, shown: text, text: v.text}
}

// ListOf returns a JSON array, which people see with commas.
func ListOf[T any](items []T, value func(T) Value) Value {
	values, shown := make([]Value, len(items)), make([]string, len(items))
	for i, item := range items {
		values[i] = value(item)
		shown[i] = values[i].String()
	}
	return Value{data: values, shown: strings.Join(shown, ","), text: true}
}

// Missing reports whether there is no value.
func (v Value) Missing() bool { return v.data == nil }

// String returns the value as a person sees it, without escaping.
func (v Value) String() string {
	if v.data == nil && v.shown == "" {
		return "-"
	}
	return v.shown
}

// Float returns the value as a number, or NaN if it is none.
func (v Value) Float() float64 {
	x, err := strconv.ParseFloat(v.exact(), 64)
	if err != nil || v.text {
		return math.NaN()
	}
	return x
}

// exact returns the value with every digit, as CSV holds it.
func (v Value) exact() string {
	switch data := v.data.(type) {
	case nil:
		return ""
	case string:
		return data
	case []Value:
		items := make([]string, len(data))
		for i, item := range data {
			items[i] = item.exact()
		}
		return strings.Join(items, ",")
	}
	encoded, _ := v.MarshalJSON() // Only finite numbers are stored, and they always encode.
	return string(encoded)
}

// MarshalJSON implements [json.Marshaler].
func (v Value) MarshalJSON() ([]byte, error) {
	if v.text {
		return marshal(v.data)
	}
	return json.Marshal(v.data)
}

// UnmarshalJSON implements [json.Unmarshaler].
func (v *Value) UnmarshalJSON(raw []byte) error {
	var data any
	err := json.Unmarshal(raw, &data)
	*v = Value{data: json.RawMessage(bytes.Clone(raw)), shown: string(raw)}
	switch data := data.(type) {
	case nil:
		*v = Value{}
	case string:
		*v = Text(data)
	case float64:
		v.shown, v.digits = Number(data).shown, Number(data).digits
	}
	return err
}

// marshal is [json.Marshal] without the escapes for HTML, which would garble the < of a formula.
func marshal(data any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(data)
	return bytes.TrimSpace(out.Bytes()), err
}

// Field is a named value.
type Field struct {
	Name  string
	Value Value
}

// Fields is a JSON object whose names are known only at run time. Unlike a map, it keeps their order.
type Fields []Field

// Set appends a field. Its value is anything that [Of] takes, such as a [Table].
func (fields *Fields) Set(name string, value any) {
	*fields = append(*fields, Field{name, Of(value)})
}

// MarshalJSON implements [json.Marshaler].
func (fields Fields) MarshalJSON() ([]byte, error) {
	members := make([]string, len(fields))
	for i, f := range fields {
		name, _ := marshal(f.Name) // Strings always encode.
		value, err := f.Value.MarshalJSON()
		if err != nil {
			return nil, err
		}
		members[i] = string(name) + ":" + string(value)
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

// UnmarshalJSON reads an object, with its order and every digit.
func (fields *Fields) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	_, err := decoder.Token() // the opening brace
	for err == nil && decoder.More() {
		name, _ := decoder.Token() // The caller has checked the syntax.
		f := Field{Name: fmt.Sprint(name)}
		err = decoder.Decode(&f.Value)
		*fields = append(*fields, f)
	}
	return err
}

// Of returns the Value of anything that encoding/json can write. People see only the basic types.
func Of(data any) Value {
	switch data := data.(type) {
	case Value:
		return data
	case float64:
		return Number(data)
	case int:
		return Int(data)
	case bool:
		return Bool(data)
	case string:
		return Text(data)
	}
	return Value{data: data, text: true}
}
