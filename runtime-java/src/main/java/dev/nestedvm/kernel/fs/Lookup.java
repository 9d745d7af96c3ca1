package dev.nestedvm.kernel.fs;

import static dev.nestedvm.kernel.Errno.ELOOP;
import static dev.nestedvm.kernel.Errno.ENAMETOOLONG;
import static dev.nestedvm.kernel.Errno.ENOENT;
import static dev.nestedvm.kernel.Errno.ENOTDIR;

import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.io.OpenFile;
import dev.nestedvm.kernel.io.Stat;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * Resolves paths as path_resolution(7) says, within the guest's tree. Every path is walked from the
 * guest's root, a name at a time, and links and {@code ..} are followed here, never by the host. So
 * they can lead only where the guest could have gone anyway.
 *
 * <p>Use the nodes before closing the look-up. Until then no confined guest in the JVM can swap a
 * directory that was checked for a link.
 */
public final class Lookup implements AutoCloseable {
  public static final int AT_FDCWD = -100;
  public static final int AT_SYMLINK_NOFOLLOW = 0x100;
  public static final int AT_EMPTY_PATH = 0x1000;

  /** The directory entry itself is meant, to be made, removed or renamed. */
  public static final int ENTRY = 1 << 24;

  /** The caller will ask for the node's metadata. */
  static final int FOR_STAT = 1 << 25;

  /** The node's path must have no links in it. */
  static final int CANONICAL = 1 << 26;

  /** The caller only reads, so a library in the program's jar will do. */
  static final int READING = 1 << 27;

  private static final int PATH_MAX = 4096;
  private static final int NAME_MAX = 255;
  private static final int MOST_LINKS = 40;
  private static final ReentrantReadWriteLock NAMES = new ReentrantReadWriteLock();

  final FileTree tree;

  /** Whether the last path that was resolved can only mean a directory. */
  boolean wantsDirectory;

  private final Task task;
  private Lock lock;

  public Lookup(Task task) {
    this(task, false);
  }

  /** A look-up for a call that, if {@code placesLinks}, may put a link where there was none. */
  Lookup(Task task, boolean placesLinks) {
    this.task = task;
    tree = task.instance.files();
    lock = !tree.confined ? null : placesLinks ? NAMES.writeLock() : NAMES.readLock();
    if (lock != null) {
      lock.lock();
    }
  }

  @Override
  public void close() {
    if (lock != null) {
      lock.unlock();
      lock = null;
    }
  }

  /** The metadata of what a path names. */
  Stat stat(int directory, String path, int flags) throws IOException {
    boolean plain =
        !path.isEmpty() && !path.endsWith("/") && !path.endsWith(".") && !path.contains("..");
    if (plain
        && directory == AT_FDCWD
        && path.charAt(0) != '/'
        && tree.sharesDirectoryWithJvm(task.process)) {
      // The host then has less of a path to walk, and it is the commonest case.
      HostNode node =
          trusted(HostMount.WHOLE_HOST.at(path), (flags & AT_SYMLINK_NOFOLLOW) == 0, FOR_STAT);
      if (node != null
          && (node.type() != Node.MISSING || task.process.executable.libraries == null)) {
        return node.existing().stat();
      }
    }
    return resolve(directory, path, flags | FOR_STAT | READING).existing().stat();
  }

  /** The node that a path names. Only its last name may be missing. */
  public Node resolve(int directory, String path, int flags) throws IOException {
    if (path.isEmpty()) {
      Errno.require((flags & AT_EMPTY_PATH) != 0, ENOENT);
      if (directory != AT_FDCWD) {
        return new DescriptorNode(
            "/proc/self/fd/" + directory, task.process.descriptors.get(directory));
      }
    }
    Errno.require(path.length() < PATH_MAX, ENAMETOOLONG);
    if ((flags & READING) != 0 && task.process.executable.libraries != null) {
      Node library = LibraryNode.find(task.process, this, directory, path);
      if (library != null) {
        return library;
      }
    }
    String absolute = absolute(directory, path);
    wantsDirectory = absolute.endsWith("/") || absolute.endsWith("/.");
    boolean follow = (flags & ENTRY) == 0 && ((flags & AT_SYMLINK_NOFOLLOW) == 0 || wantsDirectory);
    Node node = (flags & CANONICAL) == 0 ? askHost(absolute, follow, flags) : null;
    if (node == null) {
      node = walk(absolute, follow, flags);
    }
    if (wantsDirectory && node.type() != Node.MISSING) {
      Errno.require(node.type() == Stat.DIRECTORY, ENOTDIR);
    }
    return node;
  }

