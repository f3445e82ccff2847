package files

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
)

// A JSONHeader starts each of the JSON formats that users store.
type JSONHeader struct {
	Format  string  `json:"format"`
	Version float64 `json:"version"` // Some libraries save 1 as 1.0.
}

// Decode reads data into layout, which embeds a JSONHeader. It refuses another format than h's,
// a later version, and an unknown field.
func (h JSONHeader) Decode(data []byte, layout any) error {
	text, err := Decode(data, "")
	if err != nil {
		return errors.New(err.Error()) // JSON is never in another encoding, so none is suggested.
	}
	var found JSONHeader
	err = json.Unmarshal(text, &found)
	syntax, malformed := errors.AsType[*json.SyntaxError](err)
	switch {
	case malformed:
		return fmt.Errorf("line %d: not JSON: %v", lastLine(text[:syntax.Offset]), syntax)
	case err != nil || found.Format != h.Format || found.Version == 0:
		return fmt.Errorf(`not a JSON object with "format": %q and "version": %g`, h.Format, h.Version)
	case found.Version > h.Version || found.Version < 1 || found.Version != math.Trunc(found.Version):
		return fmt.Errorf("its version is %g, and this margincheck reads up to version %g", found.Version, h.Version)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(layout)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s cannot hold this %s", wrong.Field, wrong.Value)
	}
	return err
}

// A List holds numbers, or lists of them. It refuses a null among them, which encoding/json would read as 0.
type List[T any] []T

// UnmarshalJSON implements [json.Unmarshaler].
func (l *List[T]) UnmarshalJSON(data []byte) error {
	if data[0] == '[' && bytes.Contains(data, []byte("null")) {
		return &json.UnmarshalTypeError{Value: "null"}
	}
	return json.Unmarshal(data, (*[]T)(l))
}
