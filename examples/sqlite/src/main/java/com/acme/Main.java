package com.acme;

import com.acme.Sqlite.sqlite3;
import dev.nestedvm.Pointer;
import dev.nestedvm.Scope;
import java.util.StringJoiner;

/** Runs SQL on an in-memory SQLite database, and prints each row from a Java callback. */
public class Main {
  private static final String SAMPLE =
      """
      CREATE TABLE planet (name TEXT, moons INTEGER);
      INSERT INTO planet VALUES ('Venus', NULL), ('Earth', 1), ('Mars', 2);
      SELECT name, moons * 1.5 AS score FROM planet ORDER BY name;
      """;

  public static void main(String[] args) {
    try (Sqlite sqlite = new Sqlite();
        Scope scope = sqlite.scope()) {
      Pointer<sqlite3> opened = scope.allocate(sqlite3.POINTER);
      int status = sqlite.sqlite3_open(":memory:", opened);
      sqlite3 db = opened.get();
      if (status == 0) {
        status =
            sqlite.sqlite3_exec(db, args.length > 0 ? args[0] : SAMPLE, Main::print, null, null);
      }
      if (status != 0) {
        throw new IllegalArgumentException(sqlite.sqlite3_errmsg(db));
      }
      sqlite.sqlite3_close(db);
    }
  }

  private static int print(
      Pointer<?> context,
      int columns,
      Pointer<Pointer<Byte>> values,
      Pointer<Pointer<Byte>> names) {
    StringJoiner row = new StringJoiner(" ");
    for (int i = 0; i < columns; i++) {
      Pointer<Byte> value = values.get(i);
      row.add(names.get(i).string() + "=" + (value == null ? "NULL" : value.string()));
    }
    System.out.println(row);
    return 0;
  }
}
