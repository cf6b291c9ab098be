package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"example.com/marquee/internal/importer"
	"example.com/marquee/internal/node"
)

// ImportCommand is `marquee import`.
func ImportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Load notices from a JSON Lines file (.gz too)",
		Long: "Load notices from a JSON Lines file (.gz too): all of them, or none if a line is bad.\n" +
			"A line updates the notice that has its external_id. The server can be running or stopped.",
		Example: "  marquee import notices.jsonl.gz",
		Args:    cobra.ExactArgs(1),
	}
	dryRun := cmd.Flags().Bool("dry-run", false, "report what would change, and change nothing")
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return runImport(cmd, args[0], *dryRun) }
	return cmd
}

func runImport(cmd *cobra.Command, path string, dryRun bool) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	content, bar, err := readWithProgress(file)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return withStores(cmd, func(stores *node.Stores) error {
		report, err := importer.Import(cmd.Context(), stores.Feed, content, importer.Options{Zone: stores.Zone, DryRun: dryRun})
		_ = bar.Clear() // it is only decoration
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		return printReport(cmd.OutOrStdout(), report, dryRun)
	})
}

// readWithProgress returns the file's content, and the bar that reading it moves on a terminal.
func readWithProgress(file *os.File) (io.Reader, *progressbar.ProgressBar, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, nil, err
	}
	size := info.Size()
	if size == 0 {
		size = -1 // a pipe's is unknown
	}
	bar := progressbar.NewOptions64(size,
		progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))),
		progressbar.OptionSetDescription("importing"), progressbar.OptionShowBytes(true), progressbar.OptionShowCount(),
		progressbar.OptionThrottle(100*time.Millisecond))
	content := io.Reader(new(progressbar.NewReader(file, bar)))
	if strings.EqualFold(filepath.Ext(file.Name()), ".gz") {
		content, err = gzip.NewReader(content)
	}
	return content, bar, err
}

func printReport(out io.Writer, report importer.Report, dryRun bool) error {
	summary := fmt.Sprintf("%d created, %d updated, %d unchanged", report.Created, report.Updated, report.Unchanged)
	if dryRun {
		summary += " (a dry run: nothing was changed)"
	}
	if len(report.Ignored) > 0 {
		summary += fmt.Sprintf("\nignored fields: %q", report.Ignored)
	}
	_, err := fmt.Fprintln(out, summary)
	return err
}
