package dev.nestedvm.kernel.io;

import static dev.nestedvm.kernel.Errno.EAGAIN;
import static dev.nestedvm.kernel.Errno.EPIPE;
import static dev.nestedvm.kernel.io.PollEvents.POLLERR;
import static dev.nestedvm.kernel.io.PollEvents.POLLHUP;
import static dev.nestedvm.kernel.io.PollEvents.POLLIN;
import static dev.nestedvm.kernel.io.PollEvents.POLLOUT;

import dev.nestedvm.kernel.Instance;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.WaitQueue;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.util.Objects;

/** pipe(7). It has a monitor of its own, because one end may belong to a Java thread. */
public final class Pipe {
  static final int CAPACITY = 64 << 10;

  /** Writes up to this size are never split. */
  private static final int PIPE_BUF = 4096;

  private final WaitQueue queue = new WaitQueue();
  private byte[] ring;
  private int head;
  private int count;
  private long traffic;
  private boolean hasReader = true;
  private boolean hasWriter = true;

  /** The guest's end of a standard stream whose other end is Java's. */
  static OpenFile standard(Instance instance, int descriptor, int flags) {
    instance.pipes[descriptor] = new Pipe();
    return instance.pipes[descriptor].end(flags);
  }

  /** One of the two ends, as {@code flags} says. */
  OpenFile end(int flags) {
    return new End(flags);
  }

  private synchronized int take(byte[] buffer, int offset, int length) {
    if (count == 0) {
      return hasWriter ? -EAGAIN : 0;
    }
    int taken = Math.min(length, count);
    int first = Math.min(taken, CAPACITY - head);
    System.arraycopy(ring, head, buffer, offset, first);
    System.arraycopy(ring, 0, buffer, offset + first, taken - first);
    head = (head + taken) % CAPACITY;
    count -= taken;
    changed();
    return taken;
  }

  private synchronized int put(byte[] buffer, int offset, int length) {
    int stored = Math.min(length, CAPACITY - count);
    if (!hasReader) {
      return -EPIPE;
    } else if (stored == 0 || (stored < length && length <= PIPE_BUF)) {
      return -EAGAIN;
    } else if (ring == null) {
      ring = new byte[CAPACITY];
    }
    int tail = (head + count) % CAPACITY;
    int first = Math.min(stored, CAPACITY - tail);
    System.arraycopy(buffer, offset, ring, tail, first);
    System.arraycopy(buffer, offset + first, ring, 0, stored - first);
    count += stored;
    changed();
    return stored;
  }

  private synchronized int events(boolean reading) {
    if (reading) {
      return (count > 0 ? POLLIN : 0) | (hasWriter ? 0 : POLLHUP);
    }
    return (CAPACITY - count >= PIPE_BUF ? POLLOUT : 0) | (hasReader ? 0 : POLLERR);
  }

  private synchronized int size() {
    return count;
  }

  private synchronized void closeEnd(boolean reading) {
    hasReader &= !reading;
    hasWriter &= reading;
    changed();
  }

  private void changed() {
    traffic++;
    queue.wakeAll();
    notifyAll();
  }

  /** Moves some bytes for a Java thread, waiting if it must. */
  private synchronized int transfer(boolean reading, byte[] buffer, int offset, int length)
      throws IOException {
    Objects.checkFromIndexSize(offset, length, buffer.length);
    while (reading ? hasReader : hasWriter) {
      int moved = reading ? take(buffer, offset, length) : put(buffer, offset, length);
      if (moved == -EPIPE) {
        throw new IOException("Broken pipe");
      } else if (moved != -EAGAIN) {
        return moved;
      }
      try {
        wait();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException();
      }
    }
    throw new IOException("Stream closed");
  }

  /** The reading end, for Java. */
  public InputStream input() {
    return new InputStream() {
      @Override
      public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
      }

      @Override
      public int read(byte[] buffer, int offset, int length) throws IOException {
        int moved = length == 0 ? 0 : transfer(true, buffer, offset, length);
        return moved == 0 && length > 0 ? -1 : moved;
      }

      @Override
      public int available() {
        return size();
      }

      @Override
      public void close() {
        closeEnd(true);
      }
    };
  }

  /** The writing end, for Java. */
  public OutputStream output() {
    return new OutputStream() {
      @Override
      public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
      }

      @Override
      public void write(byte[] buffer, int offset, int length) throws IOException {
        int done = 0;
        while (done < length) {
          done += transfer(false, buffer, offset + done, length - done);
        }
      }

      @Override
      public void close() {
        closeEnd(false);
      }
    };
  }

  final class End extends OpenFile {
    private End(int flags) {
      super(flags);
    }

    @Override
    public int read(Task task, byte[] buffer, int offset, int length) {
      return take(buffer, offset, length);
    }

    @Override
    public int write(Task task, byte[] buffer, int offset, int length) {
      return put(buffer, offset, length);
    }

    @Override
    public int poll(Task waiter, int wanted) {
      queue.add(waiter);
      return events(readable());
    }

    @Override
    public long activity() {
      synchronized (Pipe.this) {
        return traffic;
      }
    }

    @Override
    public int available() {
      return size();
    }

    @Override
    public Stat stat() {
      return new Stat(Stat.FIFO | 0600, System.identityHashCode(Pipe.this));
    }

    @Override
    protected void close() {
      closeEnd(readable());
    }
  }
}
