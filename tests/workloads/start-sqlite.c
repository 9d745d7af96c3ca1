#include <sqlite3.h>
#include <stdio.h>

static int print_row(void *context, int columns, char **values, char **names) { return puts(values[0]) < 0; }

int main(void) {
    sqlite3 *db;
    return sqlite3_open(":memory:", &db) || sqlite3_exec(db, "select 1", print_row, NULL, NULL);
}
