package segment

import (
	"errors"
	"fmt"
	"runtime/debug"
	"unsafe"

	"github.com/ogham/ogham/internal/aggregate"
)

// Guard runs read on this goroutine, and reports as damage a file that shrinks or a disk that fails
// under it. That report replaces whatever read returned or panicked with, since read then saw
// zeros. Any other panic passes through, as does a fault in other memory.
func (s *Segment) Guard(read func() error) (err error) {
	if !s.Acquire() {
		return fmt.Errorf("%s: %w", s.path, ErrClosed)
	}
	defer s.Release()
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		cause := recover()
		if _, isFault := cause.(fault); isFault {
			err = s.claimFault(cause)
			return
		}
		// A cut inside a page leaves zeros there and raises no fault.
		if cut := s.rereadEndMarker(); cut != nil {
			err = cut
		} else if cause != nil {
			panic(cause)
		}
	}()
	if err = read(); errors.Is(err, aggregate.ErrMalformed) && !errors.Is(err, ErrCorrupt) {
		return s.damage("sketches", 0, "%v; verifying the file gives its place", err)
	}
	return err
}

// rereadEndMarker reads nothing but the mapping, so any panic is a fault there, even one that comes
// without an address, as it does under some emulators.
func (s *Segment) rereadEndMarker() (err error) {
	defer func() {
		if recover() != nil {
			err = s.damage(trailerName, len(s.data)-len(endMarker), unreadable)
		}
	}()
	return s.checkEndMarker()
}

const unreadable = "unreadable: the file was cut short while open, or its disk failed"

// fault is the panic that SetPanicOnFault asks for.
type fault interface {
	RuntimeError()
	Addr() uintptr
}

// catchFaults is Guard without the reference and the second look.
func (s *Segment) catchFaults(read func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = s.claimFault(cause)
		}
	}()
	return read()
}

// claimFault turns a fault inside the mapping into an error, and raises any other panic again.
func (s *Segment) claimFault(cause any) error {
	f, isFault := cause.(fault)
	if !isFault {
		panic(cause)
	}
	offset := f.Addr() - uintptr(unsafe.Pointer(unsafe.SliceData(s.data)))
	if offset >= uintptr(len(s.data)) {
		panic(cause)
	}
	err := &CorruptError{Path: s.path, Section: "file", Offset: int64(offset), Reason: unreadable}
	if s.references.Load() == 0 {
		return err // Open has not finished, so there is no layout yet
	}
	for _, extent := range s.Layout() {
		if extent.Offset <= err.Offset {
			err.Column, err.Section = extent.Column, extent.Section
		}
	}
	return err
}
