package dev.nestedvm.kernel.fs;

import static dev.nestedvm.kernel.Errno.EINVAL;
import static dev.nestedvm.kernel.Errno.EOPNOTSUPP;
import static dev.nestedvm.kernel.Errno.EPERM;
import static dev.nestedvm.kernel.Errno.ESTALE;

import dev.nestedvm.kernel.Call;
import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.io.OpenFile;
import dev.nestedvm.kernel.io.Stat;
import dev.nestedvm.kernel.system.Clocks;
import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.concurrent.TimeUnit;

/** The calls that read and change what is known about a file. */
public final class MetadataCalls {
  private static final int CWD = Lookup.AT_FDCWD;
  private static final int NOFOLLOW = Lookup.AT_SYMLINK_NOFOLLOW;
  private static final int EMPTY = Lookup.AT_EMPTY_PATH;
  private static final int AT_EACCESS = 0x200;

  /** AT_NO_AUTOMOUNT and the AT_STATX_SYNC flags, which have nothing to act on here. */
  private static final int STAT_HINTS = 0x6800;

  private static final int UTIME_NOW = (1 << 30) - 1;
  private static final int UTIME_OMIT = (1 << 30) - 2;
  private static final int BLOCK = 4096;

  private final Call call;
  private final Lookup lookup;

  private MetadataCalls(Call call, Lookup lookup) {
    this.call = call;
    this.lookup = lookup;
  }

  public static int serve(Call call) throws IOException {
    // A guest's FIFO is a link, which is made anew to change its mode.
    try (Lookup lookup =
        new Lookup(call.task, call.name.endsWith("chmod") || call.name.equals("fchmodat"))) {
      new MetadataCalls(call, lookup).dispatch(call.a0, call.a1, call.a2, call.a3);
      return 0;
    }
  }

  private void dispatch(int a0, int a1, int a2, int a3) throws IOException {
    switch (call.name) {
      case "stat64" -> stat(CWD, a0, 0).putStat64(call, a1);
      case "lstat64" -> stat(CWD, a0, NOFOLLOW).putStat64(call, a1);
      case "fstatat64" -> stat(a0, a1, a3).putStat64(call, a2);
      case "statx" -> stat(a0, a1, a2).putStatx(call, call.arg(4));
      case "access" -> access(CWD, a0, a1, 0);
      case "faccessat" -> access(a0, a1, a2, 0);
      case "faccessat2" -> access(a0, a1, a2, a3);
      case "chmod" -> setMode(subject(CWD, a0, 0), a1);
      case "fchmod" -> setMode(subject(call.file(a0)), a1);
      case "fchmodat" -> setMode(subject(a0, a1, 0), a2);
      case "chown" -> setOwner(subject(CWD, a0, 0), a1, a2);
      case "lchown" -> setOwner(subject(CWD, a0, NOFOLLOW), a1, a2);
      case "fchown" -> setOwner(subject(call.file(a0)), a1, a2);
      case "fchownat" -> setOwner(subject(a0, a1, call.arg(4)), a2, a3);
      case "utimensat", "utimensat_time64" ->
          setTimes(a1 == 0 ? subject(call.file(a0)) : subject(a0, a1, a3), a2);
      case "statfs64" -> describeStore(subject(CWD, a0, 0), a2);
      case "fstatfs64" -> describeStore(subject(call.file(a0)), a2);
      case "sync", "syncfs" -> {
        if (call.name.equals("syncfs")) {
          call.file(a0);
        }
        for (OpenFile file : lookup.tree.openFiles()) {
          if (file instanceof HostFile) {
            file.sync(true);
          }
        }
      }
      default -> throw call.unserved();
    }
  }

  private Stat stat(int directory, int path, int flags) throws IOException {
    Errno.requireFlags(flags, NOFOLLOW | EMPTY | STAT_HINTS);
    return lookup.stat(directory, call.string(path), flags);
  }

