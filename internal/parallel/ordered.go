// Package parallel spreads independent jobs over cores without letting the
// number of cores change the result.
package parallel

import (
	"context"
	"fmt"
	"runtime"
	"sync"
)

// backlog is the number of jobs for each worker that may await their turn.
const backlog = 8

type outcome[T any] struct {
	value T
	err   error
}

type job[T any] struct {
	index int
	done  chan outcome[T]
}

// Ordered runs work(ctx, i) for i from 0 to n−1 on several goroutines (one for
// each core if workers < 1), and hands the results to use in order, on the
// caller's goroutine. It stops at the first error in that order. A panic in
// work becomes an error. Memory does not grow with n.
func Ordered[T any](
	ctx context.Context, n, workers int,
	work func(ctx context.Context, i int) (T, error), use func(i int, result T) error,
) error {
	if workers < 1 {
		workers = runtime.GOMAXPROCS(0)
	}
	workers = min(workers, n)
	ctx, cancel := context.WithCancel(ctx)
	jobs := make(chan job[T], workers*backlog)
	var group sync.WaitGroup
	defer group.Wait()
	defer close(jobs)
	defer cancel()
	for range workers {
		group.Go(func() {
			for j := range jobs {
				j.done <- attempt(ctx, j.index, work)
			}
		})
	}

	slots := make([]chan outcome[T], cap(jobs))
	for i := range slots {
		slots[i] = make(chan outcome[T], 1)
	}
	sent := 0
	for i := range n {
		for ; sent < min(n, i+len(slots)); sent++ {
			jobs <- job[T]{sent, slots[sent%len(slots)]}
		}
		result := <-slots[i%len(slots)]
		if result.err != nil {
			return result.err
		}
		if err := use(i, result.value); err != nil {
			return err
		}
	}
	return nil
}

// Map returns the results of [Ordered] as a slice.
func Map[T any](ctx context.Context, n, workers int, work func(ctx context.Context, i int) (T, error)) ([]T, error) {
	results := make([]T, n)
	err := Ordered(ctx, n, workers, work, func(i int, result T) error {
		results[i] = result
		return nil
	})
	if err != nil {
		return nil, err
	}
	return results, nil
}

func attempt[T any](ctx context.Context, i int, work func(context.Context, int) (T, error)) (result outcome[T]) {
	defer func() {
		if cause := recover(); cause != nil {
			result.err = fmt.Errorf("crashed: %v", cause)
		}
	}()
	if result.err = ctx.Err(); result.err == nil {
		result.value, result.err = work(ctx, i)
	}
	return result
}
