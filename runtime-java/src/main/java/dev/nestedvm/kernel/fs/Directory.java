package dev.nestedvm.kernel.fs;

import static dev.nestedvm.kernel.Errno.EBADF;
import static dev.nestedvm.kernel.Errno.EINVAL;
import static dev.nestedvm.kernel.Errno.EISDIR;
import static dev.nestedvm.kernel.Errno.ENOENT;
import static dev.nestedvm.kernel.io.OpenFlags.O_PATH;

import dev.nestedvm.kernel.Call;
import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.io.OpenFile;
import dev.nestedvm.kernel.io.Stat;
import java.io.IOException;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** An open directory, or with O_PATH any place in the tree. It is looked up again at each use. */
final class Directory extends OpenFile {
  private static final int NAME_OFFSET = 19;

  /** Gives /proc/self its meaning. */
  private final Task opener;

  /** The instance has removed it. */
  boolean removed;

  private Stat known;
  private List<Entry> entries;
  private int next;

  private static final class Entry {
    String name;
    long inode;
    int type;
  }

  Directory(Task opener, int flags, Node node) throws IOException {
    super(flags);
    this.opener = opener;
    path = node.path;
    known = node.stat();
  }

  /** The node that this was opened on; ENOENT if that is no longer where it was. */
  Node node(Lookup lookup) throws IOException {
    Node node = lookup.resolve(Lookup.AT_FDCWD, path, Lookup.AT_SYMLINK_NOFOLLOW | Lookup.FOR_STAT);
    Errno.require(!removed && node.existing().type() == known.type(), ENOENT);
    return node;
  }

  @Override
  public Stat stat() throws IOException {
    try (Lookup lookup = new Lookup(opener)) {
      known = node(lookup).stat();
    } catch (Errno e) {
      known.links = 0;
    }
    return known;
  }

  @Override
  public int read(Task task, byte[] buffer, int offset, int length) {
    throw new Errno(EISDIR);
  }

  @Override
  public int readAt(long position, byte[] buffer, int offset, int length) {
    throw new Errno(EISDIR);
  }

  @Override
  public long seek(long offset, int whence) {
    long target = seekTarget(offset, whence, next, 0);
    next = (int) Math.min(target, Integer.MAX_VALUE);
    if (next == 0) {
      entries = null;
    }
    return target;
  }

  @Override
  public void sync(boolean metadata) throws IOException {
    try (Lookup lookup = new Lookup(opener)) {
      if (node(lookup) instanceof HostNode host && host.mount.nativeUnix) {
        try (Contents contents = new NativeContents(host.host, Set.of(StandardOpenOption.READ))) {
          contents.force(metadata);
        }
      }
    }
  }

  /** What identifies the directory to flock(2). */
  Object lockKey() {
    return List.of(known.device, known.inode);
  }

  @Override
  protected void close() throws IOException {
    FileLocks.releaseAll(lockKey(), this);
  }

  /** getdents64(2). The directory is read whole at the first call, and again after a rewind. */
  int readEntries(Call call, Lookup lookup, int address, int room) throws IOException {
    Errno.require((flags & O_PATH) == 0, EBADF);
    if (entries == null) {
      entries = list(call.task, lookup);
    }
    int used = 0;
    for (; next < entries.size(); next++) {
      Entry entry = entries.get(next);
      int size = (NAME_OFFSET + entry.name.length() + 8) & -8;
      if (size > room - used) {
        Errno.require(used > 0, EINVAL);
        break;
      }
      int at = address + used;
      call.memory.putLong(at, entry.inode);
      call.memory.putLong(at + 8, next + 1);
      call.memory.putShort(at + 16, (short) size);
      call.memory.putByte(at + 18, (byte) (entry.type >> 12));
      call.putString(at + NAME_OFFSET, entry.name);
      used += size;
    }
    return used;
  }

  private List<Entry> list(Task task, Lookup lookup) throws IOException {
    Node directory = node(lookup);
    List<Entry> all = new ArrayList<>();
    all.add(entry(".", directory.stat()));
    all.add(entry("..", lookup.resolve(Lookup.AT_FDCWD, path + "/..", 0).stat()));
    for (String name : lookup.tree.list(directory)) {
      try {
        all.add(entry(name, lookup.tree.child(task, directory, name, true).stat()));
      } catch (IOException | Errno e) {
        // A name can be listed without the right to look at it, or vanish meanwhile.
        all.add(entry(name, new Stat(0, Stat.inodeOf(name))));
      }
    }
    return all;
  }

  private static Entry entry(String name, Stat stat) {
    Entry entry = new Entry();
    entry.name = name;
    entry.inode = stat.inode;
    entry.type = stat.type();
    return entry;
  }
}
