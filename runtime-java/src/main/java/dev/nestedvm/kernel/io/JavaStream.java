package dev.nestedvm.kernel.io;

import static dev.nestedvm.kernel.Errno.EINTR;
import static dev.nestedvm.kernel.Errno.EINVAL;
import static dev.nestedvm.kernel.Errno.EIO;
import static dev.nestedvm.kernel.Errno.ENODEV;
import static dev.nestedvm.kernel.Errno.EPIPE;
import static dev.nestedvm.kernel.Errno.ESPIPE;
import static dev.nestedvm.kernel.io.OpenFlags.O_RDONLY;
import static dev.nestedvm.kernel.io.OpenFlags.O_WRONLY;
import static dev.nestedvm.kernel.io.PollEvents.POLLIN;
import static dev.nestedvm.kernel.io.PollEvents.POLLOUT;

import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.HostErrors;
import dev.nestedvm.kernel.Instance;
import dev.nestedvm.kernel.Settings;
import dev.nestedvm.kernel.Task;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.Map;

/** A standard stream, or a host device or FIFO, that is a Java stream underneath. */
public class JavaStream extends OpenFile {
  /** Java copies through a native buffer of the size asked for, which is slow when large. */
  private static final int CHUNK = 64 << 10;

  private final InputStream in;
  private final OutputStream out;
  private Instance instance;

  /** Which of the JVM's own descriptors this is, or -1. */
  private int hostDescriptor = -1;

  private Boolean regular;
  private ReadAhead ahead;

  /** Either stream may be null, to read nothing or discard what is written. */
  protected JavaStream(int flags, InputStream in, OutputStream out) {
    super(flags);
    this.in = in;
    this.out = out;
  }

  static OpenFile standard(Instance instance, int descriptor) {
    Settings settings = instance.settings;
    int flags = descriptor == 0 ? O_RDONLY : O_WRONLY;
    InputStream in = descriptor == 0 ? settings.stdin : null;
    OutputStream out = descriptor == 1 ? settings.stdout : descriptor == 2 ? settings.stderr : null;
    if (in != null || out != null || !(settings.pipedStreams || settings.hostStreams)) {
      return new JavaStream(flags, in, out);
    } else if (settings.pipedStreams) {
      return Pipe.standard(instance, descriptor, flags);
    }
    JavaStream stream =
        descriptor == 0
            ? new JavaStream(flags, Host.IN, null)
            : new JavaStream(flags, null, descriptor == 1 ? Host.OUT : Host.ERR);
    stream.hostDescriptor = descriptor;
    stream.instance = instance;
    return stream;
  }

  /** Made once, because a FileDescriptor remembers every stream that is opened on it. */
  private static final class Host {
    static final FileInputStream IN = new FileInputStream(FileDescriptor.in);
    static final FileOutputStream OUT = new FileOutputStream(FileDescriptor.out);
    static final FileOutputStream ERR = new FileOutputStream(FileDescriptor.err);
  }

  private File hostFile() {
    return new File("/dev/fd/" + hostDescriptor);
  }

  /** Whether the JVM's stream is redirected to or from an ordinary file. */
  private boolean isRegular() {
    if (regular == null) {
      regular = hostDescriptor >= 0 && File.separatorChar == '/' && hostFile().isFile();
    }
    return regular;
  }

  private FileChannel channel(int error) {
    Errno.require(isRegular(), error);
    // Using the channel now would close the JVM's own stream.
    Errno.require(!Thread.currentThread().isInterrupted(), EINTR);
    return in != null ? Host.IN.getChannel() : ((FileOutputStream) out).getChannel();
  }

  private ReadAhead ahead() {
    if (ahead == null) {
      ahead = new ReadAhead(in);
    }
    return ahead;
  }

  @Override
  public int read(Task task, byte[] buffer, int offset, int length) throws IOException {
    if (in == null) {
      return 0;
    } else if (!isRegular()) {
      return ahead().read(buffer, offset, Math.min(length, CHUNK));
    }
    int done = 0;
    int count;
    while (done < length
        && (count = in.read(buffer, offset + done, Math.min(length - done, CHUNK))) > 0) {
      done += count;
    }
    return done;
  }

