package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
)

// ParseObject reads a JSON object back into fields, in their order and with every digit.
func ParseObject(data []byte) (fields []Field, _ error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if open, err := decoder.Token(); err != nil || open != json.Delim('{') {
		return nil, errors.New("not a JSON object")
	}
	for decoder.More() {
		name, err := decoder.Token()
		if err != nil {
			return nil, err
		}
		var raw json.RawMessage
		if err := decoder.Decode(&raw); err != nil {
			return nil, err
		}
		fields = append(fields, Field{name.(string), parseValue(raw)})
	}
	return fields, nil
}

func parseValue(raw []byte) Value {
	v := Value{data: json.RawMessage(raw), shown: string(raw)}
	var text string
	switch x := v.Float(); {
	case string(raw) == "null":
		return Value{}
	case json.Unmarshal(raw, &text) == nil:
		return Text(text)
	case !math.IsNaN(x):
		return v.Shown(Number(x).shown)
	}
	return v
}
