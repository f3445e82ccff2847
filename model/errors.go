package model

import (
	"errors"
	"fmt"
	"math"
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
	Cause           string // of a NaN in a formula: the term that gave it
}

// explained is a formula, which can name the term that gave a NaN.
type explained interface {
	Explain(s State, margin float64) string
}

// NewProbError returns the error of a policy, or a [Selector], that gave prob at this state and margin.
func NewProbError(policy Policy, s State, margin, prob float64) *ProbError {
	e := &ProbError{T: s.T, Margin: margin, Prob: prob}
	if f, ok := policy.(explained); ok {
		e.Cause = f.Explain(s, margin)
	}
	return e
}

func (e *ProbError) Error() string {
	return fmt.Sprintf("the policy gave %g at t = %.6g and margin = %.6g%s: a probability must be from 0 to 1",
		e.Prob, e.T, e.Margin, because(e.Cause))
}

func because(cause string) string {
	if cause == "" {
		return ""
	}
	return ", because " + cause
}

// Unwrap returns [ErrInvalid].
func (e *ProbError) Unwrap() error { return ErrInvalid }

// kindError is one of the kinds of error, with a message of its own.
type kindError struct {
	kind    error
	message string
}

func (e kindError) Error() string { return e.message }
func (e kindError) Unwrap() error { return e.kind }

func require[T any](holds bool, param string, value T, reason string) error {
	if holds {
		return nil
	}
	return &ParamError{Param: param, Value: fmt.Sprint(value), Reason: reason}
}

func positive(x float64) bool    { return x > 0 && !math.IsInf(x, 1) }
func nonNegative(x float64) bool { return x == 0 || positive(x) }
