package dev.nestedvm.kernel.io;

import static dev.nestedvm.kernel.Errno.EBADF;
import static dev.nestedvm.kernel.Errno.EINVAL;
import static dev.nestedvm.kernel.Errno.EPERM;
import static dev.nestedvm.kernel.io.OpenFlags.O_APPEND;
import static dev.nestedvm.kernel.io.OpenFlags.O_CLOEXEC;
import static dev.nestedvm.kernel.io.OpenFlags.O_NONBLOCK;
import static dev.nestedvm.kernel.io.OpenFlags.O_RDONLY;
import static dev.nestedvm.kernel.io.OpenFlags.O_WRONLY;

import dev.nestedvm.kernel.Call;
import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.fs.LockCalls;
import java.io.IOException;

/** The calls that make, copy and close descriptors. */
public final class DescriptorCalls {
  private static final int F_DUPFD = 0;
  private static final int F_GETFD = 1;
  private static final int F_SETFD = 2;
  private static final int F_GETFL = 3;
  private static final int F_SETFL = 4;
  private static final int F_DUPFD_CLOEXEC = 1030;
  private static final int F_SETPIPE_SZ = 1031;
  private static final int F_GETPIPE_SZ = 1032;
  private static final int SETTABLE_FLAGS = O_APPEND | O_NONBLOCK;
  private static final int CLOSE_RANGE_CLOEXEC = 4;
  private static final int EFD_SEMAPHORE = 1;

  private DescriptorCalls() {}

  public static int serve(Call call) throws IOException {
    Descriptors table = call.process.descriptors;
    switch (call.name) {
      case "close":
        table.close(call.process, call.a0);
        return 0;
      case "close_range":
        return closeRange(call, table);
      case "dup":
        return table.add(call.file(call.a0), 0);
      case "dup2":
        return duplicate(call, table, 0);
      case "dup3":
        Errno.require(call.a0 != call.a1, EINVAL);
        return duplicate(call, table, call.a2);
      case "pipe":
        int[] ends = pipe(table, 0);
        call.task.cpu.v1 = ends[1];
        return ends[0];
      case "pipe2":
        call.memory.index(call.a0, 8);
        call.putInts(call.a0, pipe(table, call.a1));
        return 0;
      case "eventfd2":
        Errno.requireFlags(call.a1, O_CLOEXEC | O_NONBLOCK | EFD_SEMAPHORE);
        return table.add(EventFile.counter(call, (call.a1 & EFD_SEMAPHORE) != 0), call.a1);
      case "fcntl", "fcntl64":
        return control(call, table, call.file(call.a0));
      case "flock":
        return LockCalls.lockFile(call, call.file(call.a0));
      default:
        throw call.unserved();
    }
  }

  private static int[] pipe(Descriptors table, int flags) {
    Errno.requireFlags(flags, O_CLOEXEC | O_NONBLOCK);
    Pipe pipe = new Pipe();
    return table.addPair(pipe.end(flags | O_RDONLY), pipe.end(flags | O_WRONLY), flags);
  }

  private static int duplicate(Call call, Descriptors table, int flags) {
    Errno.requireFlags(flags, O_CLOEXEC);
    OpenFile file = call.file(call.a0);
    if (call.a0 == call.a1) {
      return call.a1;
    }
    Errno.require(call.a1 >= 0 && call.a1 < table.limit, EBADF);
    table.discard(call.process, call.a1);
    return table.set(call.a1, file, flags != 0);
  }

  private static int closeRange(Call call, Descriptors table) {
    Errno.requireFlags(call.a2, CLOSE_RANGE_CLOEXEC);
    long last = Integer.toUnsignedLong(call.a1);
    Errno.require(Integer.toUnsignedLong(call.a0) <= last, EINVAL);
    for (int at = call.a0; at >= 0 && at <= last && at < table.end(); at++) {
      if (call.a2 == 0) {
        table.discard(call.process, at);
      } else {
        table.setCloseOnExec(at, true);
      }
    }
    return 0;
  }

  private static int control(Call call, Descriptors table, OpenFile file) throws IOException {
    switch (call.a1) {
      case F_DUPFD, F_DUPFD_CLOEXEC:
        Errno.require(call.a2 >= 0 && call.a2 < table.limit, EINVAL);
        return table.set(table.nextFree(call.a2), file, call.a1 == F_DUPFD_CLOEXEC);
      case F_GETFD:
        return table.closesOnExec(call.a0) ? 1 : 0;
      case F_SETFD:
        table.setCloseOnExec(call.a0, (call.a2 & 1) != 0);
        return 0;
      case F_GETFL:
        return file.flags;
      case F_SETFL:
        file.flags = file.flags & ~SETTABLE_FLAGS | call.a2 & SETTABLE_FLAGS;
        return 0;
      case F_GETPIPE_SZ:
        return file instanceof Pipe.End ? Pipe.CAPACITY : -EBADF;
      case F_SETPIPE_SZ:
        Errno.require(file instanceof Pipe.End, EBADF);
        return call.a2 >= 0 && call.a2 <= Pipe.CAPACITY ? Pipe.CAPACITY : -EPERM;
      default:
        return LockCalls.lockRange(call, file);
    }
  }
}
