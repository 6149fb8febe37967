package input

import "slices"

// maxDiscoveryDepth is how many objects deep fields are sought.
const maxDiscoveryDepth = 16

// place is a key of the records, or of an object inside them, that a parser has met while discovering.
type place struct {
	path   []string
	inside map[string]*place
	// told is the worth of what has been reported of it.
	told int
}

func (p *jsonParser) layout() Layout { return Layout{Kind: JSON, Fields: p.discovered} }

// discover passes over a valid object, and notes the fields in it that are new.
func (p *jsonParser) discover(object *place, data []byte, at int) int {
	for at = skipSpace(data, at+1); data[at] != '}'; at = nextMember(data, at) {
		quoted := data[at:stringEnd(data, at)]
		at = skipSpace(data, skipSpace(data, at+len(quoted))+1)
		p.scratch = appendUnquoted(p.scratch[:0], quoted)
		here := object.inside[string(p.scratch)]
		if here == nil {
			here = &place{path: append(slices.Clip(object.path), string(p.scratch)), inside: map[string]*place{}}
			object.inside[string(p.scratch)] = here
		}
		if data[at] == '{' && len(here.path) < maxDiscoveryDepth {
			at = p.discover(here, data, at)
			continue
		}
		end, depth := valueEnd(data, at)
		switch {
		case data[at] == 'n', data[at] == '[' && data[skipSpace(data, at+1)] == ']':
			p.tell(here, Field{Null: true})
		case data[at] == '{' || depth > 1:
			p.tell(here, Field{Unstorable: errNestedList})
		default:
			p.tell(here, Field{})
		}
		at = end
	}
	return at + 1
}

func (p *jsonParser) tell(here *place, field Field) {
	if field.worth() <= here.told {
		return
	}
	here.told = field.worth()
	if field.Name = p.file.format.renamed(joinKeys(here.path)); len(here.path) > 1 {
		field.Path = keyPath(here.path)
	}
	p.discovered = append(p.discovered, field)
}
