package main

import "github.com/ogham/ogham"

type backupCommand struct {
	storeArg
	To string `arg:"" name:"directory" help:"Where to put the copy. It must not be a store already."`
}

func (backupCommand) Help() string {
	return `The copy is one state of the store, verified as it is written. It is a store itself, so there is nothing to restore.

Example:

	segtool backup data /backups/2024-03-01`
}

func (cmd *backupCommand) Run(c *console) error {
	return cmd.read(func(store *ogham.Store) error {
		if err := store.Backup(c.ctx, cmd.To); err != nil {
			return err
		}
		c.printf("Copied %s to %s.", label(cmd.Store), label(cmd.To))
		return nil
	})
}
