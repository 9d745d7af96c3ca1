package dev.nestedvm.kernel.fs;

import static dev.nestedvm.kernel.io.OpenFlags.O_RDWR;

import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.io.OpenFile;
import dev.nestedvm.kernel.io.Stat;
import java.io.IOException;

/**
 * Has SQLite say SQLITE_BUSY when a database's write-ahead log is in use on the other side of the
 * JVM's border. The lock on the log's mapped index is what keeps the two sides apart, but SQLite
 * takes that for a passing state, tries for ten seconds, and then reports a protocol error. So the
 * refusal is moved to the byte of the database that every reader locks first.
 */
public final class WriteAheadLogs {
  private static final String INDEX_SUFFIX = "-shm";
  private static final long PENDING_BYTE = 0x40000000;

  /** Every user of an index holds a lock on this byte of it. */
  private static final long IN_USE_BYTE = 128;

  private WriteAheadLogs() {}

  /** If a file that has been mapped for writing is an index, turns the host's new readers away. */
  public static void noteMapped(Task task, RegularFile file) throws IOException {
    if (!(file instanceof HostFile index) || !index.path.endsWith(INDEX_SUFFIX)) {
      return;
    }
    for (OpenFile open : task.instance.files().openFiles()) {
      if (open instanceof HostFile database && index.path.equals(database.path + INDEX_SUFFIX)) {
        HeldLock lock = new HeldLock(index, PENDING_BYTE, PENDING_BYTE + 1, true).through(database);
        lock.forMapping = true;
        if (index.companion == null && FileLocks.acquire(database.key, lock, null) == null) {
          index.companion = database.key;
        }
      }
    }
  }

  /** Whether a lock is a reader's first, on a database whose index a host process is using. */
  static boolean isTakenByHost(Task task, OpenFile file, HeldLock wanted) throws IOException {
    boolean opensReading =
        !wanted.exclusive && wanted.start == PENDING_BYTE && wanted.end == PENDING_BYTE + 1;
    if (!opensReading || !(file instanceof HostFile)) {
      return false;
    }
    RegularFile index;
    try (Lookup lookup = new Lookup(task)) {
      Node node = lookup.resolve(Lookup.AT_FDCWD, file.path + INDEX_SUFFIX, 0);
      if (!(node instanceof HostNode) || node.type() != Stat.REGULAR) {
        return false;
      }
      index = (RegularFile) node.open(task, O_RDWR, 0).retain();
    } catch (Errno | IOException e) {
      // Then the guest cannot map the index for writing either.
      return false;
    }
    try {
      HeldLock probe = new HeldLock(index, IN_USE_BYTE, IN_USE_BYTE + 1, true).through(index);
      return FileLocks.test(index.key, probe) == FileLocks.FOREIGN;
    } finally {
      index.release();
    }
  }
}
