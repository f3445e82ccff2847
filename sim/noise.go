package sim

import (
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/sim/internal/kernel"
)

const samplesPerBlock = 2 * kernel.Block

// noise hands out the variates of the reduced chain, drawn a block at a time.
// A block is drawn only when its first variate is needed, so that pausing a run
// at an output time does not change its stream.
type noise struct {
	normals                  [2*samplesPerBlock + kernel.Slack]float64 // n of each sample, then λ of each, then the slack of λ
	squares                  [kernel.Block]float64                     // χ²(d − 2)
	usedSamples, usedSquares int

	source    *rng.Source
	stream    *kernel.Stream
	chiSquare rng.ChiSquare
}

func newNoise(source *rng.Source, kernelName string, d int) *noise {
	return &noise{source: source, stream: kernel.NewStream(kernelName, source), chiSquare: rng.NewChiSquare(d - 2)}
}

func (n *noise) restart() {
	n.stream.Restart()
	n.usedSamples, n.usedSquares = samplesPerBlock, len(n.squares)
}

// samples returns the coordinates λ and n of 1 to most unused samples, without marking them as used.
func (n *noise) samples(most int64) (fields, across []float64) {
	if n.usedSamples == samplesPerBlock {
		n.stream.Fill(n.normals[:2*samplesPerBlock])
		n.usedSamples = 0
	}
	from := n.usedSamples
	to := from + int(min(most, int64(samplesPerBlock-from)))
	return n.normals[samplesPerBlock+from : samplesPerBlock+to], n.normals[from:to]
}

// unusedSquares returns at least one χ²(d − 2) variate, without marking any as used.
func (n *noise) unusedSquares() []float64 {
	if n.usedSquares == len(n.squares) {
		n.stream.Fill(n.squares[:])
		n.chiSquare.Transform(n.squares[:], n.source)
		n.usedSquares = 0
	}
	return n.squares[n.usedSquares:]
}

// square uses one χ²(d − 2) variate.
func (n *noise) square() float64 {
	square := n.unusedSquares()[0]
	n.usedSquares++
	return square
}
