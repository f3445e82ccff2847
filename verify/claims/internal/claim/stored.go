package claim

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/internal/reference"
	"github.com/margincheck/margincheck/verify/check"
)

// Fields holds the results that a stored case expects, by name in any letter case. A result
// that is computed in several ways has a key for each: "optimum" and "optimum by brute force".
type Fields = map[string]any

// A Solver computes one kind of stored case from its input.
type Solver func(t *T, input []byte) Fields

// Decoding gives solve its input in the type that it asks for.
func Decoding[Input any](solve func(*T, Input) Fields) Solver {
	return func(t *T, data []byte) Fields { return solve(t, decode[Input](data)) }
}

func decode[V any](data []byte) (value V) {
	Require(json.Unmarshal(data, &value))
	return value
}

// Stored compares the cases of self-training-and-boundary.json that have a solver, of which there must be count.
func (t *T) Stored(count int, byKind map[string]Solver) {
	type storedCase struct {
		ID, Kind string // The kind decides the shape of the rest.
		Input    json.RawMessage
		Expected any
	}
	cases := Must(reference.Load[struct{ Cases []storedCase }]("self-training-and-boundary.json")).Cases
	cases = slices.DeleteFunc(cases, func(c storedCase) bool { return byKind[c.Kind] == nil })
	for _, c := range cases {
		got := Must(json.Marshal(byKind[c.Kind](t, c.Input)))
		t.compare(c.ID+":", decode[any](got), c.Expected)
	}
	t.Add(check.Close("cases compared", float64(len(cases)), float64(count), 0, "a count"))
}

// compare checks every number of want, which is decoded JSON. One that got lacks fails.
func (t *T) compare(name string, got, want any) {
	switch want := want.(type) {
	case Fields:
		fields, _ := got.(Fields)
		for _, key := range slices.Sorted(maps.Keys(want)) {
			ways := slices.DeleteFunc(slices.Sorted(maps.Keys(fields)), func(way string) bool {
				field, _, _ := strings.Cut(way, " by ")
				return !strings.EqualFold(field, key)
			})
			if len(ways) == 0 {
				ways = []string{key}
			}
			for _, way := range ways {
				t.compare(name+" "+way, fields[way], want[key])
			}
		}
	case []any:
		items, _ := got.([]any)
		if len(items) != len(want) {
			t.compare(name+" length", float64(len(items)), float64(len(want)))
			return
		}
		for i := range want {
			t.compare(fmt.Sprintf("%s[%d]", name, i), items[i], want[i])
		}
	case float64:
		x, ok := got.(float64)
		if !ok {
			x = math.NaN()
		}
		t.Add(check.Close(name, x, want, 1e-11*math.Abs(want), "the accuracy of the stored values"))
	}
}
