package dev.nestedvm.kernel.fs;

import static dev.nestedvm.kernel.Errno.EACCES;
import static dev.nestedvm.kernel.Errno.EEXIST;
import static dev.nestedvm.kernel.Errno.EINVAL;
import static dev.nestedvm.kernel.Errno.ENOENT;
import static dev.nestedvm.kernel.Errno.EROFS;

import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.io.OpenFile;
import dev.nestedvm.kernel.io.Stat;
import java.io.IOException;
import java.util.List;

/** A name in the guest's file tree, whether or not anything has it. It lasts for one look-up. */
public abstract class Node {
  /** The {@link #type} of a name that nothing has. */
  static final int MISSING = 0;

  /** The absolute guest path. */
  public final String path;

  Node(String path) {
    this.path = path;
  }

  static String join(String directory, String name) {
    return directory.length() == 1 ? "/" + name : directory + "/" + name;
  }

  /** Whether {@code path} is {@code directory} or lies below it. */
  static boolean isWithin(String path, String directory) {
    return path.startsWith(directory)
        && (path.length() == directory.length()
            || directory.length() == 1
            || path.charAt(directory.length()) == '/');
  }

  /** The type bits of its mode, or {@link #MISSING}. */
  public abstract int type() throws IOException;

  /** The node to use, in one look-up, for the root of a mount. */
  Node enter(Task task) throws IOException {
    return this;
  }

  /**
   * An entry of this directory.
   *
   * @param last whether the path ends with it
   */
  Node child(String name, boolean last) throws IOException {
    return new VirtualNode(join(path, name), MISSING);
  }

  /** The names in this directory, less the two with dots. */
  List<String> list() throws IOException {
    return List.of();
  }

  /** What this symbolic link holds. */
  String target() throws IOException {
    throw new Errno(EINVAL);
  }

  /** Where this symbolic link leads if its text cannot say, as in /proc/self/fd; or null. */
  Node destination() throws IOException {
    return null;
  }

  public Stat stat() throws IOException {
    int permissions = type() == Stat.DIRECTORY ? 0555 : type() == Stat.LINK ? 0777 : 0444;
    return new Stat(type() | permissions, Stat.inodeOf(path));
  }

  /** Opens what is neither a directory nor a link, creating it if it is missing. */
  public OpenFile open(Task task, int flags, int mode) throws IOException {
    throw new Errno(EROFS);
  }

  /** Fails unless the guest has each right in a mask of access(2). */
  public void checkAccess(int rights) throws IOException {
    int lacking = rights & ~(stat().mode >> 6);
    Errno.require(lacking == 0, (lacking & 2) != 0 ? EROFS : EACCES);
  }

  /** This node as one that can be changed; EROFS if it cannot. */
  public HostNode changeable() {
    throw new Errno(EROFS);
  }

  /** This node; ENOENT if it is missing. */
  public final Node existing() throws IOException {
    Errno.require(type() != MISSING, ENOENT);
    return this;
  }

  /** This node as a place for something new; EEXIST if it is taken. */
  public final HostNode vacant() throws IOException {
    Errno.require(type() == MISSING, EEXIST);
    return changeable();
  }
}
