package input

import (
	"context"
	"errors"
	"io"
	"os"
)

// Copy is a stream's bytes in a temporary file, which Close removes.
type Copy struct {
	*io.SectionReader
	file *os.File
}

// Spool copies a stream, so that it can be read twice or from its end.
func Spool(ctx context.Context, stream io.Reader) (*Copy, error) {
	file, err := os.CreateTemp("", "ogham-input-")
	if err != nil {
		return nil, err
	}
	c := &Copy{file: file}
	var size int64
	done := make(chan error, 1)
	go func() { // a stream can block for ever, and must not hold up a cancellation
		var err error
		size, err = io.Copy(file, stream)
		done <- err
	}()
	select {
	case err = <-done:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	c.SectionReader = io.NewSectionReader(file, 0, size)
	return c, nil
}

// Close removes the file.
func (c *Copy) Close() error { return errors.Join(c.file.Close(), os.Remove(c.file.Name())) }
