package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// console is what a command has of the process.
type console struct {
	ctx context.Context
	in  io.Reader
	// out and errs let no control character through but the line feed and the tab.
	out, errs io.Writer
	// writeErr is the first failure of the methods that print to out.
	writeErr error
}

func newConsole(ctx context.Context, in io.Reader, out, errs io.Writer) *console {
	return &console{ctx: ctx, in: in, out: &inertWriter{to: out}, errs: &inertWriter{to: errs}}
}

// unescaped returns what out writes to.
func (c *console) unescaped() io.Writer {
	if inert, ok := c.out.(*inertWriter); ok {
		return inert.to
	}
	return c.out
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// printf prints a line of the command's result.
func (c *console) printf(format string, args ...any) {
	_, err := fmt.Fprintf(c.out, format+"\n", args...)
	c.writeErr = cmp.Or(c.writeErr, err)
}

// notef prints a line that is not part of the result.
func (c *console) notef(format string, args ...any) { fmt.Fprintf(c.errs, format+"\n", args...) }

func (c *console) printJSON(value any) error {
	encoder := json.NewEncoder(c.out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// printTable prints rows in aligned columns, indented. No cell may hold a tab or a line feed: see label.
func (c *console) printTable(rows [][]string) {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	table.Flush()
	for line := range strings.Lines(text.String()) {
		c.printf("  %s", strings.TrimRight(line, " \n"))
	}
}

// stdinName is what messages call standard input.
const stdinName = "standard input"

// readDocument returns the text of a file, or of standard input for "-". It stops one byte past the
// limit, which is enough for a parser to refuse it.
func (c *console) readDocument(path string, limit int64) (name string, text []byte, err error) {
	name, from := stdinName, c.in
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return "", nil, err
		}
		defer file.Close()
		name, from = path, file
	}
	var read []byte
	done := make(chan error, 1)
	go func() { // a terminal or a pipe can block, and Ctrl-C must still work
		var err error
		read, err = io.ReadAll(io.LimitReader(from, limit+1))
		done <- err
	}()
	select {
	case err := <-done:
		return name, read, err
	case <-c.ctx.Done():
		return "", nil, c.ctx.Err()
	}
}

// inertWriter spells out whatever could steer a terminal as \uXXXX. JSON keeps its meaning, since
// such characters occur only within its strings.
type inertWriter struct {
	to io.Writer
	// partial is the start of a character that the last write cut short.
	partial []byte
}

func (w *inertWriter) Write(p []byte) (int, error) {
	text := p
	if len(w.partial) > 0 {
		text, w.partial = append(w.partial, p...), nil
	}
	var escaped []byte
	clean := 0 // where the text that is not yet in escaped starts
	for at := 0; at < len(text); {
		if c := text[at]; c-' ' < 0x7f-' ' || c == '\n' || c == '\t' {
			at++
			continue
		}
		if !utf8.FullRune(text[at:]) {
			text, w.partial = text[:at], append(w.partial, text[at:]...)
			break
		}
		r, size := utf8.DecodeRune(text[at:])
		if size == 1 || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			escaped, clean = fmt.Appendf(append(escaped, text[clean:at]...), `\u%04x`, r), at+size
		}
		at += size
	}
	if escaped != nil {
		text = append(escaped, text[clean:]...)
	}
	if _, err := w.to.Write(text); err != nil {
		return 0, err
	}
	return len(p), nil
}
