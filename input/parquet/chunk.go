package parquet

import (
	"errors"
	"io"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/ogham/ogham/column"
)

const (
	levelsAtOnce = 4096
	// slotBytes is about what a batch spends on a value or a null, besides its bytes.
	slotBytes = 32
)

// chunkReader reads one column, a row group after another.
type chunkReader struct {
	Wanted
	*allowance
	pages pages
	// inChunk and inPage count the levels that are not yet decoded.
	inChunk, inPage        int64
	repetition, definition runs
	// repeats and defined are decoded, and not yet part of a batch.
	repeats, defined []uint32
	levelBuffer      []uint32

	dictionary *dictionary
	positions  runs    // in the dictionary, when decoder is nil
	decoder    decoder // of this page

	// The batch's values are in own, followed by those at codes in the dictionary.
	own   values
	codes []uint32
	shape shape
	converter
}

func (r *chunkReader) readBatch(src *io.SectionReader, group rowGroup, first int64, rows int) (*column.Vector, error) {
	if first == 0 {
		if err := r.start(src, group.Columns[r.position]); err != nil {
			return nil, err
		}
	}
	r.own.words, r.own.charge, r.codes = r.own.words[:0], r.spend, r.codes[:0]
	r.own.bytes.Reset()
	r.shape.reset()
	if err := r.readRows(rows); err != nil {
		return nil, err
	}
	if first+int64(rows) == group.NumRows && r.inChunk+int64(len(r.defined)) > 0 {
		return nil, damaged("the column has more rows than its row group")
	}
	dense, err := r.denseVector()
	if err != nil {
		return nil, err
	}
	return r.shape.spread(dense, r.Wanted), nil
}

func (r *chunkReader) start(src *io.SectionReader, chunk columnChunk) error {
	if chunk.FilePath != "" {
		return errors.New("the values are in another file: name that one")
	}
	if r.dictionary != nil {
		r.held -= r.dictionary.held
	}
	meta := chunk.Meta
	r.pages.src, r.pages.codec, r.pages.offset = src, meta.Codec, meta.DataOffset
	if meta.DictionaryOffset > 0 && (meta.DictionaryOffset < meta.DataOffset || meta.DataOffset == 0) {
		r.pages.offset = meta.DictionaryOffset
	}
	r.inChunk, r.inPage, r.dictionary = meta.NumValues, 0, nil
	return nil
}

// readRows takes levels until a row more than it wants starts. A list may go on in the next page.
func (r *chunkReader) readRows(rows int) error {
	for len(r.defined) > 0 || r.inChunk > 0 && (rows > 0 || r.ListAt > 0) {
		if len(r.defined) == 0 {
			if err := r.decodeLevels(); err != nil {
				return err
			}
		}
		n, started := r.countLevels(rows)
		if n == 0 {
			break
		}
		if err := r.spend(n * slotBytes); err != nil {
			return err
		}
		present, err := r.shape.add(r.Column, r.repeats[:n], r.defined[:n])
		if err == nil {
			err = r.readValues(present)
		}
		if err != nil {
			return err
		}
		rows, r.repeats, r.defined = rows-started, r.repeats[n:], r.defined[n:]
	}
	if rows > 0 {
		return damaged("the column has fewer rows than its row group")
	}
	return nil
}

// countLevels returns how many of the decoded levels belong to the batch, and how many rows those start.
func (r *chunkReader) countLevels(rows int) (n, started int) {
	if r.ListAt == 0 {
		n = min(rows, len(r.defined))
		return n, n
	}
	for n, level := range r.repeats {
		if level == 0 {
			if started == rows {
				return n, started
			}
			started++
		}
	}
	return len(r.repeats), started
}

func (r *chunkReader) decodeLevels() error {
	for r.inPage == 0 {
		if err := r.nextPage(); err != nil {
			return err
		}
	}
	n := min(r.inPage, levelsAtOnce)
	r.levelBuffer = column.Resize(r.levelBuffer, int(2*n))
	r.repeats, r.defined, r.inPage, r.inChunk = r.levelBuffer[:n], r.levelBuffer[n:], r.inPage-n, r.inChunk-n
	if r.ListAt > 0 {
		if err := r.repetition.read(r.repeats); err != nil {
			return err
		}
	}
	if r.present == 0 {
		clear(r.defined)
		return nil
	}
	return r.definition.read(r.defined)
}

