// Command sqlite trains on the result of a query, and predicts from a struct that a row
// is scanned into. Run it in its folder, with go run .
package main

import (
	"context"
	"database/sql"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	_ "modernc.org/sqlite"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
)

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

// Customers on the free plan leave if they seldom visit, or were never counted.
const customers = `
CREATE TABLE customers (id INTEGER PRIMARY KEY, plan TEXT, visits INTEGER, joined DATE, outcome TEXT);
WITH RECURSIVE ids(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM ids WHERE id < 600)
INSERT INTO customers (id, plan, visits, joined)
SELECT id, iif(id % 3, 'free', 'pro'), nullif(id * 7 % 20, 0), date('2023-01-01', id || ' days') FROM ids;
UPDATE customers SET outcome = iif(plan = 'free' AND ifnull(visits, 0) < 10, 'leaves', 'stays') WHERE id <= 596;`

// A Customer has a field for each column that the model reads.
type Customer struct {
	ID     int
	Plan   string
	Visits sql.NullInt64
	Joined time.Time
}

func run(ctx context.Context, w io.Writer) error {
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		return err
	}
	defer db.Close()
	db.SetMaxOpenConns(1) // each connection would have a database of its own
	if _, err := db.ExecContext(ctx, customers); err != nil {
		return err
	}
	model, err := train(ctx, db)
	if err != nil {
		return err
	}
	predictor, err := mlp.NewPredictor[Customer](model)
	if err != nil {
		return err
	}

	rows, err := db.QueryContext(ctx, "SELECT id, plan, visits, joined FROM customers WHERE outcome IS NULL")
	if err != nil {
		return err
	}
	defer rows.Close()
	var answer mlp.Prediction
	for rows.Next() {
		var c Customer
		if err := rows.Scan(&c.ID, &c.Plan, &c.Visits, &c.Joined); err != nil {
			return err
		}
		if err := predictor.Predict(&answer, c); err != nil {
			return err
		}
		fmt.Fprintln(w, c.ID, answer.Class)
	}
	return rows.Err()
}

func train(ctx context.Context, db *sql.DB) (*mlp.Model, error) {
	rows, err := db.QueryContext(ctx, "SELECT plan, visits, joined, outcome FROM customers WHERE outcome IS NOT NULL")
	if err != nil {
		return nil, err
	}
	table, err := data.FromSQL(rows, data.Options{})
	if err != nil {
		return nil, err
	}
	set, err := table.Classes("outcome")
	if err != nil {
		return nil, err
	}
	return mlp.Fit(ctx, set, mlp.Auto(set))
}
