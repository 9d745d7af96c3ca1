package dev.nestedvm.kernel.io;

import static dev.nestedvm.kernel.Errno.EBADF;
import static dev.nestedvm.kernel.Errno.EMFILE;
import static dev.nestedvm.kernel.io.OpenFlags.O_CLOEXEC;

import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.GuestProcess;
import dev.nestedvm.kernel.Instance;
import java.io.IOException;
import java.util.Arrays;

/** A process's table of file descriptors. */
public final class Descriptors {
  /** The soft RLIMIT_NOFILE. */
  public int limit;

  public int hardLimit;

  private OpenFile[] files = new OpenFile[8];
  private boolean[] closeOnExec = new boolean[8];

  /** No descriptor below this is free. */
  private int firstFree;

  private Descriptors(int limit) {
    this.limit = limit;
    hardLimit = limit;
  }

  /** The three standard streams of an instance's first process. */
  public static Descriptors standard(Instance instance) {
    Descriptors descriptors = new Descriptors(instance.settings.maxDescriptors);
    for (int descriptor = 0; descriptor < 3; descriptor++) {
      descriptors.set(descriptor, JavaStream.standard(instance, descriptor), false);
    }
    return descriptors;
  }

  /** Whether the table holds nothing but the streams that it began with. */
  public boolean areStandard() {
    for (int descriptor = 0; descriptor < files.length; descriptor++) {
      OpenFile file = files[descriptor];
      if (file != null && (descriptor > 2 || !(file instanceof JavaStream))) {
        return false;
      }
    }
    return true;
  }

  /** The table of a child. */
  public Descriptors copy() {
    Descriptors copy = new Descriptors(limit);
    copy.hardLimit = hardLimit;
    for (int descriptor = 0; descriptor < files.length; descriptor++) {
      if (files[descriptor] != null) {
        copy.set(descriptor, files[descriptor], closeOnExec[descriptor]);
      }
    }
    return copy;
  }

  /** One more than any open descriptor. */
  public int end() {
    return files.length;
  }

  /** The open file, or null. */
  public OpenFile find(int descriptor) {
    return descriptor >= 0 && descriptor < files.length ? files[descriptor] : null;
  }

  /** The open file, or EBADF. */
  public OpenFile get(int descriptor) {
    OpenFile file = find(descriptor);
    Errno.require(file != null, EBADF);
    return file;
  }

  /** The lowest free descriptor from {@code lowest} up, or EMFILE. */
  public int nextFree(int lowest) {
    while (find(firstFree) != null) {
      firstFree++;
    }
    int descriptor = Math.max(lowest, firstFree);
    while (find(descriptor) != null) {
      descriptor++;
    }
    Errno.require(descriptor < limit, EMFILE);
    return descriptor;
  }

  /** Gives a file the lowest free descriptor. If there is none, a new file is closed. */
  public int add(OpenFile file, int flags) {
    file.retain();
    try {
      return set(nextFree(0), file, (flags & O_CLOEXEC) != 0);
    } finally {
      file.abandon();
    }
  }

  public void requireTwoFree() {
    nextFree(nextFree(0) + 1);
  }

  /** Adds both files or neither. */
  public int[] addPair(OpenFile first, OpenFile second, int flags) {
    requireTwoFree();
    return new int[] {add(first, flags), add(second, flags)};
  }

  /** Fills a free slot. */
  int set(int descriptor, OpenFile file, boolean closesOnExec) {
    if (descriptor >= files.length) {
      files = Arrays.copyOf(files, 2 * descriptor);
      closeOnExec = Arrays.copyOf(closeOnExec, 2 * descriptor);
    }
    files[descriptor] = file.retain();
    closeOnExec[descriptor] = closesOnExec;
    return descriptor;
  }

  boolean closesOnExec(int descriptor) {
    return closeOnExec[descriptor];
  }

  void setCloseOnExec(int descriptor, boolean closes) {
    closeOnExec[descriptor] = closes;
  }

  void close(GuestProcess process, int descriptor) throws IOException {
    OpenFile file = get(descriptor);
    files[descriptor] = null;
    firstFree = Math.min(firstFree, descriptor);
    try {
      file.closedBy(process);
    } finally {
      file.release();
    }
  }

  /** Closes a descriptor if it is open, where nobody could be told of an error. */
  void discard(GuestProcess process, int descriptor) {
    try {
      if (find(descriptor) != null) {
        close(process, descriptor);
      }
    } catch (IOException e) {
      // Linux drops these errors too.
    }
  }

  public void closeAll(GuestProcess process) {
    for (int descriptor = 0; descriptor < files.length; descriptor++) {
      discard(process, descriptor);
    }
  }

  public void closeForExec(GuestProcess process) {
    for (int descriptor = 0; descriptor < files.length; descriptor++) {
      if (closeOnExec[descriptor]) {
        discard(process, descriptor);
      }
    }
  }
}
