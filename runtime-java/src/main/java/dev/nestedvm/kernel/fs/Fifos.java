package dev.nestedvm.kernel.fs;

import static dev.nestedvm.kernel.Errno.EACCES;
import static dev.nestedvm.kernel.Errno.EPERM;

import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.io.OpenFile;
import dev.nestedvm.kernel.io.Pipe;
import dev.nestedvm.kernel.io.Stat;
import dev.nestedvm.kernel.system.Entropy;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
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

  /** By the text of the link. Each is kept alive by its open ends. */
  private static final Map<String, WeakReference<Pipe>> PIPES = new HashMap<>();

  private Fifos() {}

  /** mkfifo(3). */
  static void create(HostNode node, int mode) throws IOException {
    String identity = HexFormat.of().formatHex(Entropy.bytes(IDENTITY_BYTES));
    String text = String.format("%s%03o-%s", PREFIX, mode & 0777, identity);
    try {
      Files.createSymbolicLink(node.host, node.mount.parse(text));
    } catch (UnsupportedOperationException e) {
      throw new Errno(EPERM);
    }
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
    lookup.close();
    OpenFile file =
        node.isGuestFifo()
            ? pipe(node.target()).openNamed(task, flags, stat)
            : HostFifo.open(task, node, flags);
    file.path = node.path;
    return file;
  }

  private static synchronized Pipe pipe(String text) {
    Pipe pipe = PIPES.containsKey(text) ? PIPES.get(text).get() : null;
    if (pipe == null) {
      PIPES.values().removeIf(reference -> reference.refersTo(null));
      pipe = new Pipe();
      PIPES.put(text, new WeakReference<>(pipe));
    }
    return pipe;
  }
}
