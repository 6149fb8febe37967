package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// sqlPeer is ClickHouse or DuckDB, inside a Python process that times each statement.
type sqlPeer struct {
	folder, csv string
	process     *exec.Cmd
	in          io.WriteCloser
	out         *json.Decoder
}

func openSQLPeer(ctx context.Context, b *benchmark, name string) (*sqlPeer, error) {
	environment := filepath.Join(b.tools, "python")
	python := filepath.Join(environment, "bin", "python")
	p := &sqlPeer{folder: filepath.Join(b.scratch, name), csv: strings.ReplaceAll(b.csv, "'", "''")}
	err := errors.Join(os.MkdirAll(p.folder, 0o755), command(ctx, "python3", "-m", "venv", environment),
		command(ctx, python, "-m", "pip", "install", "--quiet", "-r", filepath.Join(b.peers, "requirements.txt")))
	if err != nil {
		return nil, err
	}
	p.process = exec.CommandContext(ctx, python, filepath.Join(b.peers, "sql.py"), name, p.folder)
	p.process.Stderr = os.Stderr
	if p.in, err = p.process.StdinPipe(); err != nil {
		return nil, err
	}
	out, err := p.process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	p.out = json.NewDecoder(out)
	return p, p.process.Start()
}

func (p *sqlPeer) close() error { return errors.Join(p.in.Close(), p.process.Wait()) }

// run returns the last statement's rows, and the time that all took.
func (p *sqlPeer) run(statements ...string) (rows [][]any, took time.Duration, err error) {
	for _, statement := range statements {
		var reply struct {
			Seconds float64
			Rows    [][]any
			Error   string
		}
		if err := errors.Join(json.NewEncoder(p.in).Encode(statement), p.out.Decode(&reply)); err != nil {
			return nil, 0, err
		}
		if reply.Error != "" {
			return nil, 0, fmt.Errorf("%s: %s", statement, reply.Error)
		}
		rows, took = reply.Rows, took+time.Duration(reply.Seconds*float64(time.Second))
	}
	return rows, took, nil
}

// form selects a question's keys and then its measure, whose last column is the answer.
func (p *sqlPeer) form(q question, measure, table string) form {
	keys := strings.Join(q.by, ", ")
	var columns []string
	for _, key := range q.by {
		if key == byDay {
			key = "CAST(day AS VARCHAR)"
		}
		columns = append(columns, key)
	}
	statement := fmt.Sprintf("SELECT %s AS value FROM %s", strings.Join(append(columns, measure), ", "), table)
	if q.where != nil {
		statement += fmt.Sprintf(" WHERE %s IN ('%s')", q.where[0], strings.Join(q.where[1:], "', '"))
	}
	if keys != "" {
		statement += " GROUP BY " + keys
	}
	if q.top > 0 {
		statement += fmt.Sprintf(" ORDER BY value DESC LIMIT %d", q.top)
	}
	return func(context.Context) (answer, time.Duration, error) {
		rows, took, err := p.run(statement)
		found := answer{}
		for _, row := range rows {
			value, failure := numberIn(row[len(row)-1])
			found[strings.TrimSpace(fmt.Sprintln(row[:len(q.by)]...))], err = value, errors.Join(err, failure)
		}
		return found, took, err
	}
}

// numberIn reads a cell, which ClickHouse may have quoted.
func numberIn(cell any) (float64, error) { return strconv.ParseFloat(fmt.Sprint(cell), 64) }

// duckDB holds the raw events once, and counts exactly.
type duckDB struct {
	*sqlPeer
	events loaded
}

func openDuckDB(ctx context.Context, b *benchmark) (engine, error) {
	peer, err := openSQLPeer(ctx, b, "duckdb")
	return &duckDB{sqlPeer: peer}, err
}

func (d *duckDB) load(context.Context, table) (loaded, error) {
	if d.events.Bytes > 0 {
		return d.events, nil
	}
	_, took, err := d.run(`CREATE TABLE events AS SELECT CAST(epoch_ms(time) AS DATE) AS day, * FROM read_csv('`+d.csv+`', header = true, columns = {
		'time': 'BIGINT', 'uid': 'VARCHAR', 'show': 'VARCHAR', 'country': 'VARCHAR', 'device': 'VARCHAR', 'seconds': 'INTEGER'})`, "CHECKPOINT")
	if err != nil {
		return d.events, err
	}
	file, err := os.Stat(filepath.Join(d.folder, "events.duckdb"))
	if err == nil {
		d.events = loaded{took.Seconds(), file.Size()}
	}
	return d.events, err
}

func (d *duckDB) forms(q question) []form {
	// SHOW is a keyword there.
	quote := strings.NewReplacer("show", `"show"`).Replace
	quoted := q
	quoted.by, quoted.where = nil, nil
	for _, key := range q.by {
		quoted.by = append(quoted.by, quote(key))
	}
	for _, item := range q.where {
		quoted.where = append(quoted.where, quote(item))
	}
	return []form{d.form(quoted, quote(q.exact), "events")}
}

// clickHouse holds each table as aggregate states, and the raw events too.
type clickHouse struct {
	*sqlPeer
	hasEvents bool
}

func openClickHouse(ctx context.Context, b *benchmark) (engine, error) {
	peer, err := openSQLPeer(ctx, b, "clickhouse")
	return &clickHouse{sqlPeer: peer}, err
}

func (c *clickHouse) load(_ context.Context, t table) (loaded, error) {
	events := `(SELECT toDate(intDiv(time, 1000), 'UTC') AS day, * FROM file('` + c.csv + `', CSVWithNames,
		'time Int64, uid String, show LowCardinality(String), country LowCardinality(String), device LowCardinality(String), seconds UInt32'))`
	if !c.hasEvents {
		c.hasEvents = true
		_, _, err := c.run("CREATE DATABASE bench ENGINE = Atomic", "USE bench",
			"CREATE TABLE events ENGINE = MergeTree PARTITION BY toMonday(day) ORDER BY (day, show, country, device) AS SELECT * FROM "+events,
			"OPTIMIZE TABLE events FINAL")
		if err != nil {
			return loaded{}, err
		}
	}
	states := "sumSimpleState(toUInt64(seconds)) AS total, uniqState(uid) AS theta, uniqCombined64State(12)(uid) AS hll, "
	if t.name == "others" {
		states += "quantileTDigestState(0.5)(seconds) AS digest"
	} else {
		states += "sumSimpleState(toUInt64(1)) AS events"
	}
	keys := "day, " + strings.Join(t.dimensions, ", ")
	_, took, err := c.run(
		fmt.Sprintf("CREATE TABLE %s ENGINE = AggregatingMergeTree PARTITION BY toMonday(day) ORDER BY (%s) AS SELECT %[2]s, %s FROM %s GROUP BY %[2]s", t.name, keys, states, events),
		"OPTIMIZE TABLE "+t.name+" FINAL")
	if err != nil {
		return loaded{}, err
	}
	rows, _, err := c.run("SELECT sum(bytes_on_disk) FROM system.parts WHERE active AND table = '" + t.name + "'")
	if err != nil {
		return loaded{}, err
	}
	bytes, err := numberIn(rows[0][0])
	return loaded{took.Seconds(), int64(bytes)}, err
}

func (c *clickHouse) forms(q question) []form {
	return []form{c.form(q, q.stored, q.table), c.form(q, q.raw, "events")}
}
