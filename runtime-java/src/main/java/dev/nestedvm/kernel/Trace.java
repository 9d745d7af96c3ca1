package dev.nestedvm.kernel;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Objects;

/** Logs system calls in the manner of strace, a line each. */
final class Trace {
  private Trace() {}

  static int serve(int number, Syscall syscall, Call call) {
    String name = Objects.requireNonNullElse(SyscallTable.name(number), "syscall_" + number);
    StringBuilder line = new StringBuilder("[" + call.task.id + "] " + name + "(");
    for (int i = 0; i < syscall.arguments.length(); i++) {
      line.append(i == 0 ? "" : ", ").append(argument(call, i, syscall.arguments.charAt(i)));
    }
    String outcome = "?";
    try {
      int result = syscall.serve(call);
      outcome = describe(result);
      return result;
    } finally {
      print(call, line.append(") = ").append(outcome).append('\n'));
    }
  }

  private static void print(Call call, CharSequence line) {
    try {
      call.task.instance.settings.trace.append(line);
    } catch (IOException e) {
      throw new UncheckedIOException("cannot write the system call trace", e);
    }
  }

  private static String argument(Call call, int index, char kind) {
    try {
      int value = call.arg(index);
      if (value == 0 || kind == 'd') {
        return Integer.toString(value);
      } else if (kind == 's') {
        return '"' + Call.decode(call.string(value)).replace("\n", "\\n") + '"';
      }
      return kind == 'o' ? "0" + Integer.toOctalString(value) : "0x" + Integer.toHexString(value);
    } catch (IndexOutOfBoundsException e) {
      return "<bad address>";
    }
  }

  private static String describe(int result) {
    if (result >= 0) {
      return result > 0xfffff ? "0x" + Integer.toHexString(result) : Integer.toString(result);
    }
    for (java.lang.reflect.Field field : Errno.class.getFields()) {
      try {
        if (field.getName().startsWith("E") && field.getInt(null) == -result) {
          return "-1 " + field.getName();
        }
      } catch (IllegalAccessException e) {
        throw new IllegalStateException(e);
      }
    }
    return Integer.toString(result);
  }
}
