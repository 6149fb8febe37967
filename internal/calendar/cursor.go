package calendar

import "strings"

// cursor reads text from the left. It remembers a failure, so that a grammar checks only at its end.
type cursor struct {
	text   string
	failed bool
}

// finished reports whether all the text was read, and read well.
func (c *cursor) finished() bool { return !c.failed && c.text == "" }

func (c *cursor) require(ok bool) { c.failed = c.failed || !ok }

// skip passes a byte, if it is next.
func (c *cursor) skip(b byte) bool {
	if c.text == "" || c.text[0] != b {
		return false
	}
	c.text = c.text[1:]
	return true
}

// skipWord passes some text in any letter case, if it is next.
func (c *cursor) skipWord(word string) bool {
	if len(c.text) < len(word) || c.text[:len(word)] != word && !strings.EqualFold(c.text[:len(word)], word) {
		return false
	}
	c.text = c.text[len(word):]
	return true
}

// digitsAhead counts the digits that come next.
func (c *cursor) digitsAhead() int {
	n := 0
	for n < len(c.text) && c.text[n]-'0' <= 9 {
		n++
	}
	return n
}

// number reads from fewest to most digits. most is at most 18.
func (c *cursor) number(fewest, most int) int64 {
	var value int64
	n := 0
	for ; n < most && n < len(c.text) && c.text[n]-'0' <= 9; n++ {
		value = value*10 + int64(c.text[n]-'0')
	}
	c.require(n >= fewest)
	c.text = c.text[n:]
	return value
}

// sign passes an optional sign, and returns 1 or -1.
func (c *cursor) sign() int64 {
	if c.skip('-') {
		return -1
	}
	c.skip('+')
	return 1
}

// fraction reads up to most digits after a decimal point, and returns that share of a unit, rounded down.
func (c *cursor) fraction(unit int64, most int) int64 {
	n := min(c.digitsAhead(), most)
	c.require(n > 0)
	var share int64
	for i := n - 1; i >= 0; i-- {
		share = (share + int64(c.text[i]-'0')*unit) / 10
	}
	c.text = c.text[n:]
	return share
}

// offset reads Z, or a sign and hours with optional minutes and seconds, with or without colons.
func (c *cursor) offset() int64 {
	if c.skip('Z') || c.skip('z') {
		return 0
	}
	c.require(c.text != "" && (c.text[0] == '+' || c.text[0] == '-'))
	sign := c.sign()
	offset := c.number(2, 2) * hour
	colons := strings.HasPrefix(c.text, ":")
	for unit := int64(minute); unit >= second && (colons && c.skip(':') || !colons && c.digitsAhead() > 0); unit /= 60 {
		n := c.number(2, 2)
		c.require(n < 60)
		offset += n * unit
	}
	c.require(offset < day)
	return sign * offset
}