func (r *chunkReader) nextPage() error {
	header, data, err := r.pages.next(r.allowance)
	if err != nil {
		return err
	}
	var encoding format.Encoding
	var repeats, defined []byte
	switch v1, v2 := header.DataPageHeader.V, header.DataPageHeaderV2.V; header.Type {
	case format.DictionaryPage:
		if r.dictionary != nil {
			return damaged("the column has two dictionaries")
		}
		r.dictionary, err = readDictionary(r.valueType, int(header.DictionaryPageHeader.V.NumValues), data, r.allowance)
		return err
	case format.DataPage:
		r.inPage, encoding = int64(v1.NumValues), v1.Encoding
		if repeats, data, err = cutLevels(data, r.ListAt > 0, v1.RepetitionLevelEncoding); err == nil {
			defined, data, err = cutLevels(data, r.present > 0, v1.DefinitionLevelEncoding)
		}
	case format.DataPageV2:
		r.inPage, encoding = int64(v2.NumValues), v2.Encoding
		a, b := int64(v2.RepetitionLevelsByteLength), int64(v2.DefinitionLevelsByteLength)
		if a < 0 || b < 0 || a+b > int64(len(data)) {
			return errShortPage
		}
		repeats, defined, data = data[:a], data[a:a+b], data[a+b:]
	default:
		return nil
	}
	if err != nil {
		return err
	}
	if r.inPage < 0 || r.inPage > r.inChunk {
		return damaged("a page has more values than its column")
	}
	r.repetition, r.definition = runs{data: repeats, width: 1}, runs{data: defined, width: uint(bits.Len32(r.present))}
	return r.startValues(encoding, data)
}

func cutLevels(data []byte, has bool, encoding format.Encoding) (levels, rest []byte, err error) {
	switch {
	case !has:
		return nil, data, nil
	case encoding != format.RLE:
		return nil, nil, errors.New("levels are supported only in the encoding RLE")
	}
	return cutPrefixed(data)
}

func (r *chunkReader) startValues(encoding format.Encoding, data []byte) (err error) {
	switch {
	case len(data) == 0: // a page of nulls may lack even its encoding's header
		r.decoder = func(*values) error { return errShortPage }
	case encoding != format.PlainDictionary && encoding != format.RLEDictionary: //nolint:staticcheck // writers should not use the first, but many do
		r.decoder, err = newDecoder(r.valueType, encoding, data)
	case r.dictionary == nil:
		err = damaged("the column lacks its dictionary")
	default:
		r.decoder, r.positions = nil, runs{width: uint(data[0]), data: data[1:]}
	}
	return err
}

func (r *chunkReader) readValues(n int) error {
	if n == 0 {
		return nil
	}
	if r.decoder != nil {
		if err := r.lookUp(); err != nil {
			return err
		}
		return r.decoder.read(&r.own, n)
	}
	from := len(r.codes)
	r.codes = slices.Grow(r.codes, n)[:from+n]
	if err := r.positions.read(r.codes[from:]); err != nil {
		return err
	}
	if uint64(slices.Max(r.codes[from:])) >= uint64(r.dictionary.size) {
		return damaged("a value lies outside the column's dictionary")
	}
	return nil
}

// lookUp moves the values at codes into own.
func (r *chunkReader) lookUp() error {
	codes := r.codes
	if r.codes = codes[:0]; len(codes) == 0 {
		return nil
	}
	return r.dictionary.copyTo(&r.own, codes)
}

// denseVector returns the batch's values. Text that is all in the dictionary stays there.
func (r *chunkReader) denseVector() (*column.Vector, error) {
	if len(r.codes) > 0 && r.dictionary.bytes.Stable && r.own.bytes.Len() == 0 {
		return &column.Vector{Type: column.Type{Kind: column.String}, Len: len(r.codes), Codes: r.codes, Dict: &r.dictionary.bytes}, nil
	}
	if err := r.lookUp(); err != nil {
		return nil, err
	}
	return r.convert(r.valueType, &r.own)
}
