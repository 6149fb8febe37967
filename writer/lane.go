package writer

import "sync"

// lane runs jobs one at a time, behind the goroutine that gives them. No goroutine outlives its job,
// so a writer that is forgotten leaks none.
type lane struct {
	inline   bool
	running  sync.WaitGroup
	err      error
	panicked any
}

// wait returns when the lane is idle, with the error of the job that failed, if one has. A job's
// panic is raised again here, where the host program can recover it.
func (l *lane) wait() error {
	l.running.Wait()
	if cause := l.panicked; cause != nil {
		l.panicked = nil
		panic(cause)
	}
	return l.err
}

// start follows a wait that returned nil.
func (l *lane) start(job func() error) {
	if l.inline {
		l.err = job()
		return
	}
	l.running.Go(func() {
		defer func() { l.panicked = recover() }()
		l.err = job()
	})
}
