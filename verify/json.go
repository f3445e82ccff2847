package verify

import (
	"cmp"
	"encoding/json"

	"github.com/margincheck/margincheck/internal/nanjson"
	"github.com/margincheck/margincheck/model"
)

// unmarshalNamed reads a row or an order. A stored one may give the number of its quantity in place of a name.
func unmarshalNamed[T any](data []byte, v *T, name *string) error {
	var stored struct{ Quantity *model.Quantity }
	err := cmp.Or(nanjson.Unmarshal(data, v), json.Unmarshal(data, &stored))
	if stored.Quantity != nil {
		*name = stored.Quantity.String()
	}
	return err
}

// MarshalJSON writes NaN as null, and the infinities as "+Inf" and "-Inf".
func (r Row) MarshalJSON() ([]byte, error) { return nanjson.Marshal(r) }

// UnmarshalJSON undoes [Row.MarshalJSON].
func (r *Row) UnmarshalJSON(data []byte) error { return unmarshalNamed(data, r, &r.Name) }

// MarshalJSON writes NaN as null, and the infinities as "+Inf" and "-Inf".
func (o Order) MarshalJSON() ([]byte, error) { return nanjson.Marshal(o) }

// UnmarshalJSON undoes [Order.MarshalJSON].
func (o *Order) UnmarshalJSON(data []byte) error { return unmarshalNamed(data, o, &o.Name) }

// MarshalJSON writes NaN as null, and the infinities as "+Inf" and "-Inf".
func (c Check) MarshalJSON() ([]byte, error) { return nanjson.Marshal(c) }

// UnmarshalJSON undoes [Check.MarshalJSON].
func (c *Check) UnmarshalJSON(data []byte) error { return nanjson.Unmarshal(data, c) }

// MarshalJSON writes NaN as null, and the infinities as "+Inf" and "-Inf".
func (g Growth) MarshalJSON() ([]byte, error) { return nanjson.Marshal(g) }

// UnmarshalJSON undoes [Growth.MarshalJSON].
func (g *Growth) UnmarshalJSON(data []byte) error { return nanjson.Unmarshal(data, g) }
