package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/druid/native"
	"github.com/ogham/ogham/druid/split"
	"github.com/ogham/ogham/druid/sql"
)

type jobPlanCommand struct {
	storeArg
	SQL     string `name:"sql" xor:"query" required:"" help:"A SELECT."`
	SQLFile string `name:"sql-file" xor:"query" required:"" placeholder:"FILE" help:"A file that holds one. - is standard input."`
	Query   string `xor:"query" required:"" placeholder:"QUERY.json" help:"A file that holds a native query. - is standard input."`
	Tasks   int    `default:"16" help:"The most tasks to make. Each has one segment or more."`
	lifetimeFlag
}

func (cmd *jobPlanCommand) Run(c *console) error {
	q := split.Query{SQL: cmd.SQL}
	if path := cmp.Or(cmd.SQLFile, cmd.Query); path != "" {
		_, text, err := c.readDocument(path, max(sql.MaxBytes, native.MaxBytes))
		if err != nil {
			return err
		}
		if q = (split.Query{SQL: string(text)}); cmd.Query != "" {
			q = split.Query{Native: string(text)}
		}
	}
	if err := cmd.read(func(*ogham.Store) error { return nil }); err != nil {
		return err // a mistyped path must not become a store
	}
	return cmd.write(func(store *ogham.Store) error {
		plan, err := split.NewPlan(c.ctx, store, q, cmd.Tasks, cmd.Lifetime)
		if err != nil {
			return err
		}
		return c.printJSON(plan)
	})
}

// planArgs start the steps that follow a plan.
type planArgs struct {
	storeArg
	Plan string `arg:"" help:"A file of what job plan printed. - is standard input."`
}

func (a planArgs) follow(c *console, step func(*ogham.Store, *split.Plan) error) error {
	name, text, err := c.readDocument(a.Plan, math.MaxInt64-1)
	if err != nil {
		return err
	}
	var plan split.Plan
	if err := json.Unmarshal(text, &plan); err != nil {
		return fmt.Errorf("%s is not what job plan printed: %w", name, err)
	}
	return a.read(func(store *ogham.Store) error { return step(store, &plan) })
}

type taskArgs struct {
	planArgs
	Task int `arg:"" help:"The task's place in the plan, from 0."`
}

type answerFlag struct {
	Format string `enum:"json,jsonl,csv,table" default:"json" help:"How to print the answer to SQL: json, jsonl, csv or table."`
}

func (f answerFlag) output(c *console) split.Output {
	printer := sqlCommand{Format: f.Format}
	return split.Output{Native: c.out, SQL: func(statement *sql.Statement) error { return printer.print(c.ctx, c, statement) }}
}

type jobScanCommand struct{ taskArgs }

func (cmd *jobScanCommand) Run(c *console) error {
	return cmd.follow(c, func(store *ogham.Store, plan *split.Plan) error {
		partial, err := plan.Scan(c.ctx, store, cmd.Task)
		if err != nil {
			return err
		}
		return printParcel(c, partial)
	})
}

type jobMergeCommand struct {
	planArgs
	Partials []string `arg:"" optional:"" help:"Files of what job scan printed. - is standard input."`
	answerFlag
}

func (cmd *jobMergeCommand) Run(c *console) error {
	return cmd.follow(c, func(store *ogham.Store, plan *split.Plan) error {
		partials, err := readParcels[ogham.Partial](c, cmd.Partials)
		if err != nil {
			return err
		}
		return plan.Merge(c.ctx, store, partials, cmd.output(c))
	})
}

type jobReadCommand struct {
	taskArgs
	answerFlag
}

func (cmd *jobReadCommand) Run(c *console) error {
	return cmd.follow(c, func(store *ogham.Store, plan *split.Plan) error {
		return plan.Read(c.ctx, store, cmd.Task, cmd.output(c))
	})
}
