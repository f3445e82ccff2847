package study

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/selftrain"
)

const (
	domainClasses  = 5
	domainFeatures = 10
)

// domain is a mixture of Gaussians. With unit vectors u and a shift s, class y has
//
//	x = (3 − s) u_y + 2s u_(y+5) + 1.5s u_0 + (1 + s/4) z.
type domain struct {
	means  [][]float64
	sd     float64
	shares []float64
}

// newDomain gives the classes geometric shares, the first being `imbalance` times the last.
func newDomain(shift, imbalance float64) domain {
	d := domain{means: selftrain.Zeros(domainClasses, domainFeatures), sd: 1 + shift/4}
	for y, mean := range d.means {
		mean[y], mean[y+domainClasses] = 3-shift, 2*shift
		mean[0] += 1.5 * shift
		d.shares = append(d.shares, math.Pow(imbalance, -float64(y)/(domainClasses-1)))
	}
	floats.Scale(1/floats.Sum(d.shares), d.shares)
	return d
}

// draw gives each point to the class that is furthest below its share. With equal shares that is i mod 5.
func (d domain) draw(n int, r *rng.Source) sample {
	s := sample{selftrain.Zeros(n, domainFeatures+1), make([]int, n)}
	counts, deficits := make([]float64, domainClasses), make([]float64, domainClasses)
	for i, x := range s.points {
		for y, share := range d.shares {
			deficits[y] = share*float64(i+1) - counts[y]
		}
		y := floats.MaxIdx(deficits)
		counts[y]++
		for j, mean := range d.means[y] {
			x[j] = mean + d.sd*r.Normal()
		}
		s.labels[i], x[domainFeatures] = y, 1
	}
	return s
}

// bayes returns the classifier whose softmax is the true posterior. It is
// linear because the classes share one covariance.
func (d domain) bayes() selftrain.Weights {
	w := selftrain.Zeros(domainClasses, domainFeatures+1)
	for y, mean := range d.means {
		floats.ScaleTo(w[y][:domainFeatures], 1/(d.sd*d.sd), mean)
		w[y][domainFeatures] = math.Log(d.shares[y]) - floats.Dot(mean, mean)/(2*d.sd*d.sd)
	}
	return w
}
