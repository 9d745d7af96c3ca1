package dev.nestedvm.kernel.net;

import static dev.nestedvm.kernel.Errno.EACCES;
import static dev.nestedvm.kernel.Errno.EAFNOSUPPORT;
import static dev.nestedvm.kernel.Errno.EAGAIN;
import static dev.nestedvm.kernel.Errno.EALREADY;
import static dev.nestedvm.kernel.Errno.ECONNRESET;
import static dev.nestedvm.kernel.Errno.EINPROGRESS;
import static dev.nestedvm.kernel.Errno.EINVAL;
import static dev.nestedvm.kernel.Errno.EISCONN;
import static dev.nestedvm.kernel.Errno.ENOTCONN;
import static dev.nestedvm.kernel.Errno.EOPNOTSUPP;
import static dev.nestedvm.kernel.Errno.EPIPE;
import static dev.nestedvm.kernel.io.PollEvents.POLLHUP;
import static dev.nestedvm.kernel.io.PollEvents.POLLIN;
import static dev.nestedvm.kernel.io.PollEvents.POLLOUT;
import static dev.nestedvm.kernel.io.PollEvents.POLLRDHUP;

import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.HostErrors;
import dev.nestedvm.kernel.Task;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.NetworkChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;

/**
 * A stream socket of the host: TCP, or Unix with a path. Java has one class that connects and
 * another that listens, so a bound socket changes from the first to the second on listen(2).
 */
final class StreamTransport extends Transport {
  static final int LONGEST_BACKLOG = 4096;

  private static final int CHUNK = 256 << 10;

  private SocketChannel client;
  private ServerSocketChannel server;

  /** The guest's names for the two ends of a Unix socket. */
  private String ownName = "";

  private String peerName = "";

  /** Read from the host in order to peek or count, and not yet consumed. */
  private ByteBuffer ahead = ByteBuffer.allocate(0);

  private boolean ended;

  StreamTransport(Socket socket) {
    super(socket);
  }

  private boolean isUnix() {
    return socket.family == Addresses.AF_UNIX;
  }

  private SocketChannel client() throws IOException {
    if (client == null) {
      client = prepare(SocketChannel.open(socket.protocolFamily()));
    }
    return client;
  }

  private void dropClient() throws IOException {
    if (client != null) {
      network.close(client);
      client = null;
    }
  }

  @Override
  NetworkChannel channel() {
    return server != null ? server : client;
  }

  @Override
  void bind(Task task, Object address) throws IOException {
    Errno.require(channel() == null || channel().getLocalAddress() == null, EINVAL);
    if (address instanceof InetSocketAddress inet) {
      network.checkBind(inet);
      client().bind(inet);
      return;
    }
    ServerSocketChannel opened = prepare(ServerSocketChannel.open(socket.protocolFamily()));
    try {
      SocketFiles.create(task, (String) address, opened);
      server = opened;
      ownName = (String) address;
    } finally {
      if (server != opened) {
        opened.close();
      }
    }
  }

  @Override
  void listen(int backlog) throws IOException {
    if (server == null) {
      Errno.require(!isUnix() && peerAddress() == null, EINVAL);
      InetSocketAddress address = (InetSocketAddress) localAddress();
      if (address.getAddress().isAnyLocalAddress()) {
        byte[] any = new byte[socket.family == Addresses.AF_INET ? 4 : 16];
        address = new InetSocketAddress(InetAddress.getByAddress(any), address.getPort());
      }
      Errno.require(network.allows(address), EACCES);
      dropClient();
      server = prepare(ServerSocketChannel.open(socket.protocolFamily()));
      try {
        server.bind(address, Math.max(1, Math.min(backlog, LONGEST_BACKLOG)));
      } catch (IOException e) {
        server.close();
        server = null;
        throw e;
      }
    }
    listening = true;
  }

  @Override
  Socket accept() throws IOException {
    SocketChannel accepted = server.accept();
    if (accepted == null) {
      return null;
    }
    Socket connection = new Socket(network, socket.family, socket.kind);
    connection.options.inherit(socket.options);
    StreamTransport transport = connection.moveToHost();
    transport.client = transport.prepare(accepted);
    transport.ownName = ownName;
    return connection;
  }

  @Override
  int connect(Task task, Object address) throws IOException {
    Errno.require(address != null, EAFNOSUPPORT);
    Errno.require(!listening, isUnix() ? EINVAL : EISCONN);
    if (connecting()) {
      return -EALREADY;
    } else if (error != 0) {
      return -takeError();
    }
    Errno.require(peerAddress() == null, EISCONN);
    try {
      if (address instanceof String path) {
        peerName = path;
        return SocketFiles.connect(task, path, client()) ? 0 : -EINPROGRESS;
      }
      InetSocketAddress target = Addresses.destination(socket.family, address);
      Errno.require(network.allows(target), EACCES);
      return client().connect(target) ? 0 : -EINPROGRESS;
    } catch (IOException e) {
      dropClient();
      throw e;
    }
  }

