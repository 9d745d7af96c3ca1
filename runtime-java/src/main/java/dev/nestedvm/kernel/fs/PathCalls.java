package dev.nestedvm.kernel.fs;

import static dev.nestedvm.kernel.Errno.EBUSY;
import static dev.nestedvm.kernel.Errno.EEXIST;
import static dev.nestedvm.kernel.Errno.EINVAL;
import static dev.nestedvm.kernel.Errno.EISDIR;
import static dev.nestedvm.kernel.Errno.ELOOP;
import static dev.nestedvm.kernel.Errno.ENOENT;
import static dev.nestedvm.kernel.Errno.ENOTDIR;
import static dev.nestedvm.kernel.Errno.EOPNOTSUPP;
import static dev.nestedvm.kernel.Errno.EPERM;
import static dev.nestedvm.kernel.Errno.ERANGE;
import static dev.nestedvm.kernel.Errno.EXDEV;
import static dev.nestedvm.kernel.io.OpenFlags.O_ACCMODE;
import static dev.nestedvm.kernel.io.OpenFlags.O_CLOEXEC;
import static dev.nestedvm.kernel.io.OpenFlags.O_CREAT;
import static dev.nestedvm.kernel.io.OpenFlags.O_DIRECTORY;
import static dev.nestedvm.kernel.io.OpenFlags.O_EXCL;
import static dev.nestedvm.kernel.io.OpenFlags.O_NOFOLLOW;
import static dev.nestedvm.kernel.io.OpenFlags.O_PATH;
import static dev.nestedvm.kernel.io.OpenFlags.O_RDONLY;
import static dev.nestedvm.kernel.io.OpenFlags.O_TMPFILE;
import static dev.nestedvm.kernel.io.OpenFlags.O_TRUNC;
import static dev.nestedvm.kernel.io.OpenFlags.O_WRONLY;

import dev.nestedvm.kernel.Call;
import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.io.OpenFile;
import dev.nestedvm.kernel.io.Stat;
import dev.nestedvm.kernel.system.HostUser;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.util.Set;

/** The calls that open, make, remove and move the names in the tree. */
public final class PathCalls {
  private static final int CWD = Lookup.AT_FDCWD;
  private static final int AT_REMOVEDIR = 0x200;
  private static final int AT_SYMLINK_FOLLOW = 0x400;
  private static final int RENAME_NOREPLACE = 1;
  private static final int MFD_CLOEXEC = 1;
  private static final int MFD_ALLOW_SEALING = 2;

  private final Call call;
  private final Lookup lookup;

  private PathCalls(Call call, Lookup lookup) {
    this.call = call;
    this.lookup = lookup;
  }

  public static int serve(Call call) throws IOException {
    String name = call.name;

    boolean placesLinks =
        name.startsWith("rename")
            || name.startsWith("link")
            || name.startsWith("symlink")
            || name.startsWith("mknod");
    try (Lookup lookup = new Lookup(call.task, placesLinks)) {
      return new PathCalls(call, lookup).dispatch(call.a0, call.a1, call.a2, call.a3);
    }
  }

  private int dispatch(int a0, int a1, int a2, int a3) throws IOException {
    return switch (call.name) {
      case "open" -> open(CWD, a0, a1, a2);
      case "openat" -> open(a0, a1, a2, a3);
      case "creat" -> open(CWD, a0, O_WRONLY | O_CREAT | O_TRUNC, a1);
      case "memfd_create" -> {
        Errno.requireFlags(a1, MFD_CLOEXEC | MFD_ALLOW_SEALING);
        OpenFile file = RegularFile.inMemory(call.task.instance);
        yield call.process.descriptors.add(file, (a1 & MFD_CLOEXEC) != 0 ? O_CLOEXEC : 0);
      }
      case "mkdir" -> makeDirectory(CWD, a0, a1);
      case "mkdirat" -> makeDirectory(a0, a1, a2);
      case "mknod" -> makeNode(CWD, a0, a1);
      case "mknodat" -> makeNode(a0, a1, a2);
      case "rmdir" -> remove(CWD, a0, AT_REMOVEDIR);
      case "unlink" -> remove(CWD, a0, 0);
      case "unlinkat" -> remove(a0, a1, a2);
      case "rename" -> rename(CWD, a0, CWD, a1, 0);
      case "renameat" -> rename(a0, a1, a2, a3, 0);
      case "renameat2" -> rename(a0, a1, a2, a3, call.arg(4));
      case "link" -> link(CWD, a0, CWD, a1, 0);
      case "linkat" -> link(a0, a1, a2, a3, call.arg(4));
      case "symlink" -> symlink(a0, CWD, a1);
      case "symlinkat" -> symlink(a0, a1, a2);
      case "readlink" -> readLink(CWD, a0, a1, a2);
      case "readlinkat" -> readLink(a0, a1, a2, a3);
      case "chdir" -> changeDirectory(CWD, call.string(a0));
      case "fchdir" -> changeDirectory(a0 < 0 ? -1 : a0, ".");
      case "getcwd" -> {
        String directory = lookup.tree.directoryOf(call.process);
        requireUnremoved(directory);
        Errno.require(Integer.toUnsignedLong(a1) > directory.length(), ERANGE);
        call.putString(a0, directory);
        yield directory.length() + 1;
      }
      case "getdents64" -> {
        Errno.require(call.file(a0) instanceof Directory, ENOTDIR);
        yield ((Directory) call.file(a0)).readEntries(call, lookup, a1, a2);
      }
      case "truncate" -> truncate(a1);
      case "truncate64" -> truncate(call.longArg(2));
      case "umask" -> {
        int old = umask();
        call.process.umask = a0 & 0777;
        yield old;
      }
      default -> throw call.unserved();
    };
  }

