package input

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"hash"
	"io"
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
	// layout describes the file or, of JSON, the fields that were new in the last chunk.
	layout() Layout
}

// Read passes a file's rows to yield, in order and on the caller's goroutine, and stops at yield's
// first error. A record that cannot be read is reported in Rows.Bad, for yield to refuse or skip.
//
// When Read fails it does not wait for a blocked stream, so one call of file.Read may outlive it.
func Read(ctx context.Context, file File, format Format, o Options, yield func(*Rows) error) (Summary, error) {
	if pass := yield; len(format.Nulls) > 0 {
		yield = func(rows *Rows) error {
			markNulls(rows.Batch, format.Nulls)
			return pass(rows)
		}
	}
	summary, err := readText(ctx, file, format, o, yield)
	err = orParquet(ctx, err, file, format, func(f *parquetFile) (err error) {
		summary, err = f.read(ctx, o, yield)
		return err
	})
	return summary, err
}

func readText(ctx context.Context, file File, format Format, o Options, yield func(*Rows) error) (Summary, error) {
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
	r := &reading{file: file, format: format, options: o, digest: sha256.New(), free: make(chan *slot, n), cut: make(chan *slot, n)}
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
	src := &cancellable{ctx: ctx, src: r.file}
	text, err := openText(src, r.digest, r.options.NoDigest)
	if err != nil {
		src.ctx = context.WithoutCancel(ctx) // Parquet goes on with the stream once this reading has ended
		return &Error{File: r.file.Name, Err: err}
	}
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
			s.rows.Offset = src.offset
			s.start(syntax, chunk, w.line)
			r.cut <- s
		}
		w.advance(len(chunk))
	}
}

func (r *reading) readStart(w *window) (syntax, error) {
	start, err := w.fill(readBytes)
	if err == nil && endsLinesInCR(start) {
		*w = window{file: w.file, src: &lineFeeds{src: io.MultiReader(bytes.NewReader(start), w.src)}, line: 1}
		start, err = w.fill(readBytes)
	}
	if err != nil {
		return nil, err
	}
	format := r.format
	if format.Kind == Auto {
		format.Kind = detectKind(w.file, start)
	}
	if format.Kind == Parquet {
		return nil, &Error{File: w.file, Err: errors.New("the format is Parquet, but the file does not start as Parquet does")}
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
	return newDelimited(w, format, r.options, r.format.Kind == Auto)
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