  private void access(int directory, int path, int rights, int flags) throws IOException {
    Errno.requireFlags(rights, 7);
    Errno.requireFlags(flags, NOFOLLOW | EMPTY | AT_EACCESS);
    lookup
        .resolve(directory, call.string(path), flags | Lookup.READING)
        .existing()
        .checkAccess(rights);
  }

  private Node subject(int directory, int path, int flags) throws IOException {
    Errno.requireFlags(flags, NOFOLLOW | EMPTY);
    Node node = lookup.resolve(directory, call.string(path), flags).existing();
    return node instanceof DescriptorNode open ? subject(open.file) : node;
  }

  /** The name of an open file; or, if it has none, a node whose changes only its users see. */
  private Node subject(OpenFile file) throws IOException {
    if (file instanceof Directory directory) {
      return directory.node(lookup);
    } else if (file instanceof HostFile host) {
      Node named = host.find(call.task);
      if (named != null) {
        return named;
      }
      // Something else has moved it, and Java cannot reach it to make the change.
      Errno.require(host.unlinked && host.stat().links == 0, ESTALE);
    }
    return new DescriptorNode("", file);
  }

  private static Stat nameless(Node node) throws IOException {
    Errno.require(node.stat().links == 0, EPERM);
    return node.stat();
  }

  private static void setMode(Node node, int mode) throws IOException {
    Errno.require(node.type() != Stat.LINK, EOPNOTSUPP);
    if (node instanceof DescriptorNode) {
      nameless(node).mode = node.type() | mode & 07777;
    } else {
      node.changeable().setMode(mode);
    }
  }

  private static void setOwner(Node node, int user, int group) throws IOException {
    if (node instanceof DescriptorNode) {
      Stat stat = node.stat();
      Errno.require(
          (user == -1 || user == stat.user) && (group == -1 || group == stat.group), EPERM);
    } else {
      node.changeable().setOwner(user, group);
    }
  }

  private void setTimes(Node node, int times) throws IOException {
    FileTime accessed = time(times);
    FileTime modified = time(times == 0 ? 0 : times + Clocks.timespecSize(call));
    if (node instanceof DescriptorNode) {
      Stat stat = nameless(node);
      stat.accessed = accessed == null ? stat.accessed : accessed.to(TimeUnit.NANOSECONDS);
      stat.modified = modified == null ? stat.modified : modified.to(TimeUnit.NANOSECONDS);
    } else if (!(node instanceof DeviceNode)) {
      node.changeable().setTimes(accessed, modified);
    }
  }

  private FileTime time(int timespec) {
    int nanos = timespec == 0 ? UTIME_NOW : Clocks.nanoseconds(call, timespec);
    if (nanos == UTIME_OMIT || nanos == UTIME_NOW) {
      return nanos == UTIME_OMIT ? null : FileTime.from(Instant.now());
    }
    long seconds = Clocks.seconds(call, timespec);
    Errno.require(nanos >= 0 && nanos < Clocks.SECOND, EINVAL);
    Errno.require(
        seconds > Instant.MIN.getEpochSecond() && seconds < Instant.MAX.getEpochSecond(), EINVAL);
    return FileTime.from(Instant.ofEpochSecond(seconds, nanos));
  }

  /** Stores a struct statfs64. */
  private void describeStore(Node node, int address) throws IOException {
    call.clear(address, 96);
    call.putInts(address + 4, BLOCK, BLOCK);
    call.memory.putInt(address + 64, 255);
    if (node instanceof HostNode host) {
      FileStore store = Files.getFileStore(host.host);
      call.memory.putLong(address + 16, store.getTotalSpace() / BLOCK);
      call.memory.putLong(address + 24, store.getUnallocatedSpace() / BLOCK);
      call.memory.putLong(address + 48, store.getUsableSpace() / BLOCK);
      call.memory.putInt(address + 68, host.mount.writable ? 0 : 1);
    }
  }
}