  /** A sandbox may start in a directory that it cannot see, but one on the host must exist. */
  private void requireUnremoved(String directory) throws IOException {
    if (!lookup.tree.confined || call.process.workingDirectory != null) {
      try {
        lookup.resolve(CWD, directory, 0).existing();
      } catch (AccessDeniedException e) {
        // getcwd(2) needs no rights.
      }
    }
  }

  private int umask() {
    return call.process.umask < 0 ? HostUser.UMASK : call.process.umask;
  }

  private Node resolve(int directory, int path, int flags) throws IOException {
    return lookup.resolve(directory, call.string(path), flags);
  }

  private int open(int directory, int path, int flags, int mode) throws IOException {
    Errno.require((flags & O_TMPFILE) == 0, EOPNOTSUPP);
    // Nothing may be created or truncated if there is no descriptor for it.
    call.process.descriptors.nextFree(0);
    boolean creates = (flags & (O_CREAT | O_PATH)) == O_CREAT;
    boolean exclusive = creates && (flags & O_EXCL) != 0;
    boolean follow = (flags & O_NOFOLLOW) == 0 && !exclusive;
    int reading = (flags & (O_ACCMODE | O_CREAT | O_TRUNC)) == O_RDONLY ? Lookup.READING : 0;
    Node node = resolve(directory, path, reading | (follow ? 0 : Lookup.AT_SYMLINK_NOFOLLOW));
    int type = node.type();
    Errno.require(type != Node.MISSING || creates, ENOENT);
    Errno.require(type == Node.MISSING || !exclusive, EEXIST);
    Errno.require(type == Stat.DIRECTORY || (flags & O_DIRECTORY) == 0, ENOTDIR);
    if (type == Stat.DIRECTORY && !lookup.tree.confined) {
      // It is known by its path from now on, so that must outlast the links that led to it.
      node = resolve(directory, path, Lookup.CANONICAL);
    }
    OpenFile file;
    if ((flags & O_PATH) != 0) {
      file = new Directory(call.task, flags & ~O_ACCMODE, node);
    } else if (type == Stat.DIRECTORY || lookup.wantsDirectory) {
      Errno.require((flags & (O_ACCMODE | O_CREAT | O_TRUNC)) == O_RDONLY, EISDIR);
      node.checkAccess(4);
      file = new Directory(call.task, flags, node);
    } else if (type == Stat.FIFO && node instanceof HostNode fifo) {
      file = Fifos.open(call.task, lookup, fifo, flags);
    } else {
      Errno.require(type != Stat.LINK, ELOOP);
      file = node.open(call.task, flags, type == Node.MISSING ? mode & 07777 & ~umask() : 0);
      if (call.process.executable.libraries != null) {
        file = LibraryNode.identify(call.task, file, flags);
      }
    }
    return call.process.descriptors.add(file, flags);
  }

  private int makeDirectory(int directory, int path, int mode) throws IOException {
    resolve(directory, path, Lookup.ENTRY).vacant().createDirectory(mode & 01777 & ~umask());
    return 0;
  }

  private HostNode vacantForFile(int directory, int path) throws IOException {
    HostNode node = resolve(directory, path, Lookup.ENTRY).vacant();
    Errno.require(!lookup.wantsDirectory, ENOENT);
    return node;
  }

  private int makeNode(int directory, int path, int mode) throws IOException {
    HostNode node = vacantForFile(directory, path);
    int permissions = mode & 07777 & ~umask();
    if ((mode & Stat.TYPE) == Stat.FIFO) {
      Fifos.create(node, permissions);
    } else {
      Errno.require((mode & Stat.TYPE & ~Stat.REGULAR) == 0, EPERM);
      node.open(call.task, O_WRONLY | O_EXCL, permissions).retain().release();
    }
    return 0;
  }

