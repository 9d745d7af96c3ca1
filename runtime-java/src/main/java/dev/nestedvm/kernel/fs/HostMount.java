package dev.nestedvm.kernel.fs;

import static dev.nestedvm.kernel.Errno.EACCES;
import static dev.nestedvm.kernel.Errno.EINVAL;

import dev.nestedvm.kernel.Call;
import dev.nestedvm.kernel.Errno;
import java.io.IOException;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystems;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HexFormat;

/** A directory or file of a {@code java.nio.file} file system, and the rights to it. */
public final class HostMount {
  /** The unconfined root of a launched program. */
  static final HostMount WHOLE_HOST =
      new HostMount(Path.of("").toAbsolutePath().getRoot(), true, false);

  final Path root;
  final boolean writable;
  final boolean confined;

  /** The file system has modes, owners and inode numbers. */
  final boolean unix;

  /** The operating system's own file system, whose names are bytes, is underneath. */
  final boolean nativeUnix;

  final boolean zip;

  private volatile Object rootKey;

  private HostMount(Path root, boolean writable, boolean confined) {
    this.root = root;
    this.writable = writable && !root.getFileSystem().isReadOnly();
    this.confined = confined;
    unix = root.getFileSystem().supportedFileAttributeViews().contains("unix");
    nativeUnix = unix && root.getFileSystem() == FileSystems.getDefault();
    zip = root.getFileSystem().provider().getScheme().equals("jar");
  }

  /** The root of a mount that nothing leads out of. */
  public static Node confined(String guestPath, Path hostPath, boolean writable) {
    try {
      HostMount mount = new HostMount(hostPath.toRealPath(), writable, true);
      return new HostNode(guestPath, mount, mount.root);
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "cannot mount " + hostPath + ": it must exist and be accessible (" + e + ")", e);
    }
  }

  /** Refuses a root that has come to lead elsewhere, as another mount above it could arrange. */
  void checkRoot(HostNode node) throws IOException {
    if (confined
        && node.type() != Node.MISSING
        && (rootKey == null || !rootKey.equals(node.fileKey()))) {
      Errno.require(root.toRealPath().equals(root), EACCES);
      rootKey = node.fileKey();
    }
  }

  /** The node for a path of the unconfined root, all of which the host resolves. */
  HostNode at(String guestPath) {
    return new HostNode(guestPath, this, parse(guestPath));
  }

  /** The entry of a directory that has exactly this name. */
  Path child(Path directory, String name) {
    if (nativeUnix) {
      return directory.resolve(parse(name));
    } else if (!confined && directory == root && name.length() == 2 && name.endsWith(":")) {
      return parse(name + "/");
    }
    // Elsewhere a backslash or a colon could make one name lead anywhere.
    Path entry = directory.resolve(parse(name));
    Errno.require(directory.equals(entry.getParent()) && name.indexOf('\\') < 0, EACCES);
    return entry;
  }

  /** Guest bytes as a path. */
  Path parse(String text) {
    try {
      if (isAscii(text)) {
        return root.getFileSystem().getPath(text);
      } else if (!nativeUnix) {
        return root.getFileSystem().getPath(Call.decode(text));
      }
      return fromBytes(text.replaceAll("/+", "/").replaceFirst("(?<=.)/$", ""));
    } catch (InvalidPathException e) {
      throw new Errno(EINVAL);
    }
  }

  /** The text of a symbolic link, which keeps the closing slash that Java drops from a path. */
  Path parseTarget(String text) {
    return nativeUnix && text.length() > 1 && text.endsWith("/") ? fromBytes(text) : parse(text);
  }

  /** A URI is the one way to give Java a path's bytes, whatever the locale. */
  private static Path fromBytes(String text) {
    boolean absolute = text.startsWith("/");
    byte[] bytes = Call.bytes(absolute ? text.substring(1) : text);
    Path path = Path.of(URI.create("file:///" + HexFormat.of().withPrefix("%").formatHex(bytes)));
    return absolute ? path : path.subpath(0, path.getNameCount());
  }

  /** A path as guest bytes. */
  String format(Path path) {
    String text = path.toString();
    if (!nativeUnix) {
      return Call.encode(text.replace(path.getFileSystem().getSeparator(), "/"));
    } else if (isAscii(text) && text.indexOf('?') < 0) {
      return text;
    }
    String escaped = root.getRoot().resolve(path).toUri().getRawPath().replace("+", "%2B");
    String bytes = URLDecoder.decode(escaped, StandardCharsets.ISO_8859_1);
    int end = bytes.endsWith("/") && !text.endsWith("/") ? bytes.length() - 1 : bytes.length();
    return bytes.substring(path.isAbsolute() ? 0 : 1, end);
  }

  private static boolean isAscii(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) >= 0x80) {
        return false;
      }
    }
    return true;
  }
}
