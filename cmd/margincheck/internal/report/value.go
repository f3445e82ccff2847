package report

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/margincheck/margincheck/internal/num/numeric"
)

// Value is one cell or JSON value. It knows how to appear to a person, and at
// full precision. The zero Value does not exist: null in JSON, empty in CSV.
type Value struct {
	shown   string // for a person
	exact   string // for CSV
	encoded []byte // JSON
	text    bool   // may be a user's own words, so every format escapes it
}

// Field is a named value.
type Field struct {
	Name  string
	Value Value
}

// Text returns a string.
func Text(s string) Value { return Value{shown: s, exact: s, encoded: quote(s), text: true} }

func literal(s string) Value { return Value{shown: s, exact: s, encoded: []byte(s)} }

// Int returns a whole number.
func Int[T int | int64 | uint64](n T) Value {
	if n < 0 {
		return literal(strconv.FormatInt(int64(n), 10))
	}
	return literal(strconv.FormatUint(uint64(n), 10))
}

// Bool returns true or false.
func Bool(b bool) Value { return literal(strconv.FormatBool(b)) }

// Number returns x, shown to six digits. NaN and ±Inf do not exist.
func Number(x float64) Value { return Digits(x, 6) }

// Digits returns x, shown to at most this many significant digits, or with −1 to all that it needs.
func Digits(x float64, digits int) Value {
	if !numeric.Finite(x) {
		return Value{}
	}
	encoded, _ := json.Marshal(x + 0) // Finite numbers always encode.
	return literal(string(encoded)).Shown(formatDigits(x, digits))
}

// Noisy returns x, shown down to the first digit of its standard error.
func Noisy(x, se float64) Value { return Number(x).shownIf(se, formatNoisy(x, se, false)) }

// WithError is [Noisy] with the error of the last digit in brackets, as in 0.583(4).
func WithError(x, se float64) Value { return Number(x).shownIf(se, formatNoisy(x, se, true)) }

func (v Value) shownIf(se float64, shown string) Value {
	if v.encoded == nil || !(se > 0) || !numeric.Finite(se) {
		return v
	}
	return v.Shown(shown)
}

// Shown returns v with another text for people. JSON and CSV are unchanged.
func (v Value) Shown(text string) Value {
	v.shown = text
	return v
}

// List returns a JSON array.
func List(items ...Value) Value {
	var shown, exact []string
	var encoded [][]byte
	for _, item := range items {
		shown, exact, encoded = append(shown, item.String()), append(exact, item.exact), append(encoded, item.json())
	}
	return Value{
		shown: strings.Join(shown, ","), exact: strings.Join(exact, ","), text: true,
		encoded: enclose('[', encoded, ']'),
	}
}

// ListOf returns the [List] of a slice.
func ListOf[T any](items []T, value func(T) Value) Value {
	values := make([]Value, len(items))
	for i, item := range items {
		values[i] = value(item)
	}
	return List(values...)
}

// Object returns a JSON object whose fields keep their order.
func Object(fields ...Field) Value {
	var members [][]byte
	for _, f := range fields {
		members = append(members, append(append(quote(f.Name), ':'), f.Value.json()...))
	}
	encoded := enclose('{', members, '}')
	return Value{shown: string(encoded), exact: string(encoded), encoded: encoded, text: true}
}

// String returns the value as a person sees it, without escaping.
func (v Value) String() string {
	if v.encoded == nil && v.shown == "" {
		return "-"
	}
	return v.shown
}

func (v Value) json() []byte {
	if v.encoded == nil {
		return []byte("null")
	}
	return v.encoded
}

func enclose(open byte, parts [][]byte, closing byte) []byte {
	return append(append([]byte{open}, bytes.Join(parts, []byte{','})...), closing)
}

func quote(s string) []byte {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // Strings always encode.
	return bytes.TrimSpace(buffer.Bytes())
}
