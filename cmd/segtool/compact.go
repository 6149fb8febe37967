package main

import (
	"fmt"

	"github.com/ogham/ogham"
)

type compactCommand struct {
	tableArgs
	Interval      []intervalFlag  `placeholder:"START/END" help:"Touch only the segments that lie wholly within this time."`
	Partition     granularityFlag `placeholder:"PERIOD" help:"Cut the segments anew, by day, month, PT6H and so on."`
	Rollup        granularityFlag `placeholder:"PERIOD" help:"Make times coarser. A zone follows an @, as in day@Asia/Tokyo."`
	DropDimension []string        `placeholder:"NAME" sep:"none" help:"Make a dimension null, and merge the rows that then agree."`
	Size          map[string]int  `placeholder:"COLUMN=SIZE" mapsep:"none" help:"Make a column's sketches smaller."`
}

func (compactCommand) Help() string {
	return `Without options nothing is given up. Detail that an option gives up cannot be brought back, but rows ingested later keep theirs.

Examples:

	segtool compact data --table views
	segtool compact data --table views --interval 2023/2024 --partition month --rollup day --size viewers=4096`
}

func (cmd *compactCommand) Run(c *console) error {
	return cmd.change(func(_ *ogham.Store, table *ogham.Table) error {
		done, err := table.Compact(c.ctx, ogham.CompactOptions{
			Intervals: intervalsOf(cmd.Interval), Partition: cmd.Partition.Granularity, Rollup: cmd.Rollup.Granularity,
			DropDimensions: cmd.DropDimension, Sizes: cmd.Size,
		})
		switch {
		case err != nil:
			return err
		case done.Before.Segments == 0:
			c.printf("There was nothing to compact.")
		default:
			c.printf("Compacted %s into %s.", totalsText(done.Before), totalsText(done.After))
		}
		return nil
	})
}

func totalsText(t ogham.Totals) string {
	return fmt.Sprintf("%s (%s, %s)", counted(t.Segments, "segment"), counted(t.Rows, "row"), byteSize(t.Bytes))
}
