package main

import (
	"fmt"

	"github.com/ogham/ogham"
)

type verifyCommand struct {
	Path string `arg:"" name:"store-or-segment" help:"A store's directory, or a segment file."`
}

func (verifyCommand) Help() string {
	return `Checks checksums and meaning, lists every fault, and fails if there is one. The store may be in use.

Example:

	segtool verify data`
}

func (cmd *verifyCommand) Run(c *console) error {
	found, err := ogham.Verify(c.ctx, cmd.Path)
	if err != nil {
		return err
	}
	for _, fault := range found.Faults {
		c.printf("%v", fault)
	}
	for _, path := range found.Unlisted {
		c.notef("note: no commit lists %s: a writer is at work, or the next one will clear it", path)
	}
	if len(found.Faults) > 0 {
		return fmt.Errorf("%s: checked %s, and found %s", cmd.Path, counted(found.Segments, "segment"), counted(len(found.Faults), "fault"))
	}
	c.printf("Checked %s, and found no faults.", counted(found.Segments, "segment"))
	return nil
}
