package dev.nestedvm.kernel.fs;

import static dev.nestedvm.kernel.io.OpenFlags.O_ACCMODE;
import static dev.nestedvm.kernel.io.OpenFlags.O_RDONLY;
import static dev.nestedvm.kernel.io.OpenFlags.O_RDWR;

import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.io.JavaStream;
import dev.nestedvm.kernel.io.OpenFile;
import dev.nestedvm.kernel.io.Stat;
import java.io.Closeable;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;

/** A FIFO or character device of the host. */
final class HostDevice extends JavaStream {
  private final Stat stat;
  private final Closeable stream;

  HostDevice(int flags, InputStream in, OutputStream out, Stat stat, Closeable stream) {
    super(flags, in, out);
    this.stat = stat;
    this.stream = stream;
  }

  static OpenFile open(Task task, HostNode node, int flags) throws IOException {
    File file = node.host.toFile();
    Stat stat = node.stat();
    Closeable stream = null;
    InputStream in = null;
    OutputStream out = null;
    task.enterHost();
    try {
      if ((flags & O_ACCMODE) == O_RDWR) {
        RandomAccessFile both = new RandomAccessFile(file, "rw");
        stream = both;
        in = new FileInputStream(both.getFD());
        out = new FileOutputStream(both.getFD());
      } else if ((flags & O_ACCMODE) == O_RDONLY) {
        in = new FileInputStream(file);
        stream = in;
      } else {
        out = new FileOutputStream(file, true);
        stream = out;
      }
    } finally {
      if (stream != null && task.isDoomed()) {
        stream.close();
      }
      task.leaveHost();
    }
    OpenFile device = new HostDevice(flags, in, out, stat, stream);
    device.path = node.path;
    return device;
  }

  @Override
  public Stat stat() {
    return stat;
  }

  @Override
  public boolean isTerminal() {
    return isTerminalPath(path);
  }

  @Override
  protected void close() throws IOException {
    super.close();
    stream.close();
  }
}
