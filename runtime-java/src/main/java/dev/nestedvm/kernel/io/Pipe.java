package dev.nestedvm.kernel.io;

import static dev.nestedvm.kernel.Errno.EAGAIN;
import static dev.nestedvm.kernel.Errno.ENXIO;
import static dev.nestedvm.kernel.Errno.EPIPE;
import static dev.nestedvm.kernel.io.OpenFlags.O_ACCMODE;
import static dev.nestedvm.kernel.io.OpenFlags.O_NONBLOCK;
import static dev.nestedvm.kernel.io.OpenFlags.O_RDONLY;
import static dev.nestedvm.kernel.io.OpenFlags.O_WRONLY;
import static dev.nestedvm.kernel.io.PollEvents.POLLERR;
import static dev.nestedvm.kernel.io.PollEvents.POLLHUP;
import static dev.nestedvm.kernel.io.PollEvents.POLLIN;
import static dev.nestedvm.kernel.io.PollEvents.POLLOUT;

import dev.nestedvm.kernel.Errno;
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
  private int readers;
  private int writers;

  /** How many ends of each kind there have ever been. */
  private int pastReaders;

  private int pastWriters;

  /** The guest's end of a standard stream whose other end is Java's. */
  static OpenFile standard(Instance instance, int descriptor, int flags) {
    instance.pipes[descriptor] = new Pipe();
    instance.pipes[descriptor].attach(flags == O_WRONLY, flags == O_RDONLY);
    return instance.pipes[descriptor].end(flags);
  }

  /** One of the two ends, as {@code flags} says. */
  OpenFile end(int flags) {
    return new End(flags, null);
  }

  /** Opens an end as fifo(7) says, waiting for the other. */
  public OpenFile openNamed(Task task, int flags, Stat stat) {
    End end;
    synchronized (this) {
      Errno.require(
          (flags & (O_ACCMODE | O_NONBLOCK)) != (O_WRONLY | O_NONBLOCK) || readers > 0, ENXIO);
      end = new End(flags, stat);
    }
    try {
      while (end.blocking() && !hasMetPartner(end, task)) {
        task.sleep();
      }
      return end;
    } catch (RuntimeException e) {
      end.close();
      throw e;
    }
  }

  private synchronized boolean hasMetPartner(End end, Task waiter) {
    queue.add(waiter);
    return pastReaders != end.earlierReaders && pastWriters != end.earlierWriters;
  }

  private synchronized void attach(boolean reads, boolean writes) {
    if (reads) {
      readers++;
      pastReaders++;
    }
    if (writes) {
      writers++;
      pastWriters++;
    }
    changed();
  }

  private synchronized int take(byte[] buffer, int offset, int length) {
    if (count == 0) {
      return writers > 0 ? -EAGAIN : 0;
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
    if (readers == 0) {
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

  private synchronized int events(End end) {
    boolean hungUp = writers == 0 && pastWriters != end.earlierWriters;
    int reading = (count > 0 ? POLLIN : 0) | (hungUp ? POLLHUP : 0);
    int writing = (CAPACITY - count >= PIPE_BUF ? POLLOUT : 0) | (readers == 0 ? POLLERR : 0);
    return (end.readable() ? reading : 0) | (end.writable() ? writing : 0);
  }

  private synchronized int size() {
    return count;
  }

  /** Java may close its end of a standard stream more than once. */
  private synchronized void detach(boolean reads, boolean writes) {
    readers -= reads && readers > 0 ? 1 : 0;
    writers -= writes && writers > 0 ? 1 : 0;
    if (readers + writers == 0) {
      count = 0;
      ring = null;
    }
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
    while ((reading ? readers : writers) > 0) {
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
        detach(true, false);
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
        detach(false, true);
      }
    };
  }

  final class End extends OpenFile {
    /** How many ends of each kind had come and gone before this one. */
    private final int earlierReaders = pastReaders - readers;

    private final int earlierWriters = pastWriters - writers;

    /** That of a named pipe's node, or null. */
    private final Stat named;

    private End(int flags, Stat named) {
      super(flags);
      this.named = named;
      attach(readable(), writable());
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
      return events(this);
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
      return named != null ? named : new Stat(Stat.FIFO | 0600, System.identityHashCode(Pipe.this));
    }

    @Override
    protected void close() {
      detach(readable(), writable());
    }
  }
}
