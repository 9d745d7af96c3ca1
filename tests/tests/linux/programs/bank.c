// bank DATABASE: answers each line of SQL with its last value, "ok" or "busy".
// bank DATABASE COUNT: makes transfers, and prints the number of each once it is committed.
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>

static char answer[200];

static int keep(void *unused, int columns, char **values, char **names) {
    snprintf(answer, sizeof answer, "%s", values[columns - 1]);
    return 0;
}

static int run(sqlite3 *database, const char *sql) {
    snprintf(answer, sizeof answer, "ok");
    int result = sqlite3_exec(database, sql, keep, NULL, NULL);
    if (result != SQLITE_OK) {
        snprintf(answer, sizeof answer, "%s", result == SQLITE_BUSY ? "busy" : sqlite3_errmsg(database));
    }
    return result;
}

static const char TRANSFER[] =
    "begin immediate;"
    "update accounts set balance = balance - 1 where id = (select count(*) % 50 from log);"
    "update accounts set balance = balance + 1 where id = (select count(*) * 7 % 50 from log);"
    "insert into log(note) values (randomblob(3000));"
    "commit";

int main(int count, char **arguments) {
    sqlite3 *database;
    char line[1000];
    setvbuf(stdout, NULL, _IOLBF, 0);
    sqlite3_open(arguments[1], &database);
    if (count == 2) {
        while (fgets(line, sizeof line, stdin)) {
            run(database, line);
            puts(answer);
        }
    } else {
        sqlite3_busy_timeout(database, 120000);
        run(database, "pragma wal_autocheckpoint = 20");
        for (int left = atoi(arguments[2]); left > 0; left--) {
            if (run(database, TRANSFER) != SQLITE_OK) {
                fprintf(stderr, "%s\n", answer);
                return 1;
            }
            printf("%lld\n", sqlite3_last_insert_rowid(database));
        }
    }
    return sqlite3_close(database);
}
