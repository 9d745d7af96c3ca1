package dev.nestedvm;

import dev.nestedvm.machine.Code;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;

/**
 * What all instances of one library share. For generated code only.
 *
 * @hidden
 */
public final class Binding {
  final Code code;
  final boolean softFloat;
  final int main;
  final int malloc;
  final int free;
  final int exit;
  private volatile Map<String, Integer> symbols;

  /** Takes the addresses of four functions; any but the first may be missing, and zero. */
  public Binding(Code code, boolean softFloat, int main, int malloc, int free, int exit) {
    this.code = code;
    this.softFloat = softFloat;
    this.main = main;
    this.malloc = malloc;
    this.free = free;
    this.exit = exit;
  }

  /** For a file that was not translated, whose symbols include {@code main}. */
  Binding(Code code, boolean softFloat, Map<String, Integer> symbols) {
    this(
        code,
        softFloat,
        symbols.get("main"),
        symbols.containsKey("free") ? symbols.getOrDefault("malloc", 0) : 0,
        symbols.containsKey("malloc") ? symbols.getOrDefault("free", 0) : 0,
        symbols.getOrDefault("exit", 0));
    this.symbols = symbols;
  }

  boolean defines(String name) {
    if (symbols == null) {
      symbols = readSymbols();
    }
    return symbols.containsKey(name);
  }

  int addressOf(String name) {
    if (!defines(name)) {
      throw new IllegalArgumentException(
          "the library has no global function or variable `"
              + name
              + "`; the linker drops those that nothing uses unless it is told to keep them");
    }
    return symbols.get(name);
  }

  /** Each row is a hexadecimal address, a space and a name. */
  private Map<String, Integer> readSymbols() {
    Map<String, Integer> table = new HashMap<>();
    try (InputStream in = code.openRequired(".symbols")) {
      for (String row : new String(in.readAllBytes(), StandardCharsets.UTF_8).split("\n")) {
        int space = row.indexOf(' ');
        table.put(row.substring(space + 1), Integer.parseUnsignedInt(row, 0, space, 16));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return table;
  }
}
