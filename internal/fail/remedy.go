package fail

// ErrTooMuchWork marks a request past a limit on work that the caller may lift.
var ErrTooMuchWork = Invalid("too much work")

// TooMuchWork returns err as an [ErrTooMuchWork]. Its message should end with
// how to ask for less, to which the command adds how to lift the limit.
func TooMuchWork(err error) error { return kindError{ErrTooMuchWork, err} }

// Remedy is an error, or a warning, that another setting may mend. Its message
// is the cause alone: the command puts the rest into words, with its flags.
type Remedy struct {
	Cause error
	// When says when or why the settings help, if that is not plain: "if it is a title".
	When string
	// Settings are alternatives. Each is a parameter, named as in a
	// [model.ParamError], and perhaps a value: "delimiter", "missing drop".
	Settings []string
}

func (r *Remedy) Error() string { return r.Cause.Error() }
func (r *Remedy) Unwrap() error { return r.Cause }

// Suggest returns a [*Remedy]. Wrap it with %w, or the remedy is lost.
func Suggest(cause error, when string, settings ...string) error {
	return &Remedy{cause, when, settings}
}
