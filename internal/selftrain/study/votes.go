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
func (h *voteHistory) closeEpoch(labels, truth []int) (accuracy, voted float64) {
	for i, votes := range h.votes {
		total, cast := votes.Total(), abstained
		if total > h.totals[i] && truth != nil {
			cast = wrong
			if labels[i] == truth[i] {
				cast = right
			}
		}
		h.pairs[h.last[i]][cast]++
		h.totals[i], h.last[i], h.winners[i] = total, cast, votes.Winner(labels[i])
		voted += numeric.Indicator(total > 0)
	}
	return agreement(h.winners, truth), voted / float64(len(h.votes))
}

// correlation is that of a point's votes being right in consecutive epochs.
func (h *voteHistory) correlation() float64 {
	ww, wr, rw, rr := h.pairs[wrong][wrong], h.pairs[wrong][right], h.pairs[right][wrong], h.pairs[right][right]
	return (ww*rr - wr*rw) / math.Sqrt((ww+wr)*(rw+rr)*(ww+rw)*(wr+rr))
}
