package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode"

	"github.com/peterh/liner"

	"github.com/ogham/ogham/druid/sql"
	"github.com/ogham/ogham/query"
)

const shellHelp = `End a statement with a semicolon. Tab completes names, Ctrl-R searches history, Ctrl-C cancels, and Ctrl-D or quit leaves.
SELECT * FROM INFORMATION_SCHEMA.TABLES; lists the tables.`

func (cmd *sqlCommand) shell(c *console, session *sql.Session) error {
	signal.Reset(os.Interrupt, syscall.SIGTERM) // Ctrl-C must end a statement, not the shell
	editor := liner.NewLiner()
	defer editor.Close()
	editor.SetCtrlCAborts(true)
	editor.SetMultiLineMode(true)
	editor.SetWordCompleter(func(line string, at int) (string, []string, string) { return complete(shellNames(session), line, at) })
	keepHistory := loadHistory(c, editor)
	c.notef("%s", shellHelp)
	for {
		text, err := readStatement(editor)
		switch word := shellWord(text); {
		case errors.Is(err, liner.ErrPromptAborted) || err == nil && word == "":
			continue
		case errors.Is(err, io.EOF) || word == "quit" || word == "exit":
			return nil
		case err != nil:
			return err
		case word == "help":
			c.notef("%s", shellHelp)
			continue
		}
		keepHistory(text)
		ctx, stop := signal.NotifyContext(c.ctx, os.Interrupt)
		if err := cmd.runText(ctx, c, session, text, true); errors.Is(err, context.Canceled) {
			c.notef("interrupted")
		} else if err != nil {
			c.notef("error: %v", err)
		}
		stop()
	}
}

func shellWord(text string) string { return strings.ToLower(strings.Trim(text, "; \t\n")) }

func readStatement(editor *liner.State) (text string, err error) {
	for prompt := "sql> "; ; prompt = "...> " {
		line, err := editor.Prompt(prompt)
		if text += line + "\n"; err != nil || sql.Complete(text) || slices.Contains([]string{"quit", "exit", "help"}, shellWord(text)) {
			return text, err
		}
	}
}

// loadHistory returns the function that adds a statement to the history, and saves that.
func loadHistory(c *console, editor *liner.State) (keep func(text string)) {
	dir, err := os.UserConfigDir()
	path := filepath.Join(dir, "segtool", "history")
	if saved, readErr := os.ReadFile(path); err == nil && readErr == nil {
		_, _ = editor.ReadHistory(bytes.NewReader(saved)) // it keeps the lines before a bad one
	}
	return func(text string) {
		for _, line := range historyLines(text) {
			editor.AppendHistory(line)
		}
		if err == nil {
			if err = saveHistory(editor, path); err != nil {
				c.notef("note: history is not being saved: %v", err)
			}
		}
	}
}

// historyLines joins a statement's lines, but for where a space would change a string or prolong a comment.
func historyLines(text string) (lines []string) {
	before := ""
	for line := range strings.SplitSeq(strings.TrimSpace(text), "\n") {
		if before != "" && sql.Complete(before+";") {
			lines[len(lines)-1] += " " + line
		} else {
			lines = append(lines, line)
		}
		before += "\n" + line
	}
	return lines
}

// saveHistory writes a file that only its owner can read, since statements can hold ids.
func saveHistory(editor *liner.State, path string) error {
	var lines bytes.Buffer
	_, _ = editor.WriteHistory(&lines) // a buffer cannot fail
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, lines.Bytes(), 0o600)
}

func shellNames(session *sql.Session) []string {
	names := append(sql.Functions(), strings.Fields("SELECT DISTINCT FROM WHERE GROUP HAVING ORDER LIMIT FILTER EXPLAIN INFORMATION_SCHEMA")...)
	tables, _ := session.Store.Tables() // what cannot be listed is not offered
	for _, table := range tables {
		fields, _ := session.Store.Describe(query.From(table))
		names = append(names, table)
		for _, field := range fields {
			names = append(names, field.Name)
		}
	}
	return names
}

// complete returns the names that start as the word before a position does, and the text on each side.
// It offers only plain words, since the editor prints them as they are.
func complete(names []string, line string, at int) (before string, found []string, after string) {
	inWord := func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	head := string([]rune(line)[:at])
	before = strings.TrimRightFunc(head, inWord)
	for _, name := range names {
		if start := head[len(before):]; start != "" && strings.HasPrefix(strings.ToLower(name), strings.ToLower(start)) && strings.TrimFunc(name, inWord) == "" {
			found = append(found, name)
		}
	}
	slices.Sort(found)
	return before, slices.Compact(found), line[len(head):]
}
