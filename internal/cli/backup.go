package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"example.com/marquee/internal/audit"
	"example.com/marquee/internal/backup"
	"example.com/marquee/internal/embedded"
	"example.com/marquee/internal/node"
	"example.com/marquee/models"
)

// BackupCommand is `marquee backup`.
func BackupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "backup FILE", Short: "Copy everything to one portable file", Args: cobra.ExactArgs(1),
		Long: "Copy everything to one portable file, as it is at one moment. The server can be running or stopped.\n" +
			"The file has the signing key and password hashes, so guard it as you would the database.",
	}
	force := cmd.Flags().Bool("force", false, "replace FILE if it exists")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cfg, _, err := Settings(cmd)
		if err == nil {
			err = checkTarget(args[0], *force, cfg.DataDir)
		}
		if err != nil {
			return err
		}
		db, err := node.OpenExisting(cmd.Context(), cfg)
		if err != nil {
			return err
		}
		defer db.Close()
		var rows int64
		err = writeWhole(args[0], func(file *os.File) (err error) {
			rows, err = backup.Write(cmd.Context(), db, file)
			return err
		})
		if err == nil {
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "backed up %d rows to %s\n", rows, args[0])
		}
		return err
	}
	return cmd
}

func checkTarget(path string, force bool, dataDir string) error {
	if path == "-" {
		return errors.New("a backup is written to a file, so that it can be whole or absent; name one")
	}
	target, err := os.Stat(path)
	if err != nil {
		return nil //nolint:nilerr // There is nothing to replace, and writing says what else is wrong.
	}
	own, _ := filepath.Glob(embedded.DatabasePath(dataDir) + "*") // with its journal
	for _, name := range own {
		if info, err := os.Stat(name); err == nil && os.SameFile(info, target) {
			return fmt.Errorf("%s is the database itself; name another file", path)
		}
	}
	if !force {
		return fmt.Errorf("%s exists; --force replaces it", path)
	}
	return nil
}

// RestoreCommand is `marquee restore`.
func RestoreCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "restore FILE", Short: "Fill the installation from a backup, embedded or shared", Args: cobra.ExactArgs(1)}
	force := cmd.Flags().Bool("force", false, "replace the data that is there")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		file, err := os.Open(args[0])
		if err != nil {
			return err
		}
		defer file.Close()
		source, err := backup.Open(file)
		if err != nil {
			return err
		}
		return withStores(cmd, func(stores *node.Stores) error {
			serving, err := stores.Serving(cmd.Context())
			if err != nil {
				return err
			}
			rows, err := source.Restore(cmd.Context(), stores.Feed, backup.Options{Overwrite: *force, Serving: serving})
			if err == nil {
				_, err = fmt.Fprintf(cmd.OutOrStdout(), "restored %d rows from %s\n", rows, args[0])
			}
			return err
		})
	}
	return cmd
}

// ResyncCommand is `marquee resync`.
func ResyncCommand() *cobra.Command {
	return &cobra.Command{
		Use: "resync", Short: "Start every cache and ranking afresh, after SQL was restored by other means", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, _, err := Settings(cmd)
			if err := cmp.Or(err, node.CheckExists(cfg)); err != nil {
				return err
			}
			return withStores(cmd, func(stores *node.Stores) error {
				err := stores.Feed.Afresh(cmd.Context(), func(tx *models.Tx) error {
					return audit.Record(cmd.Context(), tx, "cache.resync", "installation", nil)
				})
				if err == nil {
					_, err = fmt.Fprintln(cmd.OutOrStdout(), "every node has started afresh")
				}
				return err
			})
		},
	}
}
