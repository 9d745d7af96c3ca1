package dev.nestedvm.kernel.fs;

import static dev.nestedvm.kernel.Errno.EEXIST;
import static dev.nestedvm.kernel.io.OpenFlags.O_ACCMODE;
import static dev.nestedvm.kernel.io.OpenFlags.O_APPEND;
import static dev.nestedvm.kernel.io.OpenFlags.O_EXCL;
import static dev.nestedvm.kernel.io.OpenFlags.O_RDONLY;
import static dev.nestedvm.kernel.io.OpenFlags.O_RDWR;
import static dev.nestedvm.kernel.io.OpenFlags.O_TRUNC;
import static dev.nestedvm.kernel.io.OpenFlags.O_WRONLY;

import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.io.OpenFile;
import dev.nestedvm.kernel.io.Stat;
import dev.nestedvm.kernel.memory.SharedFile;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.LinkOption;
import java.nio.file.OpenOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.util.HashSet;
import java.util.Set;

/** An open regular file of a {@link HostMount}. Java reaches its metadata only by its name. */
final class HostFile extends RegularFile {
  /** The guest has removed a name of the file. */
  boolean unlinked;

  /** The key of another file on which this one holds a lock, or null. */
  Object companion;

  private HostNode node;
  private Contents forLocking;

  private HostFile(int flags, Contents contents, HostNode node) throws IOException {
    super(flags, contents, node.key(), null);
    this.node = node;
    path = node.path;
  }

  static OpenFile open(HostNode node, int flags, int mode) throws IOException {
    if (node.type() == Node.MISSING) {
      try {
        return create(node, flags, mode);
      } catch (FileAlreadyExistsException e) {
        node = node.again();
        Errno.require((flags & O_EXCL) == 0 && node.type() == Stat.REGULAR, EEXIST);
      }
    }
    boolean truncates = (flags & O_TRUNC) != 0;
    Contents contents =
        truncates ? null : FileLocks.reuse(node.key(), flags & (O_ACCMODE | O_APPEND));
    if (contents == null) {
      Set<OpenOption> options = options(flags);
      if (truncates) {
        options.add(StandardOpenOption.WRITE);
        options.add(StandardOpenOption.TRUNCATE_EXISTING);
        SharedFile.collect(node.key(), 0, Long.MAX_VALUE);
      }
      contents = contents(node, flags, options);
      if (truncates) {
        SharedFile.invalidate(node.key(), 0, Long.MAX_VALUE);
      }
    }
    return new HostFile(flags, contents, node);
  }

  private static OpenFile create(HostNode node, int flags, int mode) throws IOException {
    Set<OpenOption> options = options(flags);
    options.add(StandardOpenOption.WRITE);
    options.add(StandardOpenOption.CREATE_NEW);
    Contents contents = contents(node, flags, options, node.creationAttributes(mode));
    try {
      node.finishCreation(mode);
      return new HostFile(flags, contents, node.again());
    } catch (IOException e) {
      contents.close();
      throw e;
    }
  }

  private static Set<OpenOption> options(int flags) {
    Set<OpenOption> options = new HashSet<>();
    if ((flags & O_ACCMODE) != O_WRONLY) {
      options.add(StandardOpenOption.READ);
    }
    if ((flags & O_ACCMODE) != O_RDONLY) {
      options.add(StandardOpenOption.WRITE);
    }
    return options;
  }

  private static Contents contents(
      HostNode node, int flags, Set<OpenOption> options, FileAttribute<?>... attributes)
      throws IOException {
    if (node.mount.zip) {
      return ZipContents.open(node.host, options);
    } else if (!node.mount.nativeUnix) {
      return new ChannelContents(node.host, options, attributes);
    } else if (node.mount.confined) {
      options.add(LinkOption.NOFOLLOW_LINKS);
    }
    NativeContents contents = new NativeContents(node.host, options, attributes);
    if ((flags & O_APPEND) != 0 && (flags & O_ACCMODE) != O_RDONLY) {
      contents.prepareAppends(node.host);
    }
    return contents;
  }

  void moved(HostNode from, HostNode to) {
    node = new HostNode(path, to.mount, to.host.resolve(from.host.relativize(node.host)));
  }

  /** Whether a name is one of this file's. */
  boolean isAt(HostNode other) throws IOException {
    return other.type() == Stat.REGULAR
        && (other.fileKey() == null
            ? !unlinked && node.host.equals(other.host)
            : key.equals(other.key()));
  }

  /** Takes the name that the file has been given, if it has lost the one that it was opened by. */
  void follow(HostNode to) throws IOException {
    if (!isAt(node.again())) {
      node = to.again();
      path = to.path;
    }
  }

  /** The node that names this file now, or null. */
  HostNode find(Task task) {
    try (Lookup lookup = new Lookup(task)) {
      return lookup.resolve(Lookup.AT_FDCWD, path, 0) instanceof HostNode found && isAt(found)
          ? found
          : null;
    } catch (Errno | IOException e) {
      return null;
    }
  }

  @Override
  public Stat stat() throws IOException {
    HostNode now = node.again();

    boolean named;
    try {
      now.fetchWithKey();
      named = isAt(now);
    } catch (IOException e) {
      named = false;
    }
    if (named) {
      known = now.stat();
      // Other file systems may learn of a write only when the file is closed.
      return node.mount.nativeUnix ? known : super.stat();
    } else if (known == null) {
      known =
          new Stat(
              node.type() == Stat.BLOCK_DEVICE ? node.stat().mode : Stat.REGULAR | 0644,
              Stat.inodeOf(key.toString()));
    }
    return super.stat();
  }

  @Override
  Contents writableContents() {
    if (!writable() && forLocking == null && node.mount.writable) {
      try {
        forLocking = isAt(node.again()) ? contents(node, 0, options(O_RDWR)) : null;
      } catch (IOException e) {
        return null;
      }
    }
    return writable() ? contents : forLocking;
  }

  @Override
  protected void close() throws IOException {
    super.close();
    if (companion != null) {
      FileLocks.releaseAll(companion, this);
    }
    if (forLocking != null) {
      FileLocks.close(key, forLocking, O_RDWR);
    }
  }
}
