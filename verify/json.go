package verify

import "github.com/margincheck/margincheck/internal/nanjson"

// MarshalJSON writes NaN as null, and the infinities as "+Inf" and "-Inf".
func (r Row) MarshalJSON() ([]byte, error) { return nanjson.Marshal(r) }

// UnmarshalJSON undoes [Row.MarshalJSON].
func (r *Row) UnmarshalJSON(data []byte) error { return nanjson.Unmarshal(data, r) }

// MarshalJSON writes NaN as null, and the infinities as "+Inf" and "-Inf".
func (o Order) MarshalJSON() ([]byte, error) { return nanjson.Marshal(o) }

// UnmarshalJSON undoes [Order.MarshalJSON].
func (o *Order) UnmarshalJSON(data []byte) error { return nanjson.Unmarshal(data, o) }

// MarshalJSON writes NaN as null, and the infinities as "+Inf" and "-Inf".
func (c Check) MarshalJSON() ([]byte, error) { return nanjson.Marshal(c) }

// UnmarshalJSON undoes [Check.MarshalJSON].
func (c *Check) UnmarshalJSON(data []byte) error { return nanjson.Unmarshal(data, c) }

// MarshalJSON writes NaN as null, and the infinities as "+Inf" and "-Inf".
func (g Growth) MarshalJSON() ([]byte, error) { return nanjson.Marshal(g) }

// UnmarshalJSON undoes [Growth.MarshalJSON].
func (g *Growth) UnmarshalJSON(data []byte) error { return nanjson.Unmarshal(data, g) }
