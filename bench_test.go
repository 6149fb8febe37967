package ogham

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/vfs"
	"github.com/ogham/ogham/query"
)

// committed returns a store on disk with the same million events, in order of time over some days,
// whatever the number of commits.
func committed(b *testing.B, commits, days int) *Store {
	const events = 1_000_000
	s, random := openAt(b, vfs.OS, b.TempDir(), Options{}), rand.New(rand.NewPCG(1, 2))
	n := events / commits
	times, shows, uids := make([]int64, n), make([]int64, n), make([]int64, n)
	for commit := range commits {
		for i := range n {
			times[i] = hour(float64(24*days) * float64(commit*n+i) / events).UnixMilli()
			shows[i], uids[i] = random.Int64N(1+random.Int64N(200)), random.Int64N(300_000)
		}
		tx := ok(s.Begin("views", viewsSchema(), TxOptions{}))
		batch := new(column.Batch).Add(column.TimeName, column.Times(times...)).Add("show", column.Longs(shows...)).Add("uid", column.Longs(uids...))
		noError(b, tx.AddBatch(b.Context(), batch), tx.Commit(b.Context()))
	}
	s.WaitForCompaction()
	return s
}

func BenchmarkQueryAfterSmallCommits(b *testing.B) {
	viewers := query.From("views").Select(query.Estimate(query.Theta("viewers")))
	for _, days := range []int{1, 30} {
		for _, commits := range []int{1, 1000} {
			b.Run(fmt.Sprintf("days=%d/commits=%d", days, commits), func(b *testing.B) {
				s := committed(b, commits, days)
				for i, q := range []query.Query{viewers, viewers.GroupBy("show"), viewers.Where(query.Eq("show", "7")), allEvents} {
					b.Run([]string{"all", "grouped", "filtered", "sum"}[i], func(b *testing.B) {
						for b.Loop() {
							ok(s.Query(b.Context(), q))
						}
						b.ReportMetric(float64(len(viewsInfo(b, s).Segments)), "segments")
					})
				}
			})
		}
	}
}

func BenchmarkOpenAndAskOneDay(b *testing.B) {
	for _, days := range []int{30, 365, 5000} {
		b.Run(fmt.Sprintf("segments=%d", days), func(b *testing.B) {
			dir, q := committed(b, 1, days).path, query.From("views").During(hours(24, 48)).Select(query.Estimate(query.Theta("viewers")))
			for b.Loop() {
				s := ok(Open(dir, nil))
				ok(s.Query(b.Context(), q))
				noError(b, s.Close())
			}
		})
	}
}
