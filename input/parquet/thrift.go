package parquet

import (
	"errors"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// footer and its parts hold only what reading needs. The statistics are most of a wide file's footer.
type footer struct {
	Schema    []format.SchemaElement `thrift:"2,required"`
	NumRows   int64                  `thrift:"3,required"`
	RowGroups []rowGroup             `thrift:"4,required"`
}

type rowGroup struct {
	Columns []columnChunk `thrift:"1,required"`
	NumRows int64         `thrift:"3,required"`
}

type columnChunk struct {
	FilePath string    `thrift:"1,optional"`
	Meta     chunkMeta `thrift:"3,required"`
}

type chunkMeta struct {
	Codec            format.CompressionCodec `thrift:"4,required"`
	NumValues        int64                   `thrift:"5,required"`
	UncompressedSize int64                   `thrift:"6,required"`
	DataOffset       int64                   `thrift:"9,required"`
	DictionaryOffset int64                   `thrift:"11,optional"`
}

const (
	maxThriftDepth   = 16
	maxThriftStructs = 1 << 17 // in one list
)

var errThriftShape = errors.New("the metadata has a shape that Parquet's does not")

// decodeThrift returns the length of the structure at the start of data, into which its texts then point.
func decodeThrift(data []byte, into any) (int, error) {
	r := &boundedThrift{thriftReader: new(thrift.CompactProtocol).NewReaderFromBytes(data), size: len(data)}
	err := thrift.NewDecoder(r).Decode(into)
	return r.BytesRead(), err
}

type thriftReader = thrift.Reader

// boundedThrift refuses the lengths and the nesting that would exhaust the decoder's memory or stack.
type boundedThrift struct {
	thriftReader
	size int
	// open has, for each level of nesting, the number of structures still to end there.
	open []int32
}

func (r *boundedThrift) ReadField() (thrift.Field, error) {
	field, err := r.thriftReader.ReadField()
	switch last := len(r.open) - 1; {
	case err != nil:
	case field.Type == thrift.STRUCT:
		err = r.enter(1)
	case field.Type == thrift.STOP && last >= 0:
		if r.open[last]--; r.open[last] == 0 {
			r.open = r.open[:last]
		}
	}
	return field, err
}

func (r *boundedThrift) enter(structs int32) error {
	if len(r.open) == maxThriftDepth || structs > maxThriftStructs {
		return errThriftShape
	}
	r.open = append(r.open, structs)
	return nil
}

func (r *boundedThrift) ReadList() (thrift.List, error) {
	list, err := r.thriftReader.ReadList()
	switch {
	case err != nil || list.Size == 0:
	case int(list.Size) > r.size-r.BytesRead():
		err = io.ErrUnexpectedEOF
	case list.Type == thrift.LIST:
		err = errThriftShape
	case list.Type == thrift.STRUCT:
		err = r.enter(list.Size)
	}
	return list, err
}

func (*boundedThrift) ReadSet() (thrift.Set, error) { return thrift.Set{}, errThriftShape }
func (*boundedThrift) ReadMap() (thrift.Map, error) { return thrift.Map{}, errThriftShape }

// Discard lets the decoder skip text without copying it.
func (r *boundedThrift) Discard(n int) (int, error) {
	return r.thriftReader.(interface{ Discard(int) (int, error) }).Discard(n)
}
