package dev.nestedvm.kernel.io;

import static dev.nestedvm.kernel.Errno.EAGAIN;
import static dev.nestedvm.kernel.Errno.EBADF;
import static dev.nestedvm.kernel.Errno.EFAULT;
import static dev.nestedvm.kernel.Errno.EINTR;
import static dev.nestedvm.kernel.Errno.EINVAL;
import static dev.nestedvm.kernel.Errno.EPIPE;
import static dev.nestedvm.kernel.Errno.ERESTARTSYS;
import static dev.nestedvm.kernel.io.PollEvents.POLLERR;
import static dev.nestedvm.kernel.io.PollEvents.POLLHUP;
import static dev.nestedvm.kernel.io.PollEvents.POLLIN;
import static dev.nestedvm.kernel.io.PollEvents.POLLOUT;
import static dev.nestedvm.kernel.signal.Signal.SIGPIPE;

import dev.nestedvm.kernel.Call;
import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.HostErrors;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.signal.SignalInfo;
import dev.nestedvm.machine.Memory;
import java.io.IOException;

/**
 * Moves bytes between a file and the guest. Waiting, partial counts, SIGPIPE and scattered buffers
 * are settled here, for every kind of file.
 */
public class Transfer {
  /** The position of a transfer that uses and moves the file's own. */
  public static final long STREAM = -1;

  private static final int IOV_MAX = 1024;

  /**
   * Vectors up to this size go through one buffer, so that datagrams and small writes are whole.
   */
  private static final int GATHER_LIMIT = 256 << 10;

  protected final Task task;
  protected final boolean writing;

  /** Whether to wait when the file is not ready. */
  public boolean waits;

  /** Whether to go on after a partial count. */
  public boolean completes;

  /** Whether a broken pipe raises SIGPIPE. */
  public boolean signals = true;

  private final Memory memory;
  private final OpenFile file;
  private long position;

  public Transfer(Call call, OpenFile file, boolean writing, long position) {
    Errno.require(writing ? file.writable() : file.readable(), EBADF);
    this.task = call.task;
    this.memory = call.memory;
    this.file = file;
    this.writing = writing;
    this.position = position;
    waits = file.blocking();
    completes = writing;
  }

  /** One try, which returns -EAGAIN rather than wait. */
  protected int attempt(byte[] buffer, int offset, int length) throws IOException {
    if (position == STREAM) {
      if (length == 0 && !(writing && file.type() == Stat.SOCKET)) {
        return 0;
      }
      return writing
          ? file.write(task, buffer, offset, length)
          : file.read(task, buffer, offset, length);
    }
    int count =
        writing
            ? file.writeAt(position, buffer, offset, length)
            : file.readFully(position, buffer, offset, length);
    position += count;
    return count;
  }

  /** Transfers a range of guest memory. */
  public final int range(int address, int length) {
    Errno.require(length >= 0, EFAULT);
    return run(null, length == 0 ? 0 : memory.index(address, length), length);
  }

  /** Transfers the start of a Java array. */
  public final int array(byte[] buffer, int length) {
    return run(buffer, 0, length);
  }

  /** Transfers the ranges that an array of struct iovec lists. */
  public final int vector(int address, int count) {
    Errno.require(count >= 0 && count <= IOV_MAX, EINVAL);
    int[] starts = new int[count];
    int[] lengths = new int[count];
    long total = 0;
    for (int i = 0; i < count; i++) {
      lengths[i] = memory.getInt(address + 8 * i + 4);
      total += lengths[i];
      Errno.require(lengths[i] >= 0 && total <= Integer.MAX_VALUE, EINVAL);
      starts[i] = lengths[i] == 0 ? 0 : memory.index(memory.getInt(address + 8 * i), lengths[i]);
    }
    return total <= GATHER_LIMIT ? gathered(starts, lengths, (int) total) : inTurn(starts, lengths);
  }

  private int gathered(int[] starts, int[] lengths, int total) {
    for (int i = 0; i < starts.length; i++) {
      if (lengths[i] == total) {
        return run(null, starts[i], total);
      }
    }
    byte[] buffer = new byte[total];
    for (int i = 0, at = 0; writing && at < total; at += lengths[i++]) {
      System.arraycopy(memory.bytes(), starts[i], buffer, at, lengths[i]);
    }
    int moved = array(buffer, total);
    for (int i = 0, at = 0; !writing && at < Math.min(moved, total); at += lengths[i++]) {
      System.arraycopy(buffer, at, memory.bytes(), starts[i], Math.min(lengths[i], moved - at));
    }
    return moved;
  }

  private int inTurn(int[] starts, int[] lengths) {
    int done = 0;
    for (int i = 0; i < starts.length; i++) {
      int moved = lengths[i] == 0 ? 0 : run(null, starts[i], lengths[i]);
      if (moved < 0) {
        return done > 0 ? done : moved;
      }
      done += moved;
      if (moved < lengths[i]) {
        break;
      }
      waits &= completes || done == 0;
    }
    return done;
  }

  /** Returns the count, or a negated error number if nothing was moved. Null is guest memory. */
  private int run(byte[] buffer, int offset, int length) {
    long deadline = file.deadline(writing);
    int done = 0;
    int result;
    task.hold(file);
    try {
      do {
        file.noteActivity();
        // Guest memory may have grown during a wait.
        result = attempt(buffer != null ? buffer : memory.bytes(), offset + done, length - done);
        done += Math.max(result, 0);
      } while (result == -EAGAIN
          ? waits && await(task, file, writing ? POLLOUT : POLLIN, deadline)
          : result > 0 && done < length && completes);
    } catch (Errno e) {
      result = -e.number;
    } catch (IOException e) {
      result = -HostErrors.errno(e);
    } finally {
      task.letGo();
    }
    if (result == -EPIPE && signals) {
      task.signals().send(new SignalInfo(SIGPIPE, SignalInfo.USER, task.process));
    }
    return done > 0 ? done : result;
  }

  /** Waits until an event may hold. Returns false if the deadline has passed. */
  public static boolean await(Task task, OpenFile file, int event, long deadline)
      throws IOException {
    return (file.poll(task, event) & (event | POLLERR | POLLHUP)) != 0
        || task.sleep(deadline, deadline == Task.FOREVER ? ERESTARTSYS : EINTR);
  }
}
