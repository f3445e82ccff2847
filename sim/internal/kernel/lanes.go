package kernel

import (
	"math"
	"math/bits"

	"github.com/margincheck/margincheck/internal/num/array"
	"github.com/margincheck/margincheck/internal/num/rng"
)

// Lanes holds one run of the reduced chain in each lane. The generator repeats the order of its vectors.
type Lanes struct {
	Overlap, Perp, Norm2 array.Vector // m, b = √(q − m²), and q
	Queries              array.Vector // a count, as a float so that a formula can read it
	Mistakes             [array.Width]int64
	Square               array.Vector // the χ²(d − 2) variate of the next update

	// The present sample.
	Field, Across array.Vector // λ and n
	Margin        array.Vector // ω = mλ + bn
	Label         array.Vector // a number with the sign of y
	Signed        array.Vector // h = yω

	Step array.Vector // c, in the lanes that [Stepper.Count] returns

	Flipped [array.Width]uint64    // from its highest bit down, the samples of the block whose label is not sign λ
	Coins   [4][array.Width]uint64 // the words of each run's generator of coins

	// Samples holds each run's next samples, as pairs (λ, n).
	Samples [array.Width][2*SamplesPerBlock + padding]float64
}

// SamplesPerBlock is the number of samples that a run draws at a time.
const SamplesPerBlock = 64

// padding puts the same sample of different runs in different sets of the cache.
const padding = 8

// Stepper steps the first n of the [Lanes], for 1 ≤ n ≤ [array.Width], and may
// spoil the others. All kernels give the same bits: none fuses a product with a sum.
type Stepper struct {
	Array array.Routines

	// Present makes sample i of the block the present one.
	Present func(l *Lanes, i, n int)

	// Learn counts the present sample, where asked is 1 for a query and otherwise 0.
	// With c = rate·gain·y on a query and otherwise 0, it then makes
	//
	//	m ← keep·m + cλ,  b² ← (keep·b + cn)² + c² χ².
	//
	// It returns a bit for each lane that used its χ², where c ≠ 0. It is not ok if
	// some asked is neither 0 nor 1, or some c is not finite.
	Learn func(l *Lanes, asked, gain *array.Vector, rate, keep float64, n int) (used uint64, ok bool)

	// Count is Learn without the step of the student, whose c it leaves in Step.
	Count func(l *Lanes, asked, gain *array.Vector, rate float64, n int) (used uint64, ok bool)

	// Toss settles each prob strictly between 0 and 1 as [Heads] does, and passes on any other.
	Toss func(l *Lanes, asked, prob *array.Vector, n int)
}

// Heads reports whether 64 random bits fall below a probability.
func Heads(bits uint64, prob float64) bool { return math.Float64frombits(bits>>12|one)-1 < prob }

// one is the bits of 1.0.
const one = 0x3ff << 52

// NewStepper returns the stepper of one of the [Available] kernels.
func NewStepper(name string) *Stepper {
	if simd := routinesFor(name); simd != nil {
		stepper := *simd.stepper
		// Its exp rounds as math.Exp does, which a release of Go is free to change.
		if !expAgrees() {
			stepper.Array[array.Exp] = array.Portable[array.Exp]
		}
		return &stepper
	}
	return &portableStepper
}

var portableStepper = Stepper{array.Portable, present, learn, count, toss}

// timesSign returns x, negated if the sign bit of y is set.
func timesSign(x, y float64) float64 {
	return math.Float64frombits(math.Float64bits(x) ^ math.Float64bits(y)&(1<<63))
}

// Label returns a number with the sign of y, for sample i of a block whose labels are flipped as in [Lanes].
func Label(field float64, flipped uint64, i int) float64 {
	return timesSign(field, math.Float64frombits(flipped<<(uint(i)%SamplesPerBlock)))
}

func present(l *Lanes, i, n int) {
	at := 2 * (uint(i) % SamplesPerBlock)
	for k := range l.Overlap[:n] {
		field, across := l.Samples[k][at], l.Samples[k][at+1]
		margin := float64(l.Overlap[k]*field) + float64(l.Perp[k]*across)
		l.Field[k], l.Across[k], l.Margin[k] = field, across, margin
		label := Label(field, l.Flipped[k], i)
		l.Label[k], l.Signed[k] = label, timesSign(margin, label)
	}
}

func toss(l *Lanes, asked, prob *array.Vector, n int) {
	for k, p := range prob[:n] {
		if p*(1-p) > 0 {
			words := &l.Coins
			coins, u := rng.Source{A: words[0][k], B: words[1][k], C: words[2][k], D: words[3][k]}.Next()
			words[0][k], words[1][k], words[2][k], words[3][k] = coins.A, coins.B, coins.C, coins.D
			p = math.Float64frombits(one & -array.Bit(Heads(u, p)))
		}
		asked[k] = p
	}
}

// tally counts the present sample, and returns the lanes with a query and a gain. Stray is 0 if every asked is 0 or 1.
func tally(l *Lanes, asked, gain *array.Vector, n int) (used, stray uint64) {
	for k := len(asked[:n]) - 1; k >= 0; k-- {
		a := math.Float64bits(asked[k])
		queried := array.Bit(a == one)
		stray |= a << 1 & (queried - 1)
		l.Queries[k] += asked[k]
		l.Mistakes[k] += int64(array.Bit(l.Signed[k] < 0) &^ queried)
		used = 2*used + queried&array.Bit(math.Float64bits(gain[k])<<1 != 0)
	}
	return used, stray
}

func count(l *Lanes, asked, gain *array.Vector, rate float64, n int) (used uint64, ok bool) {
	used, stray := tally(l, asked, gain, n)
	for rest := used; rest != 0; rest &= rest - 1 {
		k := bits.TrailingZeros64(rest) % array.Width
		c := timesSign(rate*gain[k], l.Label[k])
		l.Step[k] = c
		stray |= math.Float64bits(c - c)
		used &^= array.Bit(c == 0) << k
	}
	return used, stray == 0
}

func learn(l *Lanes, asked, gain *array.Vector, rate, keep float64, n int) (used uint64, ok bool) {
	used, stray := tally(l, asked, gain, n)
	l.Decay(keep, n)
	for rest := used; rest != 0; rest &= rest - 1 {
		k := bits.TrailingZeros64(rest) % array.Width
		c := timesSign(rate*gain[k], l.Label[k])
		stray |= math.Float64bits(c - c)
		if c == 0 {
			used &^= 1 << k
			continue
		}
		m, b := l.Overlap[k]+float64(c*l.Field[k]), l.Perp[k]+float64(c*l.Across[k])
		l.Set(k, m, math.Sqrt(float64(b*b)+float64(c*c*l.Square[k])))
	}
	return used, stray == 0
}

// Set puts the student of lane k at (m, b).
func (l *Lanes) Set(k int, m, b float64) {
	l.Overlap[k], l.Perp[k], l.Norm2[k] = m, b, float64(m*m)+float64(b*b)
}

// Decay multiplies the first n students by keep.
func (l *Lanes) Decay(keep float64, n int) {
	if keep == 1 {
		return
	}
	for k := range l.Overlap[:n] {
		l.Set(k, keep*l.Overlap[k], keep*l.Perp[k])
	}
}
