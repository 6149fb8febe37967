package main

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	dshll "github.com/apache/datasketches-go/hll"
	dstheta "github.com/apache/datasketches-go/theta"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/catalog"
	"github.com/ogham/ogham/query"
)

// library is what a program would do without Ogham: it holds a serialised sketch for each row of
// the fine table in memory, and merges them with datasketches-go. Its rows are grouped beforehand.
type library struct {
	store *ogham.Store
	blobs map[*measure][][]byte
	keys  map[string]*keyColumn
}

type keyColumn struct {
	codes []int32
	names []string
	known map[string]int32
}

func (k *keyColumn) add(name string) {
	code, ok := k.known[name]
	if !ok {
		code = int32(len(k.names))
		k.known[name], k.names = code, append(k.names, name)
	}
	k.codes = append(k.codes, code)
}

func openLibrary(_ context.Context, b *benchmark) (engine, error) {
	store, err := ogham.Open(b.storePath("ogham"), nil)
	l := &library{store: store, blobs: map[*measure][][]byte{}, keys: map[string]*keyColumn{}}
	for _, name := range []string{byDay, "show", "country"} {
		l.keys[name] = &keyColumn{known: map[string]int32{}}
	}
	return l, err
}

func (l *library) close() error { return l.store.Close() }

func (l *library) load(ctx context.Context, t table) (loaded, error) {
	if t.name != "fine" {
		return loaded{}, nil
	}
	for batch, err := range l.store.Scan(ctx, query.From(t.name).Select(query.Time(), "show", "country", "theta", "hll")) {
		for row := 0; err == nil && row < batch.Len; row++ {
			l.keys[byDay].add(time.UnixMilli(batch.Vectors[0].Longs[row]).UTC().Format(time.DateOnly))
			l.keys["show"].add(batch.Vectors[1].Text(row))
			l.keys["country"].add(batch.Vectors[2].Text(row))
			err = errors.Join(l.export(theta, batch.Vectors[3], row), l.export(hll, batch.Vectors[4], row))
		}
		if err != nil {
			return loaded{}, err
		}
	}
	return loaded{}, nil
}

func (l *library) export(m *measure, sketches *column.Vector, row int) error {
	value, err := catalog.Value(sketches, row)
	if err != nil {
		return err
	}
	blob, err := value.(ogham.Sketch).MarshalBinary()
	l.blobs[m] = append(l.blobs[m], blob)
	return err
}

func (l *library) forms(q question) []form {
	if q.table != "fine" || l.blobs[q.measure] == nil || q.where != nil || len(q.by) > 1 {
		return nil
	}
	blobs := l.blobs[q.measure]
	keys := &keyColumn{codes: make([]int32, len(blobs)), names: []string{""}}
	if q.by != nil {
		keys = l.keys[q.by[0]]
	}
	merge := map[*measure]func([][]byte, *keyColumn) (answer, error){theta: mergeTheta, hll: mergeHLL}[q.measure]
	return []form{func(context.Context) (answer, time.Duration, error) {
		start := time.Now()
		found, err := merge(blobs, keys)
		if q.top > 0 {
			ranked := slices.SortedFunc(maps.Keys(found), func(a, b string) int { return cmp.Compare(found[b], found[a]) })
			for _, key := range ranked[min(q.top, len(ranked)):] {
				delete(found, key)
			}
		}
		return found, time.Since(start), err
	}}
}

func mergeTheta(blobs [][]byte, keys *keyColumn) (_ answer, err error) {
	unions := make([]*dstheta.Union, len(keys.names))
	for i := range unions {
		if unions[i], err = dstheta.NewUnion(dstheta.WithUnionLgK(14)); err != nil {
			return nil, err
		}
	}
	for row, blob := range blobs {
		sketch, err := dstheta.WrapCompactSketch(blob, dstheta.DefaultSeed)
		if err == nil {
			err = unions[keys.codes[row]].Update(sketch)
		}
		if err != nil {
			return nil, err
		}
	}
	found := answer{}
	for i, union := range unions {
		result, err := union.Result(false)
		if err != nil {
			return nil, err
		}
		found[keys.names[i]] = result.Estimate()
	}
	return found, nil
}

func mergeHLL(blobs [][]byte, keys *keyColumn) (_ answer, err error) {
	unions := make([]dshll.Union, len(keys.names))
	for i := range unions {
		if unions[i], err = dshll.NewUnion(12); err != nil {
			return nil, err
		}
	}
	for row, blob := range blobs {
		sketch, err := dshll.NewHllSketchFromSlice(blob, true)
		if err == nil {
			err = unions[keys.codes[row]].UpdateSketch(sketch)
		}
		if err != nil {
			return nil, err
		}
	}
	found := answer{}
	for i, union := range unions {
		// A union's own estimate is stale after a dense merge; its result's is not.
		result, err := union.GetResult(dshll.TgtHllTypeHll8)
		if err != nil {
			return nil, err
		}
		if found[keys.names[i]], err = result.GetEstimate(); err != nil {
			return nil, err
		}
	}
	return found, nil
}
