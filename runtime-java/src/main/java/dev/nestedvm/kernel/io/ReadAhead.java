package dev.nestedvm.kernel.io;

import static dev.nestedvm.kernel.Errno.EAGAIN;
import static dev.nestedvm.kernel.io.PollEvents.POLLIN;

import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.WaitQueue;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/**
 * Reads a Java stream without blocking. When nothing is available a helper thread makes one read,
 * of no more than was asked for, so that a task can wait for it and still take signals.
 */
final class ReadAhead implements Runnable {
  private static final long IDLE_MILLISECONDS = 1000;

  private final InputStream in;
  private final WaitQueue queue = new WaitQueue();
  private ByteBuffer data = ByteBuffer.allocate(0);
  private Thread helper;

  /** The size of the read in progress, or zero. */
  private int requested;

  private boolean ended;
  private IOException error;
  private boolean closed;

  ReadAhead(InputStream in) {
    this.in = in;
  }

  synchronized int read(byte[] buffer, int offset, int length) throws IOException {
    int count = Math.min(length, data.remaining());
    data.get(buffer, offset, count);
    if (error != null) {
      IOException thrown = error;
      error = null;
      throw thrown;
    } else if (ended) {
      // A terminal may have more after an end of file.
      ended = false;
      return 0;
    }
    int ready = Math.min(length - count, ready());
    if (ready > 0) {
      return count + Math.max(0, in.read(buffer, offset + count, ready));
    } else if (count > 0) {
      return count;
    }
    request(length);
    return -EAGAIN;
  }

  /** How much can be read without blocking. */
  private int ready() {
    try {
      int count = requested > 0 ? 0 : in.available();
      // Some streams claim one byte whether or not they would block.
      return count > 1 || in instanceof FileInputStream ? count : 0;
    } catch (IOException e) {
      // Some devices cannot say. If there is a real error, reading will meet it.
      return 0;
    }
  }

  synchronized int available() {
    return data.remaining() + ready();
  }

  synchronized int poll(Task waiter) {
    queue.add(waiter);
    if (ended || error != null || data.hasRemaining()) {
      return POLLIN;
    }
    if (ready() > 0) {
      return POLLIN;
    }
    request(1);
    return 0;
  }

  private void request(int length) {
    if (requested == 0) {
      requested = length;
      notifyAll();
      if (helper == null) {
        helper = new Thread(this, "nestedvm-input");
        helper.setDaemon(true);
        helper.start();
      }
    }
  }

  @Override
  public void run() {
    for (int length = nextRequest(); length > 0; length = nextRequest()) {
      byte[] buffer = new byte[length];
      try {
        finish(buffer, in.read(buffer), null);
      } catch (IOException e) {
        finish(buffer, 0, e);
      } catch (RuntimeException e) {
        finish(buffer, 0, new IOException(e));
      }
      queue.wakeAll();
    }
  }

  /** Zero tells the helper to go, so that an idle instance holds no thread. */
  private synchronized int nextRequest() {
    try {
      if (requested == 0 && !closed) {
        wait(IDLE_MILLISECONDS);
      }
    } catch (InterruptedException e) {
      closed = true;
    }
    if (requested == 0 || closed) {
      helper = null;
      return 0;
    }
    return requested;
  }

  private synchronized void finish(byte[] buffer, int count, IOException thrown) {
    data = ByteBuffer.wrap(buffer, 0, Math.max(0, count));
    ended = count < 0;
    error = thrown;
    requested = 0;
  }

  synchronized void close() {
    closed = true;
    if (helper != null) {
      helper.interrupt();
    }
  }
}
