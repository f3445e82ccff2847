package parallel

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestMapKeepsOrder(t *testing.T) {
	for _, n := range []int{0, 1, 100} {
		squares, err := Map(t.Context(), n, 5, func(_ context.Context, i int) (int, error) {
			time.Sleep(time.Duration(i%3) * 100 * time.Microsecond)
			return i * i, nil
		})
		if err != nil || len(squares) != n {
			t.Fatalf("got %d results, %v; want %d", len(squares), err, n)
		}
		for i, got := range squares {
			if got != i*i {
				t.Fatalf("result %d = %d", i, got)
			}
		}
	}
}

func TestFirstErrorInOrderWinsAndStopsTheWork(t *testing.T) {
	const workers = 4
	var started atomic.Int64
	_, err := Map(t.Context(), 1e6, workers, func(_ context.Context, i int) (int, error) {
		started.Add(1)
		if i == 3 {
			time.Sleep(5 * time.Millisecond)
		}
		if i >= 3 {
			return 0, fmt.Errorf("job %d", i)
		}
		return 0, nil
	})
	if fmt.Sprint(err) != "job 3" || started.Load() > 3+workers*backlog {
		t.Errorf("got %v after %d jobs", err, started.Load())
	}
}

func TestPanicBecomesAnError(t *testing.T) {
	_, err := Map(t.Context(), 3, 2, func(context.Context, int) (int, error) { panic("boom") })
	if err == nil || !strings.Contains(err.Error(), "boom") {
		t.Errorf("got %v", err)
	}
}
