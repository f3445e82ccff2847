package model

import (
	"errors"
	"fmt"
	"math"
	"strconv"
)

// The kinds of error that callers tell apart, with [errors.Is].
var (
	// ErrInvalid marks bad input.
	ErrInvalid = errors.New("bad input")
	// ErrNoAnswer marks a well-formed request that has no answer, such as the
	// ODE of a policy with memory.
	ErrNoAnswer = errors.New("no answer")
	// ErrDiverged marks a computation whose weights left the range of float64.
	ErrDiverged = errors.New("diverged")
)

// ParamError is an [ErrInvalid] that one parameter caused.
type ParamError struct {
	Param  string // named as on the command line, without the dashes
	Value  string
	Reason string // what is allowed
}

func (e *ParamError) Error() string { return fmt.Sprintf("%s %s: %s", e.Param, e.Value, e.Reason) }

// Unwrap returns [ErrInvalid].
func (e *ParamError) Unwrap() error { return ErrInvalid }

// ProbError is the [ErrInvalid] of a policy that returned no probability.
type ProbError struct {
	T, Margin, Prob float64
}

func (e *ProbError) Error() string {
	return fmt.Sprintf("the policy gave %g at t = %.6g and margin = %.6g: a probability must be from 0 to 1",
		e.Prob, e.T, e.Margin)
}

// Unwrap returns [ErrInvalid].
func (e *ProbError) Unwrap() error { return ErrInvalid }

func require[T any](holds bool, param string, value T, reason string) error {
	if holds {
		return nil
	}
	return &ParamError{Param: param, Value: fmt.Sprint(value), Reason: reason}
}

func positive(x float64) bool    { return x > 0 && !math.IsInf(x, 1) }
func nonNegative(x float64) bool { return x == 0 || positive(x) }

func formatNumber(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }
