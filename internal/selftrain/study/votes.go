package study

import (
	"math"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/selftrain"
)

// A voteHistory follows the votes of a run from epoch to epoch.
type voteHistory struct {
	votes   []selftrain.Votes // the trainer's own
	totals  []int
	last    []vote
	pairs   [3][3]float64 // how often one kind of vote followed another at one point
	winners []int
}

type vote int

const (
	abstained vote = iota
	wrong
	right
)

func newVoteHistory(votes []selftrain.Votes) *voteHistory {
	n := len(votes)
	return &voteHistory{votes: votes, totals: make([]int, n), last: make([]vote, n), winners: make([]int, n)}
}

// closeEpoch returns the ensemble's accuracy, and the share of points that hold a vote.
func (b *voteHistory) closeEpoch(labels, truth []int) (accuracy, voted float64) {
	for i, votes := range b.votes {
		total, cast := votes.Total(), abstained
		if total > b.totals[i] && truth != nil {
			cast = wrong
			if labels[i] == truth[i] {
				cast = right
			}
		}
		b.pairs[b.last[i]][cast]++
		b.totals[i], b.last[i], b.winners[i] = total, cast, votes.Winner(labels[i])
		voted += numeric.Indicator(total > 0)
	}
	return agreement(b.winners, truth), voted / float64(len(b.votes))
}

// correlation is that of a point's votes being right in consecutive epochs.
func (b *voteHistory) correlation() float64 {
	ww, wr, rw, rr := b.pairs[wrong][wrong], b.pairs[wrong][right], b.pairs[right][wrong], b.pairs[right][right]
	return (ww*rr - wr*rw) / math.Sqrt((ww+wr)*(rw+rr)*(ww+rw)*(wr+rr))
}
