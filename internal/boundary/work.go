package boundary

import "github.com/margincheck/margincheck/internal/fail"

// The limits on one dynamic programme.
const (
	maxSteps       = 1e10
	maxBytes       = 400e6
	maxForcedBytes = 8e9
)

// work is an upper bound on what a dynamic programme needs, known before it starts.
type work struct{ steps, bytes float64 }

func (w work) check(force bool) error {
	const advice = "use fewer levels or bins"
	switch {
	case w.bytes > maxForcedBytes:
		return fail.Invalid("it may need %.1f GB, and the limit is %g GB even when forced; %s",
			w.bytes/1e9, maxForcedBytes/1e9, advice)
	case force:
		return nil
	case w.bytes > maxBytes:
		return fail.TooMuchWork(fail.Invalid("it may need %.0f MB, and the limit is %g MB; %s",
			w.bytes/1e6, maxBytes/1e6, advice))
	case w.steps > maxSteps:
		return fail.TooMuchWork(fail.Invalid("it may take %.2g steps, and the limit is %g; %s",
			w.steps, maxSteps, advice))
	}
	return nil
}
