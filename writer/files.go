package writer

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/vfs"
	"github.com/ogham/ogham/segment"
)

// file is a stretch of one run.
type file struct {
	File
	run int
	// A temporary file will be merged and removed. Only such a one can span partitions.
	temporary                     bool
	firstPartition, lastPartition int64
	// marks divide the rows into stretches of limited weight. The last is the number of rows.
	marks           []uint32
	dictionaryBytes int64
}

// job is what all the stages of one writer share.
type job struct {
	plan    *plan
	limits  limits
	workers int
	// ended is done once there is no point in writing more.
	ended context.Context
	disk  disk
}

// write makes a draft a file. A temporary one needs neither bitmaps nor a sync.
func (j *job) write(d *draft) error {
	if err := j.ended.Err(); err != nil {
		return err
	}
	batch, err := j.gather(d)
	if err != nil {
		return err
	}
	var meta segment.Meta
	if !d.temporary {
		d.Partition = j.plan.partitionOf(d.firstPartition)
		meta = j.plan.meta()
		meta.Partition = d.Partition
	}
	name, out, err := j.disk.create()
	if err != nil {
		return err
	}
	d.Name = name
	if d.Info, err = segment.Write(out, batch, meta); err == nil && !d.temporary {
		err = out.Sync()
	}
	if err := cmp.Or(err, out.Close()); err != nil {
		return fmt.Errorf("writing %s: %w", j.disk.path(name), err)
	}
	return nil
}

// gather joins a draft's parts a column at a time, letting go of each as it is copied.
func (j *job) gather(d *draft) (*column.Batch, error) {
	byField := make([][]*column.Vector, len(d.Fields))
	for _, part := range d.parts {
		for field, v := range j.plan.storedOf(part) {
			byField[field] = append(byField[field], v)
		}
	}
	d.parts = nil
	batch := new(column.Batch)
	for i, field := range d.Fields {
		v, err := column.Concat(field.Type, byField[i]...)
		if err != nil {
			return nil, err
		}
		if byField[i] = nil; v.Dict != nil {
			d.dictionaryBytes += int64(v.Dict.Bytes())
		}
		batch.Add(field.Name, v)
	}
	return batch, nil
}

func (p *plan) meta() segment.Meta {
	meta := segment.Meta{Rollup: p.Rollup, RolledUp: !p.KeepRows, Aggregators: map[string]string{}}
	for _, field := range p.keyFields {
		if field != partitionField {
			meta.SortedBy = append(meta.SortedBy, p.fields[field].Name)
		}
	}
	for _, d := range p.Dimensions {
		meta.Dimensions = append(meta.Dimensions, d.Name)
	}
	for _, metric := range p.Metrics {
		meta.Aggregators[metric.Name()] = metric.Op
	}
	return meta
}

// disk remembers the files that a writer has made and not removed.
type disk struct {
	fs      vfs.FS
	dir     string
	newName func() string

	mutex sync.Mutex
	names map[string]bool
}

func (d *disk) path(name string) string { return filepath.Join(d.dir, name) }

func (d *disk) create() (string, vfs.File, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	name := d.newName()
	out, err := d.fs.Create(d.path(name))
	if err == nil {
		d.names[name] = true
	}
	return name, out, err
}

func (d *disk) remove(name string) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	err := d.fs.Remove(d.path(name))
	if err == nil {
		delete(d.names, name)
	}
	return err
}

// removeAll is for when nothing runs in the background. A file that will not go is left for whoever
// owns the directory.
func (d *disk) removeAll() {
	for name := range d.names {
		_ = d.remove(name)
	}
}
