package models

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"gorm.io/gorm"
)

// Tables whose rows belong to one database and its nodes, and are never copied.
var ownTables = []string{"marquee_migrations", "marquee_feed", "marquee_changes", "marquee_nodes"}

// Tables that a node fills without anybody's having stored anything.
var incidentalTables = []string{"marquee_settings", "marquee_counters", "marquee_batches", "marquee_search_rankings"}

// Tables lists the tables that hold an installation's content, each after those that it refers to.
func (tx *Tx) Tables() ([]string, error) {
	query := "SELECT name FROM sqlite_schema WHERE type = 'table'"
	if tx.postgres {
		query = "SELECT tablename AS name FROM pg_tables WHERE schemaname = current_schema()"
	}
	return scan[[]string](tx.db.Raw("SELECT name FROM ("+query+") AS t WHERE substr(name, 1, 8) = 'marquee_' AND name NOT IN ? "+
		"ORDER BY name <> 'marquee_users', name", ownTables))
}

// Snapshot runs do on the database as it is at one moment, and holds up no writer.
func (db *DB) Snapshot(ctx context.Context, do func(*Tx) error) error {
	options := &sql.TxOptions{ReadOnly: true}
	if db.postgres {
		options.Isolation = sql.LevelRepeatableRead
	}
	return db.read.WithContext(ctx).Transaction(func(tx *gorm.DB) error { return do(&Tx{dialect: db.dialect, db: tx}) }, options)
}

// A Column is one of a table's.
type Column struct {
	Name string
	kind string
}

// Holder returns a pointer to a pointer to the column's Go type, which is the same in both databases.
func (c Column) Holder() any {
	switch c.kind {
	case "TIMESTAMPTZ", "DATETIME":
		return new(*time.Time)
	case "BOOL", "BOOLEAN":
		return new(*bool)
	case "BYTEA", "BLOB":
		return new(*[]byte)
	case "TEXT":
		return new(*string)
	}
	return new(*int64)
}

// Columns returns a table's columns.
func (tx *Tx) Columns(table string) (columns []Column, err error) {
	rows, err := tx.db.Table(table).Where("FALSE").Rows()
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	types, err := rows.ColumnTypes()
	for _, t := range types {
		columns = append(columns, Column{t.Name(), t.DatabaseTypeName()})
	}
	return columns, err
}

// EachRow passes yield every row of a table, as the [Column.Holder] of each column.
func (tx *Tx) EachRow(table string, columns []Column, yield func(row []any) error) error {
	rows, err := tx.db.Table(table).Rows()
	if err != nil {
		return err
	}
	defer rows.Close()
	row := make([]any, len(columns))
	for i, c := range columns {
		row[i] = c.Holder()
	}
	for rows.Next() {
		if err := rows.Scan(row...); err != nil {
			return err
		}
		if err := yield(row); err != nil {
			return err
		}
	}
	return rows.Err()
}

// InsertRows adds rows, whose values follow one another.
func (tx *Tx) InsertRows(table string, columns []Column, values []any) error {
	var statement strings.Builder
	statement.WriteString("INSERT INTO " + table)
	before := " ("
	for _, c := range columns {
		statement.WriteString(before + `"` + c.Name + `"`)
		before = ", "
	}
	for i := range values {
		switch {
		case i == 0:
			statement.WriteString(") VALUES (")
		case i%len(columns) == 0:
			statement.WriteString("), (")
		default:
			statement.WriteString(", ")
		}
		if tx.postgres {
			statement.WriteString("$" + strconv.Itoa(i+1))
		} else {
			statement.WriteString("?")
		}
	}
	// GORM would take a slice of bytes for a list.
	_, err := tx.db.Statement.ConnPool.ExecContext(tx.db.Statement.Context, statement.String()+")", values...)
	return err
}

// LockTables makes every other writer wait for this transaction, and reports whether the tables hold
// anything that somebody has stored. Readers go on.
func (tx *Tx) LockTables(tables []string) (haveContent bool, err error) {
	if tx.postgres {
		// Waiting for one table while holding another could deadlock with a writer.
		for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(5 * time.Millisecond) {
			err = tx.Try(func() error {
				return tx.db.Exec("LOCK TABLE " + strings.Join(tables, ", ") + " IN EXCLUSIVE MODE NOWAIT").Error
			})
			if err == nil {
				break
			} else if time.Now().After(deadline) || tx.db.Statement.Context.Err() != nil {
				return false, fmt.Errorf("the tables are never free of writers, so stop the nodes first: %w", err)
			}
		}
	}
	for _, table := range tables {
		if !slices.Contains(incidentalTables, table) && !haveContent && err == nil {
			haveContent, err = scan[bool](tx.db.Raw("SELECT EXISTS (SELECT 1 FROM " + table + ")"))
		}
	}
	return haveContent, err
}

// EmptyTables deletes every row of the tables.
func (tx *Tx) EmptyTables(tables []string) error {
	for _, table := range slices.Backward(tables) {
		if err := tx.db.Exec("DELETE FROM " + table).Error; err != nil {
			return err
		}
	}
	return nil
}

// ResumeIDs makes new rows follow those that were inserted with ids of their own, as SQLite does by itself.
func (tx *Tx) ResumeIDs() error {
	if !tx.postgres {
		return nil
	}
	tables, err := scan[[]string](tx.db.Raw(`SELECT table_name FROM information_schema.columns
		WHERE table_schema = current_schema() AND is_identity = 'YES' AND substr(table_name, 1, 8) = 'marquee_'`))
	for i := 0; i < len(tables) && err == nil; i++ {
		// Never lower: a sequence is not rolled back if this transaction is.
		err = tx.db.Exec(`SELECT setval(s, greatest(nextval(s), (SELECT max(id) + 1 FROM `+tables[i]+`)), false)
			FROM pg_get_serial_sequence(?, 'id') AS s`, tables[i]).Error
	}
	return err
}
