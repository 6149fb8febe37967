// Package parallel spreads numbered tasks over goroutines.
package parallel

import (
	"sync"
	"sync/atomic"
)

// Do runs tasks 0 to n-1 on at most workers goroutines, the caller's among them, and starts them in
// order. After a failure it starts no more, and returns the error of the lowest task that failed.
// A task's panic is raised again in the caller, where the host program can recover it.
func Do(workers, n int, run func(worker, task int) error) error {
	if workers = min(workers, n); workers <= 1 {
		for task := range n {
			if err := run(0, task); err != nil {
				return err
			}
		}
		return nil
	}
	p := pool{n: n, run: run, failedTask: n}
	for worker := 1; worker < workers; worker++ {
		go p.help(worker)
	}
	// The scheduler keeps the newest goroutine from other processors for about 100 µs. Let it be this one.
	go func() {}()
	p.work(0)
	p.stop(func() { p.closed = true })
	p.helpers.Wait()
	if p.panicked != nil {
		panic(p.panicked)
	}
	return p.err
}

type pool struct {
	n    int
	run  func(worker, task int) error
	next atomic.Int64

	mutex      sync.Mutex
	failedTask int
	err        error
	panicked   any
	// Once the pool is closed no helper joins, so the caller never waits for one to start.
	closed  bool
	helpers sync.WaitGroup
}

func (p *pool) help(worker int) {
	p.mutex.Lock()
	joins := !p.closed
	if joins {
		p.helpers.Add(1)
		defer p.helpers.Done()
	}
	if p.mutex.Unlock(); joins {
		p.work(worker)
	}
}

func (p *pool) work(worker int) {
	defer func() {
		if cause := recover(); cause != nil {
			p.stop(func() { p.panicked = cause })
		}
	}()
	for {
		task := int(p.next.Add(1)) - 1
		if task >= p.n {
			return
		}
		if err := p.run(worker, task); err != nil {
			p.stop(func() {
				if task < p.failedTask {
					p.failedTask, p.err = task, err
				}
			})
		}
	}
}

func (p *pool) stop(record func()) {
	p.next.Store(int64(p.n))
	p.mutex.Lock()
	defer p.mutex.Unlock()
	record()
}
