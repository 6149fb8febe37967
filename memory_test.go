package ogham

import (
	"fmt"
	"testing"

	"github.com/ogham/ogham/internal/vfs"
	"github.com/ogham/ogham/internal/vfs/memfs"
	"github.com/ogham/ogham/query"
)

func TestAQueryPastItsBudgetFailsWithATypedError(t *testing.T) {
	groups := scaled(1_000_000)
	roomy, _ := largeStore(t, groups, Options{})
	tight := openAt(t, vfs.OS, roomy.path, Options{QueryBudget: int64(16 * groups)})
	large := query.From("large")
	byKey := large.GroupBy("key").Select(query.Theta("theta"), query.HLL("hll"))
	for _, q := range []query.Query{byKey, query.FromQuery(byKey).Select(query.Count()), large.OrderBy(query.Desc("key")), large} {
		wantIs(t, errorOf(tight.Query(t.Context(), q)), ErrMemoryBudget)
	}
	wantIs(t, errorOf(ok(tight.Snapshot()).ScanPartial(t.Context(), byKey, nil)), ErrMemoryBudget)

	streamed := 0
	for batch, err := range tight.Scan(t.Context(), large.Select("key")) {
		noError(t, err)
		streamed += batch.Len
	}
	wantEqual(t, streamed, groups)
	wantEqual(t, ok(roomy.Query(t.Context(), large.GroupBy("key"))).Len(), groups)
}

func TestMemoryFollowsContentAndNotSize(t *testing.T) {
	s := openAt(t, memfs.New(), memDir, Options{IngestBudget: 4 << 20, QueryBudget: 4 << 20})
	var ranges []idRange
	for set := range 1000 {
		ranges = append(ranges, idRange{set, 2 * set, 2*set + 2})
	}
	addRanges(t, s, "t", []query.Expr{query.Theta("uid").Size(1 << 22).As("s")}, ranges...)
	each := fromT.GroupBy("set").Select(query.Estimate(query.Theta("s")).As("n"))
	wantEqual(t, ask(t, s, query.FromQuery(each).GroupBy("n").Select(query.Count())), "2 1000")
}

func TestIngestionSpillsOnlyPastItsBudget(t *testing.T) {
	events := make([]watch, scaled(100_000))
	for i := range events {
		events[i] = watch{1, i * 7919 % len(events), i}
	}
	for budget, spills := range map[int]bool{scaled(64 << 20): false, scaled(2 << 20): true} {
		disk, removed := memfs.New(), 0
		s := openAt(t, disk, memDir, Options{IngestBudget: int64(budget), QueryBudget: 1 << 20, Workers: 1, NoAutoCompaction: true})
		disk.SetHook(func(op, _ string) error {
			if op == "remove" {
				removed++
			}
			return nil
		})
		noError(t, ingest(t, s, TxOptions{}, events...))
		wantEqual(t, removed > 0, spills)
		wantEqual(t, ok(viewsTable(s).Delete(t.Context(), query.Eq("show", "5"))), 1) // which the small query budget does not stop
		wantEqual(t, ask(t, s, allEvents.Select(query.Count())), fmt.Sprint(len(events)-1, len(events)-1))
		wantTidy(t, s)
	}
}

func TestNestingIsLimited(t *testing.T) {
	onlyInFull(t)
	s, _ := stocked(t)
	deep, wide, nested := query.Lit(true), query.Lit(true), query.From("views")
	for range 100_000 {
		deep, nested = query.Not(deep), query.FromQuery(nested)
	}
	for range 60 {
		wide = query.Call("and", wide, wide)
	}
	for says, filter := range map[string]query.Expr{"200": deep, "1000000": wide} {
		wantSays(t, errorOf(s.Query(t.Context(), allEvents.Where(filter))), says)
		wantSays(t, errorOf(s.View(filter).Tables()), says)
		wantSays(t, errorOf(viewsTable(s).Delete(t.Context(), filter)), says)
		wantSays(t, errorOf(s.CreateTable("t", Schema{Filter: filter})), says)
	}
	wantSays(t, errorOf(s.Query(t.Context(), nested)), "32 deep")
}

func TestMappingsAreLimited(t *testing.T) {
	s := quiet(t, memfs.New())
	s.mappings.limit = 6
	for day := range 7 {
		noError(t, ingest(t, s, TxOptions{}, watch{float64(24 * day), "a", 1}))
	}
	wantSays(t, errorOf(s.Query(t.Context(), allEvents)), "more than 6 segments")
	wantEqual(t, ask(t, s, allEvents.During(hours(0, 4*24))), "4")
	wantEqual(t, s.Stats().MappedSegments, 2)
	wantEqual(t, ok(viewsTable(s).Compact(t.Context(), CompactOptions{Partition: query.Month})).After.Segments, 1)
	wantEqual(t, ask(t, s, allEvents), "7")
}
