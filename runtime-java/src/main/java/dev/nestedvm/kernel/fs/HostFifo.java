package dev.nestedvm.kernel.fs;

import static dev.nestedvm.kernel.Errno.ENXIO;
import static dev.nestedvm.kernel.Errno.ERESTARTSYS;
import static dev.nestedvm.kernel.io.OpenFlags.O_ACCMODE;
import static dev.nestedvm.kernel.io.OpenFlags.O_NONBLOCK;
import static dev.nestedvm.kernel.io.OpenFlags.O_RDONLY;
import static dev.nestedvm.kernel.io.OpenFlags.O_RDWR;

import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.io.OpenFile;
import dev.nestedvm.kernel.io.Stat;
import dev.nestedvm.kernel.system.Clocks;
import java.io.Closeable;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * Opens one end of a FIFO of the host. Java can neither pass O_NONBLOCK nor interrupt the wait for
 * the other end, so a helper thread does the waiting. Opening both ends at once never waits, and
 * ends the wait of others.
 */
final class HostFifo implements Runnable {
  /** With O_NONBLOCK, a writer that waits for this long is taken to have no reader. */
  private static final long PATIENCE_NANOSECONDS = 200_000_000;

  private static final long RELEASE_MILLISECONDS = 1000;

  private final Task task;
  private final Path path;
  private final boolean reads;
  private Closeable stream;
  private IOException error;
  private boolean abandoned;

  private HostFifo(Task task, Path path, boolean reads) {
    this.task = task;
    this.path = path;
    this.reads = reads;
  }

  static OpenFile open(Task task, HostNode node, int flags) throws IOException {
    if ((flags & O_ACCMODE) == O_RDWR) {
      return HostDevice.open(task, node, flags);
    }
    Stat stat = node.stat();
    boolean waits = (flags & O_NONBLOCK) == 0;
    HostFifo fifo = new HostFifo(task, node.host, (flags & O_ACCMODE) == O_RDONLY);
    Closeable end =
        fifo.reads && !waits
            ? fifo.readAtOnce()
            : fifo.await(waits ? Task.FOREVER : Clocks.after(PATIENCE_NANOSECONDS));
    return fifo.reads
        ? new HostDevice(flags, (InputStream) end, null, stat, end)
        : new HostDevice(flags, null, (OutputStream) end, stat, end);
  }

  private Closeable bothEnds() throws IOException {
    return FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE);
  }

  private Closeable readAtOnce() throws IOException {
    Closeable writer = bothEnds();
    try {
      return new Input(path, writer);
    } catch (IOException e) {
      writer.close();
      throw e;
    }
  }

  private Closeable await(long deadline) throws IOException {
    Thread helper = new Thread(this, "nestedvm-fifo");
    helper.setDaemon(true);
    helper.start();
    task.onDoom = () -> abandon(helper);
    try {
      while (!isOpen()) {
        Errno.require(task.sleep(deadline, ERESTARTSYS) || isOpen(), ENXIO);
      }
      return stream;
    } catch (RuntimeException e) {
      // Closing an end that has just opened would lose what the other has written.
      if (!task.isDoomed() && isOpen()) {
        return stream;
      }
      abandon(helper);
      throw e;
    } finally {
      task.onDoom = null;
    }
  }

  private synchronized boolean isOpen() throws IOException {
    if (error != null) {
      throw error;
    }
    return stream != null;
  }

  private void abandon(Thread helper) {
    try {
      synchronized (this) {
        if (abandoned) {
          return;
        }
        abandoned = true;
        if (stream != null) {
          stream.close();
          return;
        }
      }
      Closeable partner = bothEnds();
      try (partner) {
        helper.join(RELEASE_MILLISECONDS);
      }
    } catch (IOException e) {
      // The FIFO has lost its name, and nothing can reach the helper.
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void run() {
    try {
      Closeable opened = reads ? new Input(path, null) : new FileOutputStream(path.toFile(), true);
      synchronized (this) {
        stream = opened;
        if (abandoned) {
          opened.close();
        }
      }
    } catch (IOException e) {
      synchronized (this) {
        error = e;
      }
    }
    task.wake();
  }

  /** Reads through its channel, so that closing ends a read that would take another's data. */
  private static final class Input extends FileInputStream {
    /** Stands in for the first writer until that has written, or poll would see an end of file. */
    private final Closeable writer;

    Input(Path path, Closeable writer) throws IOException {
      super(path.toFile());
      this.writer = writer;
    }

    @Override
    public int read(byte[] buffer) throws IOException {
      return afterRead(getChannel().read(ByteBuffer.wrap(buffer)));
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
      return afterRead(super.read(buffer, offset, length));
    }

    private int afterRead(int count) throws IOException {
      if (writer != null) {
        writer.close();
      }
      return count;
    }

    @Override
    public void close() throws IOException {
      try (writer) {
        super.close();
      }
    }
  }
}
