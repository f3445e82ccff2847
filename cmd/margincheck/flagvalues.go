package main

import (
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/numrange"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/numeric"
)

// kind is one type of flag value.
type kind[T any] struct {
	name  string
	parse func(text string) (T, error)
	value func(T) report.Value
}

// listSuffix ends the name of a kind that takes values separated by commas. A list may be given in parts.
const listSuffix = ",..."

var (
	number = kind[float64]{"number", parseNumber, func(x float64) report.Value { return report.Digits(x, -1) }}
	whole  = kind[int]{"int", parseWhole, report.Int[int]}
	seed   = kind[uint64]{"int", parseSeed, report.Int[uint64]}
	word   = kind[string]{"text", func(text string) (string, error) { return text, nil }, report.Text}
	// words is a list that its reader splits for itself.
	words = kind[string]{word.name + listSuffix, word.parse, report.Text}

	fraction = number.where(func(x float64) bool { return 0 < x && x < 1 }, "must be between 0 and 1")
	belowOne = number.where(func(x float64) bool { return 0 <= x && x < 1 }, "must be from 0 to below 1")
)

func parseNumber(text string) (float64, error) {
	x, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || !numeric.Finite(x) {
		return 0, errors.New("must be a finite number")
	}
	return x, nil
}

// parseInteger reads 1000000 or 1e6 exactly, or returns nil.
func parseInteger(text string) *big.Int {
	if _, err := parseNumber(text); err != nil { // big.Rat also reads fractions.
		return nil
	}
	exact, ok := new(big.Rat).SetString(strings.TrimSpace(text))
	if !ok || !exact.IsInt() {
		return nil
	}
	return exact.Num()
}

func parseWhole(text string) (int, error) {
	if n := parseInteger(text); n != nil && n.BitLen() < strconv.IntSize {
		return int(n.Int64()), nil
	}
	return 0, errors.New("must be a whole number below 9e18, such as 1000 or 1e6")
}

func parseSeed(text string) (uint64, error) {
	if n := parseInteger(text); n != nil && n.IsUint64() {
		return n.Uint64(), nil
	}
	return 0, errors.New("must be a whole number from 0 to 1.8e19")
}

func atLeast(least int) kind[int] {
	return whole.where(func(n int) bool { return n >= least }, fmt.Sprint("must be at least ", least))
}

func oneTo(most int) kind[int] {
	return whole.where(func(n int) bool { return 1 <= n && n <= most }, fmt.Sprint("must be from 1 to ", most))
}

// oneOf is the kind of a flag that takes one of a few names, in any letter case.
func oneOf[T ~string](choices ...T) kind[T] {
	return kind[T]{"name", func(text string) (T, error) {
		if name := T(strings.ToLower(strings.TrimSpace(text))); slices.Contains(choices, name) {
			return name, nil
		}
		return "", fmt.Errorf("must be one of %s", joined(choices))
	}, func(choice T) report.Value { return report.Text(string(choice)) }}
}

func joined[T ~string](names []T) string {
	texts := make([]string, len(names))
	for i, name := range names {
		texts[i] = string(name)
	}
	return strings.Join(texts, ", ")
}

// where narrows a kind to the values that satisfy a condition.
func (k kind[T]) where(allowed func(T) bool, reason string) kind[T] {
	parse := k.parse
	k.parse = func(text string) (T, error) {
		value, err := parse(text)
		if err == nil && !allowed(value) {
			err = errors.New(reason)
		}
		return value, err
	}
	return k
}

