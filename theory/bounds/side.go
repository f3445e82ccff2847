package bounds

import (
	"math/big"
	"strconv"

	"github.com/margincheck/margincheck/internal/num/numeric"
)

// side is the event that a count of Bin(n, p) is at most nc, for 0 ≤ c < p < 1.
// An upper tail is the lower tail of the right answers.
type side struct {
	coin       coin
	cut        *big.Rat // c
	divergence float64  // KL(c ‖ p)
}

// sidesAt works in exact fractions, because at n = 1e12 a rounding moves the count.
func (b Bound) sidesAt(epsilon float64) (sides []side) {
	risk, gap, slack := numeric.Decimal(b.Risk), numeric.Decimal(epsilon), new(big.Rat)
	if short, _ := strconv.ParseFloat(strconv.FormatFloat(b.Risk, 'e', 14, 64), 64); short != b.Risk {
		slack.SetFloat64(b.Risk * 0x1p-52) // Covers the rounding of a fraction.
	}
	centres := []*big.Rat{risk}
	if b.TwoSided {
		centres = append(centres, complement(risk))
	}
	for _, centre := range centres {
		p, c := centre, new(big.Rat).Sub(centre, gap)
		if b.Method.observed() {
			p, c = new(big.Rat).Add(centre, gap), centre
		}
		if c.Sign() < 0 || complement(p).Sign() <= 0 {
			continue
		}
		bias := newCoin(p)
		sides = append(sides, side{
			coin: bias, cut: new(big.Rat).Add(c, slack),
			divergence: deviance(rounded(c), bias.p, -epsilon) + deviance(rounded(complement(c)), bias.q, epsilon),
		})
	}
	return sides
}

// count returns ⌊nc⌋.
func (s side) count(n int64) int64 {
	product := big.NewInt(n)
	return product.Quo(product.Mul(product, s.cut.Num()), s.cut.Denom()).Int64()
}

// logExact bounds the logarithm of the event's probability at every n from fewest
// to most, and equals it if they are one number. Both the count of an outcome and
// its cut grow with n, so it takes the worst of each, for the rarer outcome.
func (s side) logExact(fewest, most int64) float64 {
	if s.coin.p <= 0.5 {
		return s.coin.logAtMost(s.count(most), fewest)
	}
	return s.coin.logAtMost(s.count(fewest)+most-fewest, most)
}

func complement(x *big.Rat) *big.Rat { return new(big.Rat).Sub(big.NewRat(1, 1), x) }

func rounded(x *big.Rat) float64 {
	f, _ := x.Float64()
	return f
}
