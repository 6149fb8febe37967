package parallel

import (
	"fmt"
	"slices"
	"testing"
)

func TestEveryTaskRunsOnceOnAWorkerOfItsOwn(t *testing.T) {
	for workers := 1; workers <= 5; workers++ {
		done := make([][]int, workers) // unguarded, for the race detector to check
		err := Do(workers, 1000, func(worker, task int) error {
			done[worker] = append(done[worker], task)
			return nil
		})
		all := slices.Sorted(slices.Values(slices.Concat(done...)))
		if err != nil || len(all) != 1000 || len(slices.Compact(all)) != 1000 {
			t.Errorf("%d workers ran %d tasks: %v", workers, len(all), err)
		}
	}
}

func TestTheLowestFailureIsReturned(t *testing.T) {
	laterFailed := make(chan struct{})
	err := Do(2, 2, func(_, task int) error {
		if task == 0 {
			<-laterFailed
		} else {
			close(laterFailed)
		}
		return fmt.Errorf("task %d", task)
	})
	if err == nil || err.Error() != "task 0" {
		t.Errorf("got %v", err)
	}
}

func TestAPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "in a task" {
			t.Errorf("recovered %v", cause)
		}
	}()
	_ = Do(3, 3, func(int, int) error { panic("in a task") })
}
