package sql_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/druid/sql"
)

func ExampleSession() {
	dir, _ := os.MkdirTemp("", "store")
	defer os.RemoveAll(dir)
	store, err := ogham.Open(dir, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer store.Close()

	ctx, session := context.Background(), sql.Session{Store: store, AllowWrites: true}
	for statement, err := range session.Script(ctx, `
		INSERT INTO views
		SELECT show, DS_THETA(uid) AS viewers
		FROM (VALUES ('Tides', 'u1'), ('Tides', 'u2'), ('Embers', 'u2')) AS v (show, uid)
		GROUP BY 1 PARTITIONED BY ALL;

		SELECT THETA_SKETCH_ESTIMATE(THETA_SKETCH_INTERSECT(
		  DS_THETA(viewers) FILTER (WHERE show = 'Tides'),
		  DS_THETA(viewers) FILTER (WHERE show = 'Embers'))) AS "both"
		FROM views`) {
		if err != nil {
			log.Fatal(err)
		}
		for row, err := range statement.Rows(ctx) {
			if err != nil {
				log.Fatal(err)
			}
			if text, _ := row.AppendObject(nil); !statement.Writes() {
				fmt.Println(string(text))
			}
		}
	}
	// Output: {"both":1.0}
}