  /** An entry that is to be removed or replaced. */
  private HostNode movable(Node node, int path) {
    String name = "/" + call.string(path);
    int end = name.length();
    while (end > 1 && name.charAt(end - 1) == '/') {
      end--;
    }
    Errno.require(!name.startsWith("/.", end - 2) && !name.startsWith("/..", end - 3), EINVAL);
    Errno.require(!lookup.tree.isPinned(node.path), EBUSY);
    return node.changeable();
  }

  private int remove(int directory, int path, int flags) throws IOException {
    Errno.requireFlags(flags, AT_REMOVEDIR);
    Node node = resolve(directory, path, Lookup.ENTRY).existing();
    requireKind(node, flags == AT_REMOVEDIR);
    HostNode entry = movable(node, path);
    Set<HostFile> open = lookup.tree.openAt(entry);

    entry.delete();
    unlinked(entry, open);
    return 0;
  }

  private static void requireKind(Node node, boolean directory) throws IOException {
    Errno.require((node.type() == Stat.DIRECTORY) == directory, directory ? ENOTDIR : EISDIR);
  }

  private void unlinked(HostNode entry, Set<HostFile> files) throws IOException {
    if (entry.type() == Stat.DIRECTORY) {
      lookup.tree.removed(entry);
    }
    for (HostFile file : files) {
      file.unlinked = true;
      file.known.links = Math.max(0, file.known.links - 1);
    }
  }

  private int rename(int fromDirectory, int fromPath, int toDirectory, int toPath, int flags)
      throws IOException {
    Errno.requireFlags(flags, RENAME_NOREPLACE);
    Node source = resolve(fromDirectory, fromPath, Lookup.ENTRY).existing();
    boolean isDirectory = source.type() == Stat.DIRECTORY;
    Node target = resolve(toDirectory, toPath, Lookup.ENTRY);
    Errno.require(isDirectory || !lookup.wantsDirectory, ENOTDIR);
    requireOneMount(source, target);
    HostNode from = movable(source, fromPath);
    HostNode to = movable(target, toPath);
    if (to.type() != Node.MISSING) {
      Errno.require(flags == 0, EEXIST);
      if (from.key().equals(to.key())) {
        // Only on a file system that ignores case does this change anything.
        Files.move(from.host, to.host, StandardCopyOption.ATOMIC_MOVE);
        return 0;
      }
      requireKind(to, isDirectory);
    }
    Errno.require(!Node.isWithin(to.path, from.path), EINVAL);
    Set<HostFile> replaced = lookup.tree.openAt(to);
    from.moveTo(to);
    unlinked(to, replaced);
    lookup.tree.renamed(from, to);
    return 0;
  }

  private static void requireOneMount(Node first, Node second) {
    HostMount mount = first instanceof HostNode host ? host.mount : null;
    Errno.require(mount == (second instanceof HostNode host ? host.mount : null), EXDEV);
  }

  private int link(int fromDirectory, int fromPath, int toDirectory, int toPath, int flags)
      throws IOException {
    Errno.requireFlags(flags, AT_SYMLINK_FOLLOW);
    Node source = resolve(fromDirectory, fromPath, flags == 0 ? Lookup.AT_SYMLINK_NOFOLLOW : 0);
    source.existing();
    HostNode to = vacantForFile(toDirectory, toPath);
    requireOneMount(source, to);
    // Some hosts would follow a symbolic link here, to wherever it leads for them.
    boolean unsafe = source.type() == Stat.LINK && to.mount.confined;
    Errno.require(source.type() != Stat.DIRECTORY && !unsafe, EPERM);
    Files.createLink(to.host, source.changeable().host);
    return 0;
  }

  private int symlink(int target, int directory, int path) throws IOException {
    String text = call.string(target);
    Errno.require(!text.isEmpty(), ENOENT);
    HostNode link = vacantForFile(directory, path);
    Files.createSymbolicLink(link.host, link.mount.parseTarget(text));
    return 0;
  }

  private int readLink(int directory, int path, int buffer, int room) throws IOException {
    Node node = resolve(directory, path, Lookup.AT_SYMLINK_NOFOLLOW).existing();
    Errno.require(node.type() == Stat.LINK, EINVAL);
    return call.putTruncated(buffer, room, node.target());
  }

  private int changeDirectory(int directory, String path) throws IOException {
    Node node = lookup.resolve(directory, path, Lookup.CANONICAL).existing();
    requireKind(node, true);
    node.checkAccess(1);
    call.process.workingDirectory = node.path;
    return 0;
  }

  private int truncate(long size) throws IOException {
    Errno.require(size >= 0, EINVAL);
    Node node = resolve(CWD, call.a0, 0).existing();
    requireKind(node, false);
    Errno.require(node.type() == Stat.REGULAR, EINVAL);
    OpenFile file = node.open(call.task, O_WRONLY, 0).retain();
    try {
      file.truncate(size);
    } finally {
      file.release();
    }
    return 0;
  }
}
