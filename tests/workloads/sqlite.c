/* SQLite: fill an in-memory shop database, index it, then join, group, update and look up. */
#include "harness.h"
#include <sqlite3.h>

enum { CUSTOMERS = 5000, PRODUCTS = 1000, ORDERS = 45000, LOOKUPS = 10000, TEXT_SIZE = 64 << 10 };

static const char *const queries[] = {
    "CREATE INDEX orders_customer ON orders(customer, day)",
    "CREATE INDEX orders_product ON orders(product)",
    "CREATE INDEX customers_name ON customers(name)",
    "SELECT c.region, count(*), sum(o.quantity * p.cents) FROM orders o"
    " JOIN customers c ON c.id = o.customer JOIN products p ON p.id = o.product GROUP BY 1 ORDER BY 1",
    "SELECT c.name, sum(o.quantity) FROM customers c JOIN orders o ON o.customer = c.id"
    " GROUP BY c.id HAVING count(*) > 8 ORDER BY 2 DESC, 1 LIMIT 100",
    "SELECT day / 30, count(DISTINCT product), CAST(avg(quantity) * 1000 AS INTEGER) FROM orders"
    " GROUP BY 1 ORDER BY 1",
    "SELECT count(*), max(upper(note)) FROM orders WHERE note LIKE '%te%a%'",
    "SELECT id, rank() OVER (PARTITION BY region ORDER BY name) FROM customers ORDER BY id",
    "UPDATE orders SET quantity = quantity + 1, day = day + 1 WHERE product % 5 = 0",
    "DELETE FROM orders WHERE day < 40",
    "SELECT count(*), sum(quantity) FROM orders",
};

static const char *text;
static sqlite3 *db;

static void setup(void) { text = (const char *)make_text(TEXT_SIZE); }

static sqlite3_stmt *prepare(const char *sql) {
    sqlite3_stmt *statement;
    if (sqlite3_prepare_v2(db, sql, -1, &statement, NULL) != SQLITE_OK) fail(__LINE__, sqlite3_errmsg(db));
    return statement;
}

/* Runs a statement to its end and hashes the rows. */
static uint32_t drain(uint32_t hash, sqlite3_stmt *statement) {
    while (sqlite3_step(statement) == SQLITE_ROW) {
        for (int i = 0; i < sqlite3_column_count(statement); i++) {
            const unsigned char *value = sqlite3_column_text(statement, i);
            hash = mix_bytes(hash, value, sqlite3_column_bytes(statement, i));
        }
    }
    CHECK(sqlite3_reset(statement) == SQLITE_OK);
    return hash;
}

static uint32_t execute(uint32_t hash, const char *sql) {
    sqlite3_stmt *statement = prepare(sql);
    hash = drain(hash, statement);
    sqlite3_finalize(statement);
    return hash;
}

/* Inserts rows of one random text and then one random number below each of `limits`. */
static void fill(const char *sql, int rows, const int *limits) {
    sqlite3_stmt *insert = prepare(sql);
    for (int row = 0; row < rows; row++) {
        const char *start = text + rnd(TEXT_SIZE - 40);
        sqlite3_bind_text(insert, 1, start, 10 + rnd(30), SQLITE_STATIC);
        for (int i = 2; i <= sqlite3_bind_parameter_count(insert); i++)
            sqlite3_bind_int(insert, i, 1 + rnd(limits[i - 2]));
        drain(0, insert);
    }
    sqlite3_finalize(insert);
}

static uint32_t run_round(void) {
    rnd_state = 1;
    CHECK(sqlite3_open(":memory:", &db) == SQLITE_OK);
    execute(0, "CREATE TABLE customers(id INTEGER PRIMARY KEY, name TEXT, region INT)");
    execute(0, "CREATE TABLE products(id INTEGER PRIMARY KEY, name TEXT, cents INT)");
    execute(0, "CREATE TABLE orders(id INTEGER PRIMARY KEY, note TEXT, customer INT, product INT,"
               " quantity INT, day INT)");
    execute(0, "BEGIN");
    fill("INSERT INTO customers VALUES(NULL, ?, ?)", CUSTOMERS, (const int[]){25});
    fill("INSERT INTO products VALUES(NULL, ?, ?)", PRODUCTS, (const int[]){50000});
    fill("INSERT INTO orders VALUES(NULL, ?, ?, ?, ?, ?)", ORDERS,
         (const int[]){CUSTOMERS, PRODUCTS, 12, 730});
    execute(0, "COMMIT");

    uint32_t hash = 0;
    for (size_t i = 0; i < COUNT(queries); i++) hash = execute(hash, queries[i]);
    sqlite3_stmt *lookup =
        prepare("SELECT count(*), sum(quantity) FROM orders WHERE customer = ? AND day > 365");
    for (int i = 0; i < LOOKUPS; i++) {
        sqlite3_bind_int(lookup, 1, 1 + rnd(CUSTOMERS));
        hash = drain(hash, lookup);
    }
    sqlite3_finalize(lookup);
    CHECK(sqlite3_close(db) == SQLITE_OK);
    return hash;
}
