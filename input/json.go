package input

import (
	"bytes"
	"errors"
)

var (
	errObject     = errors.New("an object cannot be stored: name the values inside it by path (--field, flattenSpec)")
	errNestedList = errors.New("a list of lists or objects cannot be stored: name the values inside it by path (--field, flattenSpec)")
	errRepeated   = errors.New("the record has this key twice")
)

// jsonFile is a JSON file whose first byte has been seen.
type jsonFile struct {
	framing
	array   bool
	format  Format
	options Options
}

func newJSON(start []byte, format Format, o Options) *jsonFile {
	f := &jsonFile{framing: &jsonStream{}, format: format, options: o}
	if bytes.HasPrefix(start[skipSpace(start, 0):], []byte("[")) {
		f.framing, f.array = &jsonArray{}, true
	}
	return f
}

// node is a place in a record that holds a wanted value or leads to one.
type node struct {
	name   string      // of a wanted field here or below, for messages
	column *jsonColumn // nil unless the value here is wanted
	keys   map[string]*node
	items  map[int]*node
	record int64 // the last one that had this place

	// recent has the keys of the last object here. Most records repeat them, and a comparison is cheaper than a look-up.
	recent []recentKey
}

type recentKey struct {
	quoted []byte
	node   *node
}

const maxRecentKeys = 256

// descend returns the node at a path below n, adding it if need be.
func (n *node) descend(path Path, name string) *node {
	for _, step := range path {
		if n.keys == nil {
			n.keys, n.items = map[string]*node{}, map[int]*node{}
		}
		if step.IsIndex {
			n = child(n.items, step.Index, name)
		} else {
			n = child(n.keys, step.Key, name)
		}
	}
	return n
}

func child[K comparable](children map[K]*node, key K, name string) *node {
	if children[key] == nil {
		children[key] = &node{name: name}
	}
	return children[key]
}

type jsonParser struct {
	checker
	file             *jsonFile
	root             node
	columns, byField []*jsonColumn
	record           int64  // counts the records, good or bad
	row              uint32 // in the batch
	// fault is the first wanted value of this record that cannot be stored.
	fault      error
	faultField string
	scratch    []byte

	discovered []Field
	places     place
}

func (f *jsonFile) newParser() parser {
	p := &jsonParser{file: f, places: place{inside: map[string]*place{}}}
	for _, name := range f.options.Fields {
		path := f.format.Paths[name]
		if len(path) == 0 {
			path = Path{{Key: name}}
		}
		n := p.root.descend(path, name)
		if n.column == nil {
			n.name, n.column = name, &jsonColumn{}
			p.columns = append(p.columns, n.column)
		}
		p.byField = append(p.byField, n.column)
	}
	return p
}

func (p *jsonParser) has(field int) bool { return p.byField[field].seen }

func (p *jsonParser) parse(chunk []byte, line int64, rows *Rows) {
	p.discovered = p.discovered[:0]
	for _, c := range p.columns {
		c.reset()
	}
	for at, counted := p.skipBetween(chunk, 0), 0; at < len(chunk); at = p.skipBetween(chunk, at) {
		line, counted = line+countLines(chunk[counted:at]), at
		at += p.parseRecord(chunk[at:], line, rows)
	}
	for _, c := range p.columns {
		c.finish(len(rows.Lines))
	}
	for i, c := range p.byField {
		rows.Batch.Vectors[i] = c.vector
	}
}

// skipBetween passes over space, and over an array's punctuation, which its framing has checked.
func (p *jsonParser) skipBetween(chunk []byte, at int) int {
	at = skipSpace(chunk, at)
	for p.file.array && at < len(chunk) && chunk[at] != '{' {
		at++
	}
	return at
}

