package sides

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/internal/reference"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

// Values has the fields that a stored case expects, in any letter case. A field that is
// computed in several ways has a key for each: "optimum" and "optimum by brute force".
type Values = map[string]any

// A Solver computes one kind of stored case from its input.
type Solver func(ctx context.Context, input []byte) (Values, error)

// Decoding gives solve its input in the type that it asks for.
func Decoding[Input any](solve func(context.Context, Input) (Values, error)) Solver {
	return func(ctx context.Context, data []byte) (Values, error) {
		var input Input
		if err := json.Unmarshal(data, &input); err != nil {
			return nil, err
		}
		return solve(ctx, input)
	}
}

// Stored compares the cases of [reference.Cases] that have a solver, of which there must be count.
func Stored(ctx context.Context, count int, byKind map[string]Solver) (checks []verify.Check, _ error) {
	cases, err := reference.Cases()
	if err != nil {
		return nil, err
	}
	cases = slices.DeleteFunc(cases, func(c reference.Case) bool { return byKind[c.Kind] == nil })
	for _, c := range cases {
		values, solveErr := byKind[c.Kind](ctx, c.Input)
		encoded, encodeErr := json.Marshal(values)
		var got, want any
		err := errors.Join(solveErr, encodeErr, json.Unmarshal(encoded, &got), json.Unmarshal(c.Expected, &want))
		if err != nil {
			return nil, fmt.Errorf("case %s: %w", c.ID, err)
		}
		checks = append(checks, compare(c.ID+":", got, want)...)
	}
	return append(checks, check.Close("cases compared", float64(len(cases)), float64(count), 0, "a count")), nil
}

// compare checks every number of want, which is decoded JSON. One that got lacks fails.
func compare(name string, got, want any) (checks []verify.Check) {
	switch want := want.(type) {
	case Values:
		fields, _ := got.(Values)
		for _, key := range slices.Sorted(maps.Keys(want)) {
			ways := slices.DeleteFunc(slices.Sorted(maps.Keys(fields)), func(way string) bool {
				field, _, _ := strings.Cut(way, " by ")
				return !strings.EqualFold(field, key)
			})
			if len(ways) == 0 {
				ways = []string{key}
			}
			for _, way := range ways {
				checks = append(checks, compare(name+" "+way, fields[way], want[key])...)
			}
		}
	case []any:
		items, _ := got.([]any)
		if len(items) != len(want) {
			return compare(name+" length", float64(len(items)), float64(len(want)))
		}
		for i := range want {
			checks = append(checks, compare(fmt.Sprintf("%s[%d]", name, i), items[i], want[i])...)
		}
	case float64:
		x, ok := got.(float64)
		if !ok {
			x = math.NaN()
		}
		checks = append(checks, check.Close(name, x, want, 1e-11*math.Abs(want), "the accuracy of the stored values"))
	}
	return checks
}
