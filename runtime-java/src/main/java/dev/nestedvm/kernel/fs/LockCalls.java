package dev.nestedvm.kernel.fs;

import static dev.nestedvm.kernel.Errno.EAGAIN;
import static dev.nestedvm.kernel.Errno.EBADF;
import static dev.nestedvm.kernel.Errno.EDEADLK;
import static dev.nestedvm.kernel.Errno.EINVAL;
import static dev.nestedvm.kernel.Errno.ENOLCK;
import static dev.nestedvm.kernel.Errno.ERESTARTSYS;
import static dev.nestedvm.kernel.io.OpenFlags.O_PATH;

import dev.nestedvm.kernel.Call;
import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.GuestProcess;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.io.OpenFile;
import dev.nestedvm.kernel.system.Clocks;
import dev.nestedvm.machine.Memory;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** flock(2), and the record locks of fcntl(2). */
public final class LockCalls {
  private static final int F_SETLK = 6;
  private static final int F_SETLKW = 7;
  private static final int F_GETLK = 14;
  private static final int F_GETLK64 = 33;
  private static final int F_SETLK64 = 34;
  private static final int F_SETLKW64 = 35;
  private static final int F_OFD_GETLK = 36;
  private static final int F_OFD_SETLK = 37;
  private static final int F_OFD_SETLKW = 38;
  private static final short F_RDLCK = 0;
  private static final short F_WRLCK = 1;
  private static final short F_UNLCK = 2;
  private static final int LOCK_SH = 1;
  private static final int LOCK_EX = 2;
  private static final int LOCK_NB = 4;
  private static final int LOCK_UN = 8;

  /** Java has no flock, so it is a lock on a byte that no record lock reaches. */
  private static final long WHOLE_FILE_BYTE = HeldLock.FILE_END + 1;

  /** The host does not say when another process lets go. */
  private static final long RETRY_NANOSECONDS = 10_000_000;

  private static final int LONGEST_CYCLE = 10;

  /** For each process that is blocked, the owner of the lock in its way. */
  private static final Map<Object, Object> WAITS_FOR = new ConcurrentHashMap<>();

  private LockCalls() {}

  private static Object key(OpenFile file) throws IOException {
    if (file instanceof RegularFile regular) {
      return regular.key;
    }
    Errno.require(file instanceof Directory && (file.flags & O_PATH) == 0, ENOLCK);
    return ((Directory) file).lockKey();
  }

  public static int lockFile(Call call, OpenFile file) throws IOException {
    int operation = call.a1 & ~LOCK_NB;
    Errno.require(operation == LOCK_SH || operation == LOCK_EX || operation == LOCK_UN, EINVAL);
    Object key = key(file);
    HeldLock wanted =
        new HeldLock(file, WHOLE_FILE_BYTE, WHOLE_FILE_BYTE + 1, operation == LOCK_EX);
    if (operation != LOCK_UN && FileLocks.acquire(key, wanted.through(file), null) == null) {
      return 0;
    }
    // A lock that cannot be converted at once is given up first.
    FileLocks.release(key, file, wanted.start, wanted.end);
    return operation == LOCK_UN ? 0 : acquire(call, file, wanted, (call.a1 & LOCK_NB) == 0);
  }

  /** Serves the commands of fcntl that concern locks; any other is EINVAL. */
  public static int lockRange(Call call, OpenFile file) throws IOException {
    int command = call.a1;
    boolean narrow = command == F_GETLK || command == F_SETLK || command == F_SETLKW;
    boolean tests = command == F_GETLK || command == F_GETLK64 || command == F_OFD_GETLK;
    boolean waits = command == F_SETLKW || command == F_SETLKW64 || command == F_OFD_SETLKW;
    Errno.require(
        narrow || tests || waits || command == F_SETLK64 || command == F_OFD_SETLK, EINVAL);
    Errno.require(file instanceof RegularFile, ENOLCK);
    short type = call.memory.getShort(call.a2);
    Errno.require(type == F_RDLCK || type == F_WRLCK || (type == F_UNLCK && !tests), EINVAL);
    Object owner = command >= F_OFD_GETLK ? file : call.process;
    HeldLock wanted = range(call, (RegularFile) file, narrow, owner, type == F_WRLCK);
    if (tests) {
      describe(call, narrow, FileLocks.test(key(file), wanted.through(file)));
      return 0;
    } else if (type == F_UNLCK) {
      FileLocks.release(key(file), owner, wanted.start, wanted.end);
      return 0;
    }
    Errno.require(type == F_WRLCK ? file.writable() : file.readable(), EBADF);
    if (!waits && WriteAheadLogs.isTakenByHost(call.task, file, wanted)) {
      return -EAGAIN;
    }
    return acquire(call, file, wanted.through(file), waits);
  }

  private static HeldLock range(
      Call call, RegularFile file, boolean narrow, Object owner, boolean exclusive)
      throws IOException {
    Memory memory = call.memory;
    short whence = memory.getShort(call.a2 + 2);
    Errno.require(whence >= 0 && whence <= 2, EINVAL);
    long origin = whence == 0 ? 0 : whence == 1 ? file.seek(0, 1) : file.size();
    long at = origin + (narrow ? memory.getInt(call.a2 + 4) : memory.getLong(call.a2 + 8));
    long length = narrow ? memory.getInt(call.a2 + 8) : memory.getLong(call.a2 + 16);
    long start = at + Math.min(length, 0);
    Errno.require(at >= 0 && start >= 0 && start < HeldLock.FILE_END, EINVAL);
    boolean endless = length == 0 || length > HeldLock.FILE_END - at;
    return new HeldLock(
        owner, start, endless ? HeldLock.FILE_END : at + Math.max(length, 0), exclusive);
  }

  private static void describe(Call call, boolean narrow, HeldLock lock) {
    Memory memory = call.memory;
    memory.putShort(call.a2, lock == null ? F_UNLCK : lock.exclusive ? F_WRLCK : F_RDLCK);
    if (lock == null) {
      return;
    }
    long length = lock.end == HeldLock.FILE_END ? 0 : lock.end - lock.start;
    int holder = lock.owner instanceof OpenFile ? -1 : 0;
    if (lock.owner instanceof GuestProcess process && process.instance == call.task.instance) {
      holder = process.id;
    }
    memory.putShort(call.a2 + 2, (short) 0);
    if (narrow) {
      call.putInts(call.a2 + 4, (int) lock.start, (int) length, 0, holder);
    } else {
      memory.putLong(call.a2 + 8, lock.start);
      memory.putLong(call.a2 + 16, length);
      memory.putInt(call.a2 + 24, holder);
    }
  }

  private static int acquire(Call call, OpenFile file, HeldLock wanted, boolean waits)
      throws IOException {
    HeldLock obstacle;
    while ((obstacle = FileLocks.acquire(key(file), wanted, waits ? call.task : null)) != null) {
      if (!waits) {
        return -EAGAIN;
      }
      Object blocker = obstacle.owner;
      for (int i = 0; blocker != null && i < LONGEST_CYCLE; i++) {
        Errno.require(blocker != wanted.owner || blocker instanceof OpenFile, EDEADLK);
        blocker = WAITS_FOR.get(blocker);
      }
      WAITS_FOR.put(wanted.owner, obstacle.owner);
      try {
        boolean foreign = obstacle == FileLocks.FOREIGN;
        call.task.sleep(foreign ? Clocks.after(RETRY_NANOSECONDS) : Task.FOREVER, ERESTARTSYS);
      } finally {
        WAITS_FOR.remove(wanted.owner);
      }
      Errno.require(file.isOpen(), EBADF);
    }
    return 0;
  }
}
