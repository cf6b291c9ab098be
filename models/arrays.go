package models

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5/pgtype"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// An array is a named column of values. PostgreSQL takes arrays in binary, which costs it a fraction
// of what [dialect.table] does. That matters for claims.
type array struct {
	name, kind string
	values     any
	at         func(i int) any
	length     int
}

func column[Row any, T int64 | string](name string, rows []Row, get func(*Row) T) array {
	values, kind := make([]T, len(rows)), "BIGINT"
	for i := range rows {
		values[i] = get(&rows[i])
	}
	if _, isText := any(values).([]string); isText {
		kind = "TEXT"
	}
	// GORM would spread a plain slice over as many parameters.
	whole := pgtype.Array[T]{Elements: values, Dims: []pgtype.ArrayDimension{{Length: int32(len(values)), LowerBound: 1}}, Valid: true}
	return array{name, kind, whole, func(i int) any { return values[i] }, len(values)}
}

// columns passes arrays of one length to a query, as a table named c.
func (d dialect) columns(arrays ...array) clause.Expr {
	var names, terms []string
	var args []any
	if d.postgres {
		for _, a := range arrays {
			names, terms, args = append(names, a.name), append(terms, "CAST(? AS "+a.kind+"[])"), append(args, a.values)
		}
		return gorm.Expr("unnest("+strings.Join(terms, ", ")+") AS c ("+strings.Join(names, ", ")+")", args...)
	}
	rows := make([][]any, arrays[0].length)
	for n, a := range arrays {
		terms = append(terms, "value ->> "+strconv.Itoa(n)+" AS "+a.name)
		for i := range rows {
			rows[i] = append(rows[i], a.at(i))
		}
	}
	data, _ := json.Marshal(rows) // numbers, and text that has been checked
	return gorm.Expr("(SELECT "+strings.Join(terms, ", ")+" FROM json_each(?)) AS c", string(data))
}

// among is the condition that a column has any of the values, in one parameter.
func (d dialect) among(name string, values []string) clause.Expr {
	a := column("text", values, func(value *string) string { return *value })
	if d.postgres {
		return gorm.Expr(name+" = ANY (CAST(? AS TEXT[]))", a.values)
	}
	return gorm.Expr(name+" IN (SELECT text FROM ?)", d.columns(a))
}
