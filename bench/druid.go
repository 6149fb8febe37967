package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

const (
	coordinator = "http://127.0.0.1:8081"
	historical  = "http://127.0.0.1:8083"
)

// druid is a real Druid on loopback.
type druid struct {
	script, home string
	// halves are the events in two files that share no week, so that two tasks can ingest at once.
	halves [2]string
}

func openDruid(ctx context.Context, b *benchmark) (engine, error) {
	// Loading tables into someone else's Druid would be rude, and its times wrong.
	listener, err := net.Listen("tcp", coordinator[len("http://"):])
	if err != nil {
		return nil, fmt.Errorf("druid needs its ports free: %w", err)
	}
	d := &druid{script: filepath.Join(b.peers, "druid", "run"), home: filepath.Join(b.scratch, "druid")}
	seventhMonday := time.Date(2026, 2, 16, 0, 0, 0, 0, time.UTC).UnixMilli()
	d.halves = [2]string{filepath.Join(b.scratch, "early.csv"), filepath.Join(b.scratch, "late.csv")}
	err = errors.Join(listener.Close(), os.MkdirAll(d.home, 0o755),
		b.generator.writeCSV(d.halves[0], 0, seventhMonday), b.generator.writeCSV(d.halves[1], seventhMonday, math.MaxInt64))
	if err != nil {
		return nil, err
	}
	// The script fetches Druid into lib unless that is there, so keep it between runs.
	lib, kept := filepath.Join(d.home, "lib"), filepath.Join(b.tools, "druid-lib")
	if err := os.Rename(kept, lib); err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	if err := command(ctx, "bash", d.script, "start", d.home); err != nil {
		return nil, errors.Join(err, d.close())
	}
	return d, errors.Join(os.Rename(lib, kept), os.Symlink(kept, lib))
}

func (d *druid) close() error { return command(context.Background(), "bash", d.script, "stop", d.home) }

func command(ctx context.Context, name string, args ...string) error {
	if output, err := exec.CommandContext(ctx, name, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s %v: %w\n%s", name, args, err, output)
	}
	return nil
}

func call(ctx context.Context, url string, body []byte) ([]byte, error) {
	method := http.MethodPost
	if body == nil {
		method = http.MethodGet
	}
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= 300 {
		err = fmt.Errorf("%s: %s: %.500s", url, response.Status, reply)
	}
	return reply, err
}

// poll fetches JSON until done accepts it.
func poll[T any](ctx context.Context, url string, done func(T) bool) (value T, err error) {
	for ; ; time.Sleep(200 * time.Millisecond) {
		reply, err := call(ctx, url, nil)
		if err != nil {
			return value, err
		}
		if len(reply) == 0 {
			continue
		}
		if err := json.Unmarshal(reply, &value); err != nil || done(value) {
			return value, err
		}
	}
}

type taskStatus struct {
	Status struct{ Status, ErrorMsg string }
}

// load is timed until both tasks have published, and leaves out the wait for the historical.
func (d *druid) load(ctx context.Context, t table) (result loaded, err error) {
	start := time.Now()
	var tasks [2]struct{ Task string }
	for i, file := range d.halves {
		reply, err := call(ctx, coordinator+"/druid/indexer/v1/task", mustJSON(t.task(file)))
		if err = errors.Join(err, json.Unmarshal(reply, &tasks[i])); err != nil {
			return result, err
		}
	}
	for _, task := range tasks {
		ended, err := poll(ctx, coordinator+"/druid/indexer/v1/task/"+task.Task+"/status", func(s taskStatus) bool { return s.Status.Status != "RUNNING" })
		if err != nil || ended.Status.Status != "SUCCESS" {
			return result, errors.Join(err, fmt.Errorf("task %s: %+v", task.Task, ended.Status))
		}
	}
	result.Seconds = time.Since(start).Seconds()
	source := coordinator + "/druid/coordinator/v1/datasources/" + t.name
	_, err = poll(ctx, source+"/loadstatus?forceMetadataRefresh=true&interval=2025/2027", func(percent map[string]float64) bool { return percent[t.name] == 100 })
	if err != nil {
		return result, err
	}
	type sizes = struct{ Segments struct{ Size int64 } }
	stored, err := poll(ctx, source, func(sizes) bool { return true })
	result.Bytes = stored.Segments.Size
	return result, err
}

func (d *druid) forms(q question) []form {
	return nativeForms(q, func(ctx context.Context, text []byte) ([]byte, error) { return call(ctx, historical+"/druid/v2", text) })
}

// nativeForms times a question from its JSON text to its result's.
func nativeForms(q question, ask func(ctx context.Context, text []byte) ([]byte, error)) (forms []form) {
	for _, text := range q.native() {
		forms = append(forms, func(ctx context.Context) (answer, time.Duration, error) {
			start := time.Now()
			result, err := ask(ctx, text)
			took := time.Since(start)
			if err != nil {
				return nil, took, err
			}
			found, err := nativeAnswer(q, result)
			return found, took, err
		})
	}
	return forms
}