  @Override
  public int write(Task task, byte[] buffer, int offset, int length) throws IOException {
    if (out == null) {
      return length;
    }
    int likelyError = hostDescriptor >= 0 && !isRegular() ? EPIPE : EIO;
    task.enterHost();
    try {
      // One lock for both outputs, which are often one stream that is not thread-safe.
      synchronized (hostDescriptor >= 0 ? this : out) {
        for (int done = 0; done < length; done += Math.min(length - done, CHUNK)) {
          out.write(buffer, offset + done, Math.min(length - done, CHUNK));
        }
        out.flush();
      }
      return length;
    } catch (IOException e) {
      return -HostErrors.errno(e, likelyError);
    } finally {
      task.leaveHost();
    }
  }

  @Override
  public int poll(Task waiter, int wanted) throws IOException {
    if (in == null || isRegular()) {
      return POLLIN | POLLOUT;
    }
    return (writable() ? POLLOUT : 0) | ((wanted & POLLIN) == 0 ? 0 : ahead().poll(waiter));
  }

  @Override
  public int available() throws IOException {
    return in == null ? 0 : ahead().available();
  }

  @Override
  public int readAt(long position, byte[] buffer, int offset, int length) throws IOException {
    ByteBuffer target = ByteBuffer.wrap(buffer, offset, Math.min(length, 16 * CHUNK));
    return Math.max(0, channel(ESPIPE).read(target, position));
  }

  @Override
  public int writeAt(long position, byte[] buffer, int offset, int length) throws IOException {
    return channel(ESPIPE).write(ByteBuffer.wrap(buffer, offset, length), position);
  }

  @Override
  public long seek(long offset, int whence) throws IOException {
    FileChannel channel = channel(ESPIPE);
    long target = seekTarget(offset, whence, channel.position(), channel.size());
    channel.position(target);
    return target;
  }

  @Override
  public void truncate(long size) throws IOException {
    FileChannel channel = channel(EINVAL);
    if (size > channel.size()) {
      channel.write(ByteBuffer.allocate(1), size - 1);
    } else {
      long position = channel.position();
      channel.truncate(size).position(position);
    }
  }

  @Override
  public void sync(boolean metadata) throws IOException {
    channel(EINVAL).force(metadata);
  }

  @Override
  public OpenFile mappable() {
    Errno.require(isRegular(), ENODEV);
    return this;
  }

  @Override
  public boolean isTerminal() {
    if (hostDescriptor < 0 || isRegular()) {
      return false;
    } else if (!new File("/proc/self").exists()) {
      return System.console() != null;
    }
    try {
      return isTerminalPath(hostFile().getCanonicalPath());
    } catch (IOException e) {
      return false;
    }
  }

  protected static boolean isTerminalPath(String path) {
    return path.startsWith("/dev/pts/")
        || path.startsWith("/dev/tty")
        || path.equals("/dev/console");
  }

  @Override
  protected int type() {
    return isRegular() ? Stat.REGULAR : isTerminal() ? Stat.CHARACTER_DEVICE : Stat.FIFO;
  }

  @Override
  public Stat stat() throws IOException {
    Stat stat = super.stat();
    if (isRegular()) {
      stat.mode |= 044;
      stat.size = hostFile().length();
      stat.modified = hostFile().lastModified() * 1_000_000;
      stat.accessed = stat.modified;
      stat.changed = stat.modified;
      // Programs compare these so as not to read their own output for ever.
      Map<String, Object> identity = Files.readAttributes(hostFile().toPath(), "unix:dev,ino");
      stat.device = (Long) identity.get("dev");
      stat.inode = (Long) identity.get("ino");
    }
    return stat;
  }

  @Override
  protected void close() throws IOException {
    if (ahead != null) {
      ahead.close();
    }
    // The reader of a pipeline must see the end when the program closes its output.
    if (hostDescriptor == 1 && instance.ownsJvm) {
      out.close();
    }
  }
}