  String absolute(int directory, String path) {
    if (File.separatorChar == '\\' && !tree.confined) {
      path = path.replace('\\', '/').replaceFirst("^(?=[A-Za-z]:)", "/");
    }
    if (path.startsWith("/")) {
      return path;
    } else if (directory == AT_FDCWD) {
      boolean canonical =
          task.process.workingDirectory != null || task.instance.settings.workingDirectory == null;
      String start = tree.directoryOf(task.process);
      return canonical ? climb(start, path) : Node.join(start, path);
    }
    OpenFile start = task.process.descriptors.get(directory);
    Errno.require(start instanceof Directory, ENOTDIR);
    Errno.require(!((Directory) start).removed || climbs(path), ENOENT);
    return climb(start.path, path);
  }

  private static boolean climbs(String path) {
    return path.startsWith("..") && (path.length() == 2 || path.charAt(2) == '/');
  }

  /** Joins a path to a directory that has no links in it, which can be left even if it is gone. */
  private static String climb(String directory, String path) {
    while (climbs(path)) {
      directory = FileTree.parentOf(directory);
      path = path.length() > 3 ? path.substring(3) : ".";
    }
    return Node.join(directory, path);
  }

  /**
   * The quick way for an unconfined guest: one question to the host. Null if that is not enough.
   */
  private Node askHost(String absolute, boolean follow, int flags) {
    String path = absolute;
    if (absolute.contains("/.")) {
      path = absolute.replace("/./", "/");
      if (path.contains("/..") || path.contains("/./")) {
        return null;
      }
    }
    if (wantsDirectory || path.contains("//") || !tree.belongsToHost(path)) {
      return null;
    }
    return trusted(HostMount.WHOLE_HOST.at(path), follow, flags);
  }

  /** A node that the host has resolved, or null if the path must be walked after all. */
  private static HostNode trusted(HostNode node, boolean follow, int flags) {
    node.wantsStat = (flags & FOR_STAT) != 0;
    try {
      if (node.type() == Node.MISSING) {
        Path parent = node.host.getParent();
        return parent == null || Files.isDirectory(parent) ? node : null;
      }
      return follow && node.type() == Stat.LINK ? null : node;
    } catch (IOException e) {
      // Walking finds the cause more surely than the exception's text tells it.
      return null;
    }
  }

  private Node walk(String absolute, boolean follow, int flags) throws IOException {
    ArrayDeque<String> names = new ArrayDeque<>();
    prepend(names, absolute);
    ArrayDeque<Node> trail = new ArrayDeque<>();
    trail.push(tree.root(task));
    int links = 0;
    while (!names.isEmpty()) {
      String name = names.pop();
      Errno.require(trail.peek().existing().type() == Stat.DIRECTORY, ENOTDIR);
      Errno.require(name.length() <= NAME_MAX, ENAMETOOLONG);
      if (name.equals("..")) {
        unwind(trail, trail.size() - 1);
      } else if (!name.equals(".")) {
        boolean last = names.isEmpty();
        Node node = tree.child(task, trail.peek(), name, last);
        if (last && node instanceof HostNode host) {
          host.wantsStat = (flags & FOR_STAT) != 0;
        }
        if (node.type() != Stat.LINK || (last && !follow)) {
          trail.push(node);
        } else if (node.destination() != null) {
          trail.push(node.destination());
        } else {
          Errno.require(++links <= MOST_LINKS, ELOOP);
          String target = node.target();
          wantsDirectory |= last && target.endsWith("/");
          prepend(names, target);
          unwind(trail, target.startsWith("/") ? 1 : trail.size());
        }
      }
    }
    return trail.peek();
  }

  /** Goes up to a depth, but never above the root. */
  private static void unwind(ArrayDeque<Node> trail, int depth) {
    while (trail.size() > Math.max(1, depth)) {
      trail.pop();
    }
  }

  private static void prepend(ArrayDeque<String> names, String path) {
    for (int end = path.length(); end > 0; ) {
      int slash = path.lastIndexOf('/', end - 1);
      if (slash + 1 < end) {
        names.push(path.substring(slash + 1, end));
      }
      end = slash;
    }
  }
}