// listOf is the kind of a flag that takes values separated by commas, or ranges of them.
func listOf[T any](item kind[T]) kind[[]T] {
	return kind[[]T]{item.name + listSuffix, func(text string) (values []T, _ error) {
		for field := range strings.SplitSeq(text, ",") {
			numbers, err := numrange.Expand(field)
			if err != nil {
				return nil, fmt.Errorf("%q %w", field, err)
			}
			var texts []string
			for _, x := range numbers {
				texts = append(texts, fmt.Sprint(x))
			}
			if texts == nil { // It is no range.
				texts = []string{field}
			}
			for _, text := range texts {
				value, err := item.parse(text)
				if err != nil {
					return nil, fmt.Errorf("%q %w", text, err)
				}
				values = append(values, value)
			}
		}
		return values, nil
	}, func(values []T) report.Value { return report.ListOf(values, item.value) }}
}

// flagValue is a pflag.Value that can also write itself into a report.
type flagValue[T any] struct {
	kind   kind[T]
	target *T
	parts  []string // of a list, as they were typed
}

// addFlag defines a flag whose default is the target's present value.
func addFlag[T any](c *command, name string, k kind[T], target *T, usage string) {
	c.Flags().Var(&flagValue[T]{kind: k, target: target}, name, usage)
}

func (f *flagValue[T]) Type() string        { return f.kind.name }
func (f *flagValue[T]) String() string      { return f.param().String() }
func (f *flagValue[T]) param() report.Value { return f.kind.value(*f.target) }

func (f *flagValue[T]) Set(text string) error {
	if strings.HasSuffix(f.kind.name, listSuffix) {
		f.parts = append(f.parts, text)
		text = strings.Join(f.parts, ",")
	}
	value, err := f.kind.parse(text)
	if err == nil {
		*f.target = value
	}
	return err
}

func explainFlagError(cmd *cobra.Command, err error) error {
	if bad, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return fail.Param(bad.GetFlag().Name, strconv.Quote(bad.GetValue()), "%v", bad.Unwrap())
	}
	return fail.Invalid("%v; %s --help lists the flags that it takes", err, cmd.CommandPath())
}

// incidental flags say how a result is shown or how fast it comes.
var incidental = append([]string{"help", "workers", "format", "details"}, layoutFlags...)

// decidesResult reports whether a flag is among the params of a result, and so may be set by a sweep.
func decidesResult(flag *pflag.Flag) bool {
	return !slices.Contains(incidental, flag.Name) && !isOutput(flag)
}

func (c *command) flagNames() (names []string) {
	c.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	return names
}

func (c *command) given(flag string) bool { return c.Flags().Changed(flag) }

// omit leaves flags out of the params.
func (c *command) omit(flags ...string) { c.unused = append(c.unused, flags...) }

// omitUnlessGiven leaves out of the params those flags that were not given.
func (c *command) omitUnlessGiven(flags ...string) { c.omit(slices.DeleteFunc(flags, c.given)...) }

// refuse rules out flags that this form of a command would ignore.
func (c *command) refuse(reason string, flags ...string) error {
	if i := slices.IndexFunc(flags, c.given); i >= 0 {
		return fail.Invalid("--%s %s", flags[i], reason)
	}
	c.omit(flags...)
	return nil
}

// params returns the flags that decide a result, so that it can be repeated. An empty one is left out.
func (c *command) params() report.Fields {
	fields := slices.Clone(c.arguments)
	c.Flags().VisitAll(func(flag *pflag.Flag) {
		value := flagParam(flag)
		if decidesResult(flag) && !slices.Contains(c.unused, flag.Name) && value.String() != "" {
			fields.Set(strings.ReplaceAll(flag.Name, "-", "_"), value)
		}
	})
	return fields
}

// flagParam returns the value of a flag with its type.
func flagParam(flag *pflag.Flag) report.Value {
	switch v := flag.Value.(type) {
	case interface{ param() report.Value }:
		return v.param()
	case pflag.SliceValue:
		return report.ListOf(v.GetSlice(), report.Text)
	}
	switch text := flag.Value.String(); flag.Value.Type() {
	case "int":
		n, _ := strconv.Atoi(text)
		return report.Int(n)
	case "bool":
		return report.Bool(text == "true")
	default:
		return report.Text(text)
	}
}
