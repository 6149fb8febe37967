// Package split shares one of Druid's SQL or native queries among processes, through an [ogham.Job].
// One makes a [Plan], each scans a task of it, and one merges what they found. Carrying the plan and the
// partial results between them is the caller's part.
package split

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/native"
	"github.com/ogham/ogham/druid/sql"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/reader"
)

// Query is the text of a SELECT or of a native query, and not both.
type Query struct {
	SQL    string `json:"sql,omitempty"`
	Native string `json:"native,omitempty"`
}

// Plan is plain data, which travels as JSON.
type Plan struct {
	Query
	// Job holds the table as it was, until it is ended or expires.
	Job string `json:"job"`
	// Now is CURRENT_TIMESTAMP, which every process must agree on.
	Now time.Time `json:"now"`
	// Table is what the tasks scan, and Columns what the engine makes of it. Both are empty when there is no such table.
	Table   string         `json:"table"`
	Columns []column.Field `json:"columns"`
	// Tasks has the IDs of each task's segments. It is empty if the query reads none, or cannot be shared:
	// then the merge does all the work.
	Tasks [][]string `json:"tasks"`
}

// NewPlan checks a query, starts a job, and deals the segments that the query reads to at most so many tasks.
func NewPlan(ctx context.Context, store *ogham.Store, q Query, tasks int, lifetime time.Duration) (*Plan, error) {
	if (q.SQL == "") == (q.Native == "") || tasks < 1 {
		return nil, errors.New("a plan needs either SQL or a native query, and one task or more")
	}
	p := &Plan{Query: q, Now: time.Now().UTC(), Tasks: [][]string{}}
	tables, err := store.Tables()
	if err != nil {
		return nil, err
	}
	scan, err := p.lower(ctx, store)
	if err != nil {
		return nil, err
	}
	if scan != nil { // any other query may read any table
		tables = slices.DeleteFunc(tables, func(name string) bool { return name != reader.TableOf(*scan) })
	}
	job, err := store.StartJob(lifetime, tables...)
	if err != nil {
		return nil, err
	}
	if p.Job = job.ID(); scan != nil && len(tables) > 0 {
		if err := p.deal(ctx, store, tasks); err != nil {
			return nil, errors.Join(err, job.End())
		}
	}
	return p, nil
}

// deal lowers the query anew, as the table may have changed before the job took hold of it.
func (p *Plan) deal(ctx context.Context, store *ogham.Store, tasks int) error {
	return p.withScan(ctx, store, func(snapshot *ogham.Snapshot, q query.Query) error {
		segments, err := snapshot.Segments(ctx, q)
		if err == nil {
			p.Table, p.Tasks = reader.TableOf(q), runsOf(segments, tasks)
			p.Columns, err = snapshot.Describe(q)
		}
		return err
	})
}

// runsOf cuts segments into runs of about equal bytes. They stay in order, so rows that tie come out
// as they do on one machine.
func runsOf(segments []ogham.SegmentInfo, most int) [][]string {
	var total, before float64
	for _, seg := range segments {
		total += float64(seg.Bytes)
	}
	runs, last := [][]string{}, -1
	for _, seg := range segments {
		if share := int((before + float64(seg.Bytes)/2) / total * float64(most)); share != last {
			runs, last = append(runs, nil), share
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], seg.ID)
		before += float64(seg.Bytes)
	}
	return runs
}

// Scan does one task, counted from 0. It changes nothing, so it can be retried.
func (p *Plan) Scan(ctx context.Context, store *ogham.Store, task int) (partial *ogham.Partial, err error) {
	if err := p.checkTask(task); err != nil {
		return nil, err
	}
	err = p.withScan(ctx, store, func(snapshot *ogham.Snapshot, q query.Query) error {
		mine := map[string]bool{}
		for _, id := range p.Tasks[task] {
			mine[id] = true
		}
		partial, err = snapshot.ScanPartial(ctx, q, func(seg ogham.SegmentInfo) bool { return mine[seg.ID] })
		return err
	})
	return partial, err
}

// Output takes an answer in the form of its front end.
type Output struct {
	// SQL is given a statement whose rows it reads before it returns.
	SQL    func(*sql.Statement) error
	Native io.Writer
}

// Merge gives the answer from one partial result of each task, in any order.
func (p *Plan) Merge(ctx context.Context, store *ogham.Store, partials []*ogham.Partial, out Output) error {
	snapshot, err := p.snapshot(store)
	if err != nil {
		return err
	}
	defer snapshot.Close()
	if len(p.Tasks) == 0 && len(partials) == 0 {
		return p.answer(ctx, snapshot, out)
	}
	finish := func(ctx context.Context, q query.Query) (*ogham.Result, error) {
		return snapshot.Finish(ctx, q, partials...)
	}
	return p.answer(ctx, diverted{snapshot, finish}, out)
}

// Read answers from one task's segments, as if the table had no others. For a query that only picks rows
// and columns, the tasks' answers together are the whole, and they stream.
func (p *Plan) Read(ctx context.Context, store *ogham.Store, task int, out Output) error {
	if err := p.checkTask(task); err != nil {
		return err
	}
	job, err := store.Job(p.Job)
	if err != nil {
		return err
	}
	part, err := job.Part(p.Tasks[task])
	if err != nil {
		return err
	}
	defer part.Close()
	return p.answer(ctx, part, out)
}

func (p *Plan) checkTask(task int) error {
	if task < 0 || task >= len(p.Tasks) {
		return fmt.Errorf("there is no task %d: the plan has %d, counted from 0", task, len(p.Tasks))
	}
	return nil
}

func (p *Plan) snapshot(store *ogham.Store) (*ogham.Snapshot, error) {
	job, err := store.Job(p.Job)
	if err != nil {
		return nil, err
	}
	return job.Snapshot()
}

func (p *Plan) withScan(ctx context.Context, store *ogham.Store, use func(*ogham.Snapshot, query.Query) error) error {
	snapshot, err := p.snapshot(store)
	if err != nil {
		return err
	}
	defer snapshot.Close()
	scan, err := p.lower(ctx, snapshot)
	if err != nil {
		return err
	}
	if scan == nil {
		return errors.New("the plan has tasks, but its query cannot be shared")
	}
	return use(snapshot, *scan)
}

func (p *Plan) answer(ctx context.Context, store ogham.Querier, out Output) error {
	if p.Native != "" {
		return native.Run(ctx, store, []byte(p.Native), out.Native)
	}
	session := sql.Session{Store: store, Context: map[string]any{"sqlCurrentTimestamp": p.Now}}
	statement, err := session.Prepare(ctx, p.SQL)
	if err != nil {
		return err
	}
	return out.SQL(statement)
}
