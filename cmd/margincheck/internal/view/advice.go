package view

import (
	"errors"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/model"
)

// Explain words an error for the command line: it names a parameter by its
// flag, and adds the [Advice].
func Explain(err error) string {
	message := err.Error()
	if param, ok := errors.AsType[*model.ParamError](err); ok {
		message = strings.Replace(message, param.Error(), "--"+param.Error(), 1)
	}
	return message + Advice(err)
}

// Explained returns [Explain] of each warning.
func Explained(warnings []error) (messages []string) {
	for _, warning := range warnings {
		messages = append(messages, Explain(warning))
	}
	return messages
}

// Advice returns what follows an error's message to say which flags may mend it, if any do.
func Advice(err error) string {
	if errors.Is(err, fail.ErrTooMuchWork) {
		return ", or add --force"
	}
	remedy, ok := errors.AsType[*fail.Remedy](err)
	if !ok {
		return ""
	}
	last := len(remedy.Settings) - 1
	flags := "--" + remedy.Settings[last]
	if last > 0 {
		flags = "--" + strings.Join(remedy.Settings[:last], ", --") + " or " + flags
	}
	if remedy.When == "" {
		return "; give " + flags
	}
	return "; " + remedy.When + ", give " + flags
}
