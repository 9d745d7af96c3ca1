package dev.nestedvm.kernel.fs;

import static dev.nestedvm.kernel.Errno.ENODEV;
import static dev.nestedvm.kernel.io.OpenFlags.O_ACCMODE;
import static dev.nestedvm.kernel.io.OpenFlags.O_RDONLY;

import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.io.OpenFile;
import dev.nestedvm.kernel.io.Stat;
import java.io.IOException;
import java.nio.charset.StandardCharsets;

/** A thread's "comm" in /proc, through which pthread_setname_np(3) names another thread. */
final class ThreadNameNode extends VirtualNode {
  private final Task named;

  ThreadNameNode(String path, Task named) {
    super(path, Stat.REGULAR, named.name + "\n");
    this.named = named;
  }

  @Override
  public OpenFile open(Task task, int flags, int mode) throws IOException {
    if ((flags & O_ACCMODE) == O_RDONLY) {
      return super.open(task, flags, mode);
    }
    return new RegularFile(flags, new ArrayContents(bytes()), null, stat()) {
      @Override
      public int writeAt(long at, byte[] buffer, int offset, int length) {
        named.rename(new String(buffer, offset, length, StandardCharsets.ISO_8859_1));
        return length;
      }

      @Override
      public void truncate(long size) {}

      @Override
      public OpenFile mappable() {
        throw new Errno(ENODEV);
      }
    };
  }
}
