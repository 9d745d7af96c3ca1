package dev.nestedvm.kernel.fs;

import static dev.nestedvm.kernel.Errno.ENODEV;
import static dev.nestedvm.kernel.Errno.ENOSPC;

import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.io.OpenFile;
import dev.nestedvm.kernel.io.Stat;
import dev.nestedvm.kernel.system.Entropy;
import java.util.Arrays;

/** /dev/null, zero, full, random or urandom, which differ by their minor number. */
final class DeviceNode extends Node {
  static final int NULL = 3;
  static final int ZERO = 5;
  static final int FULL = 7;
  static final int RANDOM = 8;
  static final int URANDOM = 9;

  private final int minor;

  DeviceNode(String path, int minor) {
    super(path);
    this.minor = minor;
  }

  @Override
  public int type() {
    return Stat.CHARACTER_DEVICE;
  }

  @Override
  public Stat stat() {
    Stat stat = new Stat(type() | 0666, Stat.inodeOf(path));
    stat.specialDevice = 1 << 8 | minor;
    return stat;
  }

  @Override
  public OpenFile open(Task task, int flags, int mode) {
    OpenFile file = new Device(flags);
    file.path = path;
    return file;
  }

  private final class Device extends OpenFile {
    Device(int flags) {
      super(flags);
    }

    @Override
    public int read(Task task, byte[] buffer, int offset, int length) {
      return readAt(0, buffer, offset, length);
    }

    @Override
    public int write(Task task, byte[] buffer, int offset, int length) {
      return writeAt(0, buffer, offset, length);
    }

    @Override
    public int readAt(long position, byte[] buffer, int offset, int length) {
      if (minor == NULL) {
        return 0;
      } else if (minor >= RANDOM) {
        return Entropy.fill(buffer, offset, length);
      }
      Arrays.fill(buffer, offset, offset + length, (byte) 0);
      return length;
    }

    @Override
    public int writeAt(long position, byte[] buffer, int offset, int length) {
      Errno.require(minor != FULL, ENOSPC);
      return length;
    }

    @Override
    public long seek(long offset, int whence) {
      return 0;
    }

    @Override
    public OpenFile mappable() {
      Errno.require(minor == ZERO, ENODEV);
      return null;
    }

    @Override
    public Stat stat() {
      return DeviceNode.this.stat();
    }
  }
}
