package dev.nestedvm.kernel.io;

import static dev.nestedvm.kernel.Errno.EINVAL;
import static dev.nestedvm.kernel.Errno.ENODEV;
import static dev.nestedvm.kernel.Errno.ENOTTY;
import static dev.nestedvm.kernel.Errno.ENXIO;
import static dev.nestedvm.kernel.Errno.ESPIPE;
import static dev.nestedvm.kernel.io.OpenFlags.O_ACCMODE;
import static dev.nestedvm.kernel.io.OpenFlags.O_CLOEXEC;
import static dev.nestedvm.kernel.io.OpenFlags.O_CREAT;
import static dev.nestedvm.kernel.io.OpenFlags.O_EXCL;
import static dev.nestedvm.kernel.io.OpenFlags.O_NOCTTY;
import static dev.nestedvm.kernel.io.OpenFlags.O_NONBLOCK;
import static dev.nestedvm.kernel.io.OpenFlags.O_PATH;
import static dev.nestedvm.kernel.io.OpenFlags.O_RDONLY;
import static dev.nestedvm.kernel.io.OpenFlags.O_TRUNC;
import static dev.nestedvm.kernel.io.OpenFlags.O_WRONLY;
import static dev.nestedvm.kernel.io.PollEvents.POLLIN;
import static dev.nestedvm.kernel.io.PollEvents.POLLOUT;

import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.GuestProcess;
import dev.nestedvm.kernel.Task;
import java.io.IOException;

/**
 * An open file description, which descriptors share. Each default is what Linux answers for a kind
 * of file that lacks the operation.
 *
 * <p>{@link #read} and {@link #write} do not wait for data or room. They return -EAGAIN, and {@link
 * Transfer} does the waiting.
 */
public abstract class OpenFile {
  /** The access mode and status flags. */
  public int flags;

  /** The file's place in the tree, or null if it has none. */
  public String path;

  private int references;
  private long transfers;

  protected OpenFile(int flags) {
    this.flags = flags & ~(O_CREAT | O_EXCL | O_TRUNC | O_NOCTTY | O_CLOEXEC);
  }

  public final boolean readable() {
    return (flags & O_ACCMODE) != O_WRONLY && (flags & O_PATH) == 0;
  }

  public final boolean writable() {
    return (flags & O_ACCMODE) != O_RDONLY && (flags & O_PATH) == 0;
  }

  public final boolean blocking() {
    return (flags & O_NONBLOCK) == 0;
  }

  public final OpenFile retain() {
    references++;
    return this;
  }

  /** Drops a reference, and closes the file after the last. */
  public final void release() throws IOException {
    if (--references == 0) {
      close();
    }
  }

  /** Releases where nobody could be told of an error, as when a process exits. */
  public final void abandon() {
    try {
      release();
    } catch (IOException e) {
      // Linux drops these errors too.
    }
  }

  public final boolean isOpen() {
    return references > 0;
  }

  protected void close() throws IOException {}

  /** A process has closed one of its descriptors for this file. */
  public void closedBy(GuestProcess process) throws IOException {}

  public int read(Task task, byte[] buffer, int offset, int length) throws IOException {
    throw new Errno(EINVAL);
  }

  public int write(Task task, byte[] buffer, int offset, int length) throws IOException {
    throw new Errno(EINVAL);
  }

  public int readAt(long position, byte[] buffer, int offset, int length) throws IOException {
    throw new Errno(ESPIPE);
  }

  public int writeAt(long position, byte[] buffer, int offset, int length) throws IOException {
    throw new Errno(ESPIPE);
  }

  /** Reads until the buffer is full or the file ends, and returns the count. */
  public final int readFully(long position, byte[] buffer, int offset, int length)
      throws IOException {
    int done = 0;
    int count;
    while (done < length
        && (count = readAt(position + done, buffer, offset + done, length - done)) > 0) {
      done += count;
    }
    return done;
  }

  public long seek(long offset, int whence) throws IOException {
    throw new Errno(ESPIPE);
  }

  /** Where lseek(2) leads in a file without holes. */
  protected static long seekTarget(long offset, int whence, long position, long size) {
    boolean findsDataOrHole = whence == 3 || whence == 4;
    Errno.require(!findsDataOrHole || (offset >= 0 && offset < size), ENXIO);
    long target =
        switch (whence) {
          case 0, 3 -> offset;
          case 1 -> position + offset;
          case 2 -> size + offset;
          case 4 -> size;
          default -> -1;
        };
    Errno.require(target >= 0, EINVAL);
    return target;
  }

  public Stat stat() throws IOException {
    return new Stat(type() | 0600, System.identityHashCode(this));
  }

  /** The type bits of the file's mode. */
  protected int type() {
    return 0;
  }

  /**
   * Which events hold now.
   *
   * @param waiter a task to wake when any of {@code wanted} may have come to hold, or null
   */
  public int poll(Task waiter, int wanted) throws IOException {
    return POLLIN | POLLOUT;
  }

  /** A count that changes whenever an edge-triggered watcher should hear of the file again. */
  public long activity() {
    return transfers;
  }

  public final void noteActivity() {
    transfers++;
  }

  /** When a blocking read or write that starts now is to give up. */
  public long deadline(boolean writing) {
    return Task.FOREVER;
  }

  /** The bytes that can be read at once, for FIONREAD. */
  public int available() throws IOException {
    throw new Errno(ENOTTY);
  }

  public boolean isTerminal() {
    return false;
  }

  public void truncate(long size) throws IOException {
    throw new Errno(EINVAL);
  }

  public void sync(boolean metadata) throws IOException {
    throw new Errno(EINVAL);
  }

  /** The file whose contents mmap(2) shows, or null for zeroes. */
  public OpenFile mappable() {
    throw new Errno(ENODEV);
  }

  /** What opening the file again through /dev/fd gives. */
  public OpenFile reopen(int newFlags) throws IOException {
    return this;
  }
}
