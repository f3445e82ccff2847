// Package fail builds errors of the kinds that package model defines, without
// putting the kind's own text in front of the message. No message names a flag:
// an error carries its remedy as data, and the command words the advice.
package fail

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/model"
)

type kindError struct{ kind, cause error }

func (e kindError) Error() string   { return e.cause.Error() }
func (e kindError) Unwrap() []error { return []error{e.kind, e.cause} }

// Invalid returns a [model.ErrInvalid] with this message.
func Invalid(format string, args ...any) error {
	return kindError{model.ErrInvalid, fmt.Errorf(format, args...)}
}

// NoAnswer returns a [model.ErrNoAnswer] with this message.
func NoAnswer(format string, args ...any) error {
	return kindError{model.ErrNoAnswer, fmt.Errorf(format, args...)}
}

// Param returns a [*model.ParamError].
func Param[T any](param string, value T, reason string, args ...any) error {
	return &model.ParamError{Param: param, Value: fmt.Sprint(value), Reason: fmt.Sprintf(reason, args...)}
}

// Rename returns err with the parameter `from` called `to`, for a caller that knows it by another name.
func Rename(err error, from, to string) error {
	renamed := err
	if param, ok := errors.AsType[*model.ParamError](err); ok && param.Param == from {
		renamed = Param(to, param.Value, "%s", param.Reason)
	}
	if remedy, ok := errors.AsType[*Remedy](err); ok {
		settings := slices.Clone(remedy.Settings)
		for i, setting := range settings {
			if name, _, _ := strings.Cut(setting, " "); name == from {
				settings[i] = to + setting[len(from):]
			}
		}
		return Suggest(renamed, remedy.When, settings...)
	}
	if errors.Is(err, ErrTooMuchWork) {
		return TooMuchWork(renamed)
	}
	return renamed
}
