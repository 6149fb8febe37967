package input

import (
	"context"
	"errors"
	"hash"
	"runtime"
	"slices"

	"github.com/ogham/ogham/column"
)

const (
	// defaultChunkBytes keeps a chunk and the columns made of it in a core's second-level cache.
	defaultChunkBytes = 256 << 10
	// maxChunkCells bounds a batch of many fields whose records are short.
	maxChunkCells = 8 << 20
)

// syntax reads one file's records, once its start has been read.
type syntax interface {
	framing
	newParser() parser
}

// parser turns chunks into columns, one chunk at a time.
type parser interface {
	// parse fills rows from whole records, of which the first starts on the given line.
	parse(chunk []byte, line int64, rows *Rows)
	// has reports whether a chunk so far had the wanted field at this position.
	has(field int) bool
	// others returns the names that the last chunk had and that are not wanted, when discovering.
	others() []string
}

// Read passes a file's rows to yield, in order and on the caller's goroutine, and stops at yield's
// first error. A record that cannot be read is reported in Rows.Bad, for yield to refuse or skip.
//
// When Read fails it does not wait for a blocked stream, so one call of file.Read may outlive it.
func Read(ctx context.Context, file File, format Format, o Options, yield func(*Rows) error) (Summary, error) {
	var summary Summary
	r := newReading(file, format, o)
	err := r.run(ctx, func(s *slot) error {
		summary.Records += int64(s.rows.Batch.Len + len(s.rows.Bad))
		return yield(&s.rows)
	})
	if err != nil {
		return Summary{}, err
	}
	r.digest.Sum(summary.Digest[:0])
	if summary.Records == 0 {
		return summary, nil
	}
	for i, name := range o.Fields {
		if slices.ContainsFunc(r.slots, func(s *slot) bool { return s.parser != nil && s.parser.has(i) }) {
			continue
		}
		if slices.Contains(o.Required, name) {
			return Summary{}, &Error{File: file.Name, Field: name, Err: errors.New("no record has this field")}
		}
		summary.Absent = append(summary.Absent, name)
	}
	return summary, nil
}

// Discover returns the names of a file's fields other than the known ones, in order of appearance.
// Of CSV and TSV it reads the header. Of JSON it reads every record, and finds the top-level keys
// that somewhere hold a scalar other than null, or a list of scalars.
func Discover(ctx context.Context, file File, format Format, known []string) ([]string, error) {
	var names []string
	found := map[string]bool{}
	errEnough := errors.New("the header names every field")
	err := newReading(file, format, Options{Fields: known, discover: true}).run(ctx, func(s *slot) error {
		for _, name := range s.parser.others() {
			if name != "" && !found[name] {
				found[name], names = true, append(names, name)
			}
		}
		if len(names) > MaxFields {
			return &Error{File: file.Name, Err: errTooManyFields}
		}
		if _, delimited := s.parser.(*delimitedParser); delimited {
			return errEnough
		}
		return nil
	})
	if err != nil && !errors.Is(err, errEnough) {
		return nil, err
	}
	return names, nil
}

// slot is the memory for one chunk on its way from the file to the caller.
type slot struct {
	text   []byte
	parser parser
	rows   Rows
	parsed chan struct{}
}

// reading is one pass over a file. Slots go round: free, cut, parsed, yielded, free.
type reading struct {
	file      File
	format    Format
	options   Options
	slots     []*slot
	free, cut chan *slot

	// The cutting goroutine owns these until it closes cut.
	digest hash.Hash
	err    error
}

func newReading(file File, format Format, o Options) *reading {
	if o.Workers <= 0 {
		o.Workers = runtime.GOMAXPROCS(0)
	}
	if o.chunkBytes == 0 {
		o.chunkBytes = min(defaultChunkBytes, 1+maxChunkCells/(1+len(o.Fields)))
	}
	n := o.Workers + 1 // one more for the caller to hold
	r := &reading{file: file, format: format, options: o, free: make(chan *slot, n), cut: make(chan *slot, n)}
	for range n {
		s := &slot{parsed: make(chan struct{}, 1)}
		s.rows = Rows{Batch: &column.Batch{Names: o.Fields, Vectors: make([]*column.Vector, len(o.Fields))}, file: file.Name}
		r.slots = append(r.slots, s)
		r.free <- s
	}
	return r
}

func (r *reading) run(ctx context.Context, yield func(*slot) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		defer close(r.cut)
		r.err = r.cutChunks(ctx)
	}()
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case s, open := <-r.cut:
			if err := ctx.Err(); err != nil {
				return err
			}
			if !open {
				return r.err
			}
			<-s.parsed
			if err := yield(s); err != nil {
				return err
			}
			r.free <- s
		}
	}
}

func (r *reading) cutChunks(ctx context.Context) error {
	text, digest, err := openText(ctx, r.file)
	if err != nil {
		return &Error{File: r.file.Name, Err: err}
	}
	r.digest = digest
	w := &window{file: r.file.Name, src: text, line: 1}
	syntax, err := r.readStart(w)
	if err != nil {
		return err
	}
	for {
		chunk, err := w.chunk(syntax, r.options.chunkBytes)
		if len(chunk) == 0 {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case s := <-r.free:
			s.start(syntax, chunk, w.line)
			r.cut <- s
		}
		w.advance(len(chunk))
	}
}

func (r *reading) readStart(w *window) (syntax, error) {
	start, err := w.fill(readBytes)
	if err != nil {
		return nil, err
	}
	format := r.format
	if format.Kind == Auto {
		format.Kind = detectKind(w.file, start)
	}
	if err := format.Check(); err != nil {
		return nil, &Error{File: w.file, Err: err}
	}
	if err := checkText(start); err != nil {
		return nil, w.faultAt(0, err)
	}
	if format.Kind == JSON {
		return newJSON(start, format, r.options), nil
	}
	return newDelimited(w, format.withDelimiters(), r.options)
}

func (s *slot) start(syntax syntax, chunk []byte, line int64) {
	if s.parser == nil {
		s.parser = syntax.newParser()
	}
	s.text = append(s.text[:0], chunk...)
	s.rows.Lines, s.rows.Bad = s.rows.Lines[:0], nil
	go func() {
		s.parser.parse(s.text, line, &s.rows)
		s.rows.Batch.Len = len(s.rows.Lines)
		s.parsed <- struct{}{}
	}()
}