// parseRecord adds the record at the start of data to the rows or to the bad ones, and returns its length.
func (p *jsonParser) parseRecord(data []byte, line int64, rows *Rows) int {
	p.record, p.row, p.fault = p.record+1, uint32(len(rows.Lines)), nil
	n, err := p.readRecord(data)
	switch {
	case err != nil:
		n = brokenEnd(data)
		offset, cause := explainSyntax(err, data)
		if offset >= n && n == firstLine(data) {
			offset, cause = 0, errors.New("the object that starts on this line is not valid JSON, or is not closed")
		}
		rows.reject(line+countLines(data[:min(offset, n-1)]), faultyKey(err, offset), cause)
	case p.fault != nil:
		rows.reject(line, p.faultField, p.fault)
	default:
		rows.Lines = append(rows.Lines, line)
		return n
	}
	for _, c := range p.columns {
		c.dropRow(p.row)
	}
	return n
}

// readRecord has the decoder check the whole record, after which finding its values takes few tests.
func (p *jsonParser) readRecord(data []byte) (int, error) {
	n, err := p.objectEnd(data)
	if err == nil && !p.file.array {
		n, err = afterObject(data, n)
	}
	if err == nil && p.file.options.discover {
		p.discover(&p.places, data, 0)
	} else if err == nil {
		p.readObject(&p.root, data, 0)
	}
	return n, err
}

// readObject, like the other readers below, takes valid JSON and returns the position after the value.
func (p *jsonParser) readObject(n *node, data []byte, at int) int {
	at = skipSpace(data, at+1)
	for i := 0; data[at] != '}'; i++ {
		quoted := data[at:stringEnd(data, at)]
		at = skipSpace(data, skipSpace(data, at+len(quoted))+1)
		at = nextMember(data, p.readValue(p.lookUp(n, i, quoted), data, at))
	}
	return at + 1
}

// lookUp returns the node for the i-th key of an object, or nil if nothing under it is wanted.
func (p *jsonParser) lookUp(n *node, i int, quoted []byte) *node {
	if i < len(n.recent) && bytes.Equal(n.recent[i].quoted, quoted) {
		return n.recent[i].node
	}
	p.scratch = appendUnquoted(p.scratch[:0], quoted)
	found := n.keys[string(p.scratch)]
	if n == &p.root && len(p.file.format.Renames) > 0 {
		found = n.keys[p.file.format.renamed(string(p.scratch))]
	}
	if i == len(n.recent) && i < maxRecentKeys {
		n.recent = append(n.recent, recentKey{})
	}
	if i < len(n.recent) {
		n.recent[i] = recentKey{append(n.recent[i].quoted[:0], quoted...), found}
	}
	return found
}

func (p *jsonParser) readValue(n *node, data []byte, at int) int {
	if n == nil {
		end, _ := valueEnd(data, at)
		return end
	}
	if n.record == p.record {
		p.refuse(n, errRepeated)
	}
	if n.record = p.record; n.column != nil {
		n.column.seen = true
	}
	switch data[at] {
	case '{':
		if n.column != nil {
			p.refuse(n, errObject)
		}
		return p.readObject(n, data, at)
	case '[':
		return p.readList(n, data, at)
	}
	end, _ := valueEnd(data, at)
	p.addScalar(n, data[at:end])
	return end
}

func (p *jsonParser) readList(n *node, data []byte, at int) int {
	if n.column != nil {
		n.column.startList(p.row)
	}
	at = skipSpace(data, at+1)
	for i := 0; data[at] != ']'; i++ {
		end := p.readValue(n.items[i], data, at)
		if data[at] != '{' && data[at] != '[' {
			p.addScalar(n, data[at:end])
		} else if n.column != nil {
			p.refuse(n, errNestedList)
		}
		at = nextMember(data, end)
	}
	return at + 1
}

func (p *jsonParser) addScalar(n *node, raw []byte) {
	if n.column == nil {
		return
	}
	if err := n.column.add(p.row, raw); err != nil {
		p.refuse(n, err)
	}
}

func (p *jsonParser) refuse(n *node, cause error) {
	if p.fault == nil {
		p.fault, p.faultField = cause, n.name
	}
}
