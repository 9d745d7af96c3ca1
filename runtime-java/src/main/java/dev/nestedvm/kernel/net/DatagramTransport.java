package dev.nestedvm.kernel.net;

import static dev.nestedvm.kernel.Errno.EACCES;
import static dev.nestedvm.kernel.Errno.EAGAIN;
import static dev.nestedvm.kernel.Errno.ECONNREFUSED;
import static dev.nestedvm.kernel.Errno.EDESTADDRREQ;
import static dev.nestedvm.kernel.Errno.EINVAL;
import static dev.nestedvm.kernel.Errno.EMSGSIZE;
import static dev.nestedvm.kernel.Errno.EPIPE;
import static dev.nestedvm.kernel.io.PollEvents.POLLIN;
import static dev.nestedvm.kernel.io.PollEvents.POLLOUT;

import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.Task;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.PortUnreachableException;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.NetworkChannel;
import java.nio.channels.SelectionKey;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** UDP. */
final class DatagramTransport extends Transport {
  private static final int LARGEST = 65535;
  private static final int MOST_CORRESPONDENTS = 1024;
  private static final int LONGEST_QUEUE = 64;

  /** Received from the host or the {@link Resolver}, and not yet consumed. */
  private final ArrayDeque<Map.Entry<SocketAddress, byte[]>> received = new ArrayDeque<>();

  /** Those who have written to a granted address, and so may be answered. */
  private final Set<SocketAddress> correspondents = new LinkedHashSet<>();

  private DatagramChannel channel;
  private ByteBuffer scratch;
  private InetSocketAddress peer;

  /** Bound to an address that has been granted, so anyone may write to it. */
  private boolean serving;

  DatagramTransport(Socket socket) {
    super(socket);
  }

  private DatagramChannel open() throws IOException {
    if (channel == null) {
      channel = prepare(DatagramChannel.open(socket.protocolFamily()));
      scratch = ByteBuffer.allocate(LARGEST);
    }
    return channel;
  }

  @Override
  NetworkChannel channel() {
    return channel;
  }

  @Override
  void bind(Task task, Object address) throws IOException {
    Errno.require(open().getLocalAddress() == null, EINVAL);
    network.checkBind((InetSocketAddress) address);
    channel.bind((InetSocketAddress) address);
    serving = network.allows((InetSocketAddress) address);
  }

  private boolean isResolver(InetSocketAddress address) {
    return Resolver.isAt(network.settings, address);
  }

  private InetSocketAddress permitted(Object address) throws IOException {
    InetSocketAddress target = Addresses.destination(socket.family, address);
    Errno.require(
        isResolver(target) || network.allows(target) || correspondents.contains(target), EACCES);
    return target;
  }

  @Override
  int connect(Task task, Object address) throws IOException {
    InetSocketAddress target = address == null ? null : permitted(address);
    // Connecting makes Java discard what has arrived.
    fetch(LONGEST_QUEUE);
    open().disconnect();
    peer = null;
    if (target != null && !isResolver(target)) {
      // Java refuses port zero, with which C libraries ask which route an address would take.
      channel.connect(
          target.getPort() == 0 ? new InetSocketAddress(target.getAddress(), LARGEST) : target);
    }
    peer = target;
    return 0;
  }

  @Override
  int send(Task task, Message message, byte[] buffer, int offset, int length) throws IOException {
    InetSocketAddress target = message.address != null ? permitted(message.address) : peer;
    Errno.require(target != null, EDESTADDRREQ);
    Errno.require(target.getPort() != 0, EINVAL);

    Errno.require(length <= LARGEST, EMSGSIZE);
    if (error != 0 || writeShut) {
      return error != 0 ? -takeError() : -EPIPE;
    } else if (isResolver(target)) {
      byte[] reply = Resolver.answer(task, Arrays.copyOfRange(buffer, offset, offset + length));
      if (received.size() < LONGEST_QUEUE) {
        received.add(Map.entry(target, reply));
        queue.wakeAll();
      }
      return length;
    }
    SocketAddress connected = open().getRemoteAddress();
    // While connected, Java sends to nobody else, and drops an empty datagram.
    boolean detours = connected != null && (length == 0 || !connected.equals(target));
    if (detours) {
      fetch(LONGEST_QUEUE);
      channel.disconnect();
    }
    try {
      int count = channel.send(ByteBuffer.wrap(buffer, offset, length), target);
      return count == 0 && length > 0 ? -EAGAIN : count;
    } finally {
      if (detours) {
        channel.connect(connected);
      }
    }
  }

  /** Takes datagrams from the host until {@code wanted} are waiting, and says whether any is. */
  private boolean fetch(int wanted) throws IOException {
    try {
      while (received.size() < wanted && channel != null && channel.getLocalAddress() != null) {
        SocketAddress source = channel.receive(scratch.clear());
        if (source == null) {
          break;
        } else if (!network.allows((InetSocketAddress) source)) {
          if (!serving) {
            continue;
          }
          remember(source);
        }
        received.add(Map.entry(source, Arrays.copyOf(scratch.array(), scratch.position())));
      }
    } catch (PortUnreachableException e) {
      error = ECONNREFUSED;
    }
    return !received.isEmpty();
  }

  private void remember(SocketAddress source) {
    correspondents.remove(source);
    correspondents.add(source);
    if (correspondents.size() > MOST_CORRESPONDENTS) {
      correspondents.remove(correspondents.iterator().next());
    }
  }

  @Override
  int receive(Message message, byte[] buffer, int offset, int length) throws IOException {
    if (!fetch(1)) {
      return error != 0 ? -takeError() : readShut ? 0 : -EAGAIN;
    }
    Map.Entry<SocketAddress, byte[]> next = message.peek ? received.peek() : received.poll();
    return message.deliver(next.getValue(), next.getKey(), buffer, offset, length);
  }

  @Override
  int poll(Task waiter, int wanted) throws IOException {
    boolean readable = fetch(1);
    while (!readable
        && error == 0
        && channel != null
        && network.ready(channel, SelectionKey.OP_READ, queue) != 0) {
      readable = fetch(1);
    }
    return readable ? POLLIN | POLLOUT : POLLOUT;
  }

  @Override
  int available() throws IOException {
    return fetch(1) ? received.peek().getValue().length : 0;
  }

  @Override
  Object localAddress() throws IOException {
    Object bound = channel == null ? null : channel.getLocalAddress();
    return bound != null ? bound : Addresses.unbound(socket.family);
  }

  @Override
  Object peerAddress() {
    return peer;
  }

  @Override
  void close() throws IOException {
    if (channel != null) {
      network.close(channel);
    }
  }
}
