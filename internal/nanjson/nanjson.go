// Package nanjson reads and writes, as JSON, structs whose numbers may not be
// finite. NaN is null, and the infinities are "+Inf" and "-Inf".
package nanjson

import (
	"encoding/json"
	"math"
	"reflect"
	"strconv"
)

type number float64

func (x number) MarshalJSON() ([]byte, error) {
	switch x := float64(x); {
	case math.IsNaN(x):
		return []byte("null"), nil
	case math.IsInf(x, 0):
		return json.Marshal(strconv.FormatFloat(x, 'g', -1, 64))
	default:
		return json.Marshal(x)
	}
}

func (x *number) UnmarshalJSON(data []byte) error {
	special, ok := map[string]float64{"null": math.NaN(), `"+Inf"`: math.Inf(1), `"-Inf"`: math.Inf(-1)}[string(data)]
	if !ok {
		return json.Unmarshal(data, (*float64)(x))
	}
	*x = number(special)
	return nil
}

// twin copies a struct of exported fields into one without methods, whose float64 fields are numbers.
func twin(v reflect.Value) reflect.Value {
	fields := reflect.VisibleFields(v.Type())
	for i := range fields {
		if fields[i].Type == reflect.TypeFor[float64]() {
			fields[i].Type = reflect.TypeFor[number]()
		}
	}
	copied := reflect.New(reflect.StructOf(fields)).Elem()
	assign(copied, v)
	return copied
}

func assign(to, from reflect.Value) {
	for i := range to.NumField() {
		to.Field(i).Set(from.Field(i).Convert(to.Field(i).Type()))
	}
}

// Marshal encodes a struct that embeds nothing, and whose fields are all exported.
func Marshal[T any](v T) ([]byte, error) { return json.Marshal(twin(reflect.ValueOf(v)).Interface()) }

// Unmarshal undoes [Marshal].
func Unmarshal[T any](data []byte, v *T) error {
	target := reflect.ValueOf(v).Elem()
	copied := twin(target)
	err := json.Unmarshal(data, copied.Addr().Interface())
	assign(target, copied)
	return err
}
