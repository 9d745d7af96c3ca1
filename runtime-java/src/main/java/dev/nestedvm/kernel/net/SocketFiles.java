package dev.nestedvm.kernel.net;

import static dev.nestedvm.kernel.Errno.EADDRINUSE;
import static dev.nestedvm.kernel.Errno.ECONNREFUSED;
import static dev.nestedvm.kernel.Errno.EOPNOTSUPP;

import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.fs.HostNode;
import dev.nestedvm.kernel.fs.Lookup;
import dev.nestedvm.kernel.fs.Node;
import dev.nestedvm.kernel.io.Stat;
import java.io.File;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.FileSystems;
import java.nio.file.Path;

/** The files by which Unix sockets are named. */
final class SocketFiles {
  private SocketFiles() {}

  private static UnixDomainSocketAddress address(HostNode node) {
    Errno.require(node.host.getFileSystem() == FileSystems.getDefault(), EOPNOTSUPP);
    // The host allows about a hundred bytes, which the absolute path may well exceed.
    Path here = Path.of("").toAbsolutePath();
    return UnixDomainSocketAddress.of(
        node.host.startsWith(here) ? here.relativize(node.host) : node.host);
  }

  /** Binds a channel to a new file, and returns what identifies that. */
  static Object create(Task task, String path, ServerSocketChannel channel) throws IOException {
    try (Lookup lookup = new Lookup(task)) {
      Node node = lookup.resolve(Lookup.AT_FDCWD, path, Lookup.ENTRY);
      Errno.require(node.type() == 0, EADDRINUSE);
      channel.bind(address(node.changeable()), StreamTransport.LONGEST_BACKLOG);
      return find(lookup, path).key();
    }
  }

  /** The socket file at a path. Using one takes the right to write it. */
  static HostNode find(Lookup lookup, String path) throws IOException {
    HostNode node = lookup.resolve(Lookup.AT_FDCWD, path, 0).existing().changeable();
    Errno.require(node.type() == Stat.SOCKET || File.separatorChar != '/', ECONNREFUSED);
    return node;
  }

  /** Starts to connect a channel, and returns whether that is done. */
  static boolean connect(Task task, String path, SocketChannel channel) throws IOException {
    try (Lookup lookup = new Lookup(task)) {
      return channel.connect(address(find(lookup, path)));
    }
  }
}
