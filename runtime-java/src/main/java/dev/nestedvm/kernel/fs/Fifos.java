package dev.nestedvm.kernel.fs;

import static dev.nestedvm.kernel.Errno.EACCES;
import static dev.nestedvm.kernel.Errno.EPERM;
import static dev.nestedvm.kernel.io.OpenFlags.O_ACCMODE;
import static dev.nestedvm.kernel.io.OpenFlags.O_RDONLY;
import static dev.nestedvm.kernel.io.OpenFlags.O_WRONLY;

import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.io.OpenFile;
import dev.nestedvm.kernel.io.Pipe;
import dev.nestedvm.kernel.io.Stat;
import dev.nestedvm.kernel.system.Entropy;
import dev.nestedvm.kernel.system.HostUser;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;

/**
 * The FIFOs that guests make, which are pipes inside the JVM. Java cannot make such a node on the
 * host, and a regular file in its place would swallow what a host process wrote to it. So there is
 * a symbolic link that can lead nowhere, whose text holds the FIFO's mode and identity.
 */
final class Fifos {
  private static final String PREFIX = "/dev/null/nestedvm-fifo-";
  private static final int IDENTITY_BYTES = 16;
  private static final String REST = "[0-7]{3}-[0-9a-f]{32}";

  /** By identity. Each is kept alive by its open ends. */
  private static final Map<String, WeakReference<Pipe>> PIPES = new HashMap<>();

  private Fifos() {}

  /** mkfifo(3). */
  static void create(HostNode node, int mode) throws IOException {
    try {
      link(node, node.host, mode, newIdentity());
    } catch (UnsupportedOperationException e) {
      throw new Errno(EPERM);
    }
  }

  /** Replaces the link, since its text cannot change. */
  static void setMode(HostNode node, int mode) throws IOException {
    Path changed = node.host.resolveSibling("." + newIdentity());
    link(node, changed, mode, identity(node));
    Files.move(
        changed, node.host, StandardCopyOption.ATOMIC_MOVE, StandardCopyOption.REPLACE_EXISTING);
  }

  private static void link(HostNode node, Path at, int mode, String identity) throws IOException {
    Files.createSymbolicLink(
        at, node.mount.parse(String.format("%s%03o-%s", PREFIX, mode & 0777, identity)));
  }

  private static String newIdentity() {
    return HexFormat.of().formatHex(Entropy.bytes(IDENTITY_BYTES));
  }

  private static String identity(HostNode node) throws IOException {
    return node.target().substring(node.target().lastIndexOf('-') + 1);
  }

  /** Whether a link with this text stands for a FIFO. */
  static boolean isMeantBy(String text) {
    return text.startsWith(PREFIX) && text.substring(PREFIX.length()).matches(REST);
  }

  static int mode(String text) {
    return Stat.FIFO | Integer.parseInt(text, PREFIX.length(), PREFIX.length() + 3, 8);
  }

  /** Opens any FIFO. It may wait for the other end, so it closes the look-up first. */
  static OpenFile open(Task task, Lookup lookup, HostNode node, int flags) throws IOException {
    // One of the host's is a way to something that the mount does not hold.
    Errno.require(node.isGuestFifo() || !node.mount.confined, EACCES);
    Stat stat = node.changeable().stat();
    if (node.isGuestFifo() && HostUser.UID != 0) {
      node.checkAccess(
          (flags & O_ACCMODE) == O_RDONLY ? 4 : (flags & O_ACCMODE) == O_WRONLY ? 2 : 6);
    }
    lookup.close();
    OpenFile file =
        node.isGuestFifo()
            ? pipe(identity(node)).openNamed(task, flags, stat)
            : HostFifo.open(task, node, flags);
    file.path = node.path;
    return file;
  }

  private static synchronized Pipe pipe(String identity) {
    Pipe pipe = PIPES.containsKey(identity) ? PIPES.get(identity).get() : null;
    if (pipe == null) {
      PIPES.values().removeIf(reference -> reference.refersTo(null));
      pipe = new Pipe();
      PIPES.put(identity, new WeakReference<>(pipe));
    }
    return pipe;
  }
}