  /** Whether a connection is still being made. A failure goes to {@link #error}. */
  private boolean connecting() throws IOException {
    try {
      return client != null && client.isConnectionPending() && !client.finishConnect();
    } catch (IOException e) {
      error = HostErrors.errno(e);
      dropClient();
      return false;
    }
  }

  private boolean connected() {
    return client != null && client.isConnected();
  }

  @Override
  int send(Task task, Message message, byte[] buffer, int offset, int length) throws IOException {
    Errno.require(message.files.isEmpty(), EOPNOTSUPP);
    if (connecting()) {
      return -EAGAIN;
    } else if (error != 0 || writeShut || !connected()) {
      return error != 0 ? -takeError() : -EPIPE;
    }
    try {
      int count = client.write(ByteBuffer.wrap(buffer, offset, Math.min(length, CHUNK)));
      return count == 0 && length > 0 ? -EAGAIN : count;
    } catch (IOException e) {
      return -HostErrors.errno(e, EPIPE);
    }
  }

  @Override
  int receive(Message message, byte[] buffer, int offset, int length) throws IOException {
    if (connecting()) {
      return -EAGAIN;
    } else if (message.peek) {
      available();
    }
    int count = Math.min(length, ahead.remaining());
    if (count > 0) {
      ahead.get(ahead.position(), buffer, offset, count);
      ahead.position(ahead.position() + (message.peek ? 0 : count));
      return count;
    } else if (error != 0 || !connected()) {
      return error != 0 ? -takeError() : -ENOTCONN;
    } else if (!message.peek) {
      count = read(ByteBuffer.wrap(buffer, offset, Math.min(length, CHUNK)));
    }
    if (count > 0 || error != 0) {
      return count > 0 ? count : -takeError();
    }
    return ended || readShut || length == 0 ? 0 : -EAGAIN;
  }

  private int read(ByteBuffer target) {
    try {
      int count = ended ? -1 : client.read(target);
      ended = count < 0;
      return count;
    } catch (IOException e) {
      // Java would throw this again for ever; Linux reports it once.
      error = HostErrors.errno(e, ECONNRESET);
      ended = true;
      return -1;
    }
  }

  @Override
  int available() {
    if (connected()) {
      ahead = ahead.capacity() == 0 ? ByteBuffer.allocate(CHUNK / 4) : ahead.compact();
      read(ahead);
      ahead.flip();
    }
    return ahead.remaining();
  }

  @Override
  int poll(Task waiter, int wanted) throws IOException {
    if (listening) {
      return network.ready(server, SelectionKey.OP_ACCEPT, queue) != 0 ? POLLIN : 0;
    } else if (connecting()
        && (network.ready(client, SelectionKey.OP_CONNECT, queue) == 0 || connecting())) {
      return 0;
    } else if (!connected()) {
      return POLLOUT | POLLHUP | (error != 0 ? POLLIN : 0);
    }
    int operations = (wanted & POLLOUT) != 0 ? SelectionKey.OP_WRITE : 0;
    operations |= (wanted & (POLLIN | POLLRDHUP)) != 0 ? SelectionKey.OP_READ : 0;
    int ready = network.ready(client, operations, queue);
    boolean readable = (ready & SelectionKey.OP_READ) != 0;
    if (readable && (wanted & POLLRDHUP) != 0) {
      available();
    }
    return (readable || ahead.hasRemaining() ? POLLIN : 0)
        | ((ready & SelectionKey.OP_WRITE) != 0 ? POLLOUT : 0)
        | (ended ? POLLIN | POLLRDHUP : 0)
        | (ended && (writeShut || error != 0) ? POLLHUP : 0);
  }

  @Override
  Object localAddress() throws IOException {
    if (isUnix()) {
      return ownName;
    }
    Object bound = channel() == null ? null : channel().getLocalAddress();
    return bound != null ? bound : Addresses.unbound(socket.family);
  }

  @Override
  Object peerAddress() throws IOException {
    return connecting() || !connected() ? null : isUnix() ? peerName : client.getRemoteAddress();
  }

  @Override
  void finishWriting() throws IOException {
    if (connected()) {
      client.shutdownOutput();
    }
  }

  @Override
  void close() throws IOException {
    dropClient();
    if (server != null) {
      network.close(server);
    }
  }
}
