package ogham

import (
	"context"

	"github.com/ogham/ogham/internal/manifest"
)

// Table is a handle to change one table. It holds only the name, so after DropTable its methods
// return ErrNoTable. Queries name their table, and go to the Store.
type Table struct {
	store *Store
	name  string
}

// CreateTable makes an empty table. A name is any UTF-8 text, and never becomes a path.
//
// If the table exists, the schema must agree with its columns. It adds any new ones, and is what
// Table.Begin uses from then on. So a program can call CreateTable each time it starts.
func (s *Store) CreateTable(name string, schema Schema) (*Table, error) {
	err := s.write(func() error {
		return s.commit(context.Background(), "create table", nil, func(next *manifest.Manifest) error {
			incoming, err := define(name, schema, next.Tables[name])
			if err != nil {
				return err
			}
			t, err := admit(next, incoming)
			if err == nil {
				t.Schema, err = extend(incoming.Schema, t.Schema)
			}
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	return &Table{s, name}, nil
}

// Table returns a table that exists, or ErrNoTable.
func (s *Store) Table(name string) (*Table, error) {
	table := &Table{s, name}
	if _, err := table.stored(); err != nil {
		return nil, err
	}
	return table, nil
}

// DropTable removes a table, with its rows, checkpoints and recorded contents.
func (s *Store) DropTable(ctx context.Context, name string) error {
	return s.write(func() error {
		return s.commit(ctx, "drop table", nil, func(next *manifest.Manifest) error {
			if next.Tables[name] == nil {
				return s.noTable(next, name)
			}
			delete(next.Tables, name)
			return nil
		})
	})
}

// Name returns the table's name.
func (t *Table) Name() string { return t.name }

// Checkpoint returns the position that the latest commit gave a source, or "" if none has: see Tx.SetCheckpoint.
func (t *Table) Checkpoint(source string) (string, error) {
	stored, err := t.stored()
	if err != nil {
		return "", err
	}
	return stored.Checkpoints[source], nil
}

func (t *Table) stored() (stored *manifest.Table, err error) {
	err = t.store.read(func(m *manifest.Manifest) error {
		if stored = m.Tables[t.name]; stored == nil {
			return t.store.noTable(m, t.name)
		}
		return nil
	})
	return stored, err
}
