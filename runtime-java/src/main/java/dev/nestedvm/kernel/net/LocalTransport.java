package dev.nestedvm.kernel.net;

import static dev.nestedvm.kernel.Errno.EADDRINUSE;
import static dev.nestedvm.kernel.Errno.EAGAIN;
import static dev.nestedvm.kernel.Errno.ECONNREFUSED;
import static dev.nestedvm.kernel.Errno.EINVAL;
import static dev.nestedvm.kernel.Errno.EISCONN;
import static dev.nestedvm.kernel.Errno.EMSGSIZE;
import static dev.nestedvm.kernel.Errno.ENOTCONN;
import static dev.nestedvm.kernel.Errno.EOPNOTSUPP;
import static dev.nestedvm.kernel.Errno.EPIPE;
import static dev.nestedvm.kernel.Errno.EPROTOTYPE;
import static dev.nestedvm.kernel.io.PollEvents.POLLHUP;
import static dev.nestedvm.kernel.io.PollEvents.POLLIN;
import static dev.nestedvm.kernel.io.PollEvents.POLLOUT;
import static dev.nestedvm.kernel.io.PollEvents.POLLRDHUP;

import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.fs.Lookup;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.nio.channels.ServerSocketChannel;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;

/** A Unix socket inside the kernel: a pair, an abstract name, or any kind that Java lacks. */
final class LocalTransport extends Transport {
  private static final int CAPACITY = 208 << 10;

  /** What a packet or a passed file costs besides its bytes, so that both are bounded. */
  private static final int OVERHEAD = 256;

  private static final int STREAM_PACKET = 32 << 10;

  private final ArrayDeque<Packet> packets = new ArrayDeque<>();
  private final ArrayDeque<Socket> connections = new ArrayDeque<>();
  private int load;
  private int backlog;
  private String name = "";
  private Object key;
  private LocalTransport peer;

  /** The last socket that had no room for a datagram from this one. */
  private LocalTransport congested;

  private boolean closed;

  private static final class Packet {
    final Message message = new Message();
    byte[] bytes;
    int consumed;
    int cost;
  }

  LocalTransport(Socket socket) {
    super(socket);
    network.locals.add(this);
  }

  static void pair(Socket first, Socket second) {
    ((LocalTransport) first.transport).peer = (LocalTransport) second.transport;
    ((LocalTransport) second.transport).peer = (LocalTransport) first.transport;
  }

  private boolean isDatagram() {
    return socket.kind == Socket.DGRAM;
  }

  @Override
  void bind(Task task, Object address) throws IOException {
    Errno.require(key == null, EINVAL);
    String wanted =
        address.equals("") ? "\0" + Integer.toHexString(task.instance.nextId()) : (String) address;
    if (Addresses.isPath(wanted)) {
      // Only the host can make a socket's file, and only by binding to it.
      try (ServerSocketChannel maker = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
        key = SocketFiles.create(task, wanted, maker);
      }
    } else {
      Errno.require(!network.names.containsKey(wanted), EADDRINUSE);
      key = wanted;
    }
    name = wanted;
    network.names.put(key, this);
  }

  private LocalTransport find(Task task, String address) throws IOException {
    Object found = address;
    if (Addresses.isPath(address)) {
      try (Lookup lookup = new Lookup(task)) {
        found = SocketFiles.find(lookup, address).key();
      }
    }
    LocalTransport target = network.names.get(found);
    Errno.require(target != null, ECONNREFUSED);
    Errno.require(target.socket.kind == socket.kind, EPROTOTYPE);
    return target;
  }

  @Override
  void listen(int length) {
    Errno.require(!isDatagram(), EOPNOTSUPP);
    Errno.require(key != null && peer == null, EINVAL);
    listening = true;
    backlog = Math.max(0, Math.min(length, StreamTransport.LONGEST_BACKLOG));
  }

  @Override
  int connect(Task task, Object address) throws IOException {
    if (isDatagram()) {
      peer = address == null ? null : find(task, (String) address);
      return 0;
    }
    Errno.require(address != null && !listening, EINVAL);
    Errno.require(peer == null, EISCONN);
    LocalTransport target = find(task, (String) address);
    Errno.require(target.listening, ECONNREFUSED);
    if (target.connections.size() > target.backlog) {
      target.queue.add(task);
      return -EAGAIN;
    }
    Socket other = new Socket(network, socket.family, socket.kind);
    pair(socket, other);
    peer.name = target.name;
    target.connections.add(other);
    target.changed();
    return 0;
  }

  @Override
  Socket accept() {
    queue.wakeAll();
    return connections.poll();
  }

  private void changed() {
    socket.noteActivity();
    queue.wakeAll();
  }

  @Override
  int send(Task task, Message message, byte[] buffer, int offset, int length) throws IOException {
    boolean stream = socket.kind == Socket.STREAM;
    LocalTransport target =
        isDatagram() && message.address != null ? find(task, (String) message.address) : peer;
    Errno.require(target != null, ENOTCONN);
    Errno.require(stream || length <= CAPACITY, EMSGSIZE);
    if (writeShut || target.readShut || target.closed) {
      return isDatagram() && target.closed ? -ECONNREFUSED : -EPIPE;
    }
    congested = target.load >= CAPACITY ? target : null;
    if (congested != null || (stream && length == 0)) {
      return congested != null ? -EAGAIN : 0;
    }
    Packet packet = new Packet();
    packet.bytes =
        Arrays.copyOfRange(
            buffer, offset, offset + (stream ? Math.min(length, STREAM_PACKET) : length));
    packet.cost = packet.bytes.length + OVERHEAD * (1 + message.files.size());
    packet.message.address = name.isEmpty() ? null : name;
    packet.message.files.addAll(message.files);
    message.files.clear();
    target.packets.add(packet);
    target.load += packet.cost;
    target.changed();
    return packet.bytes.length;
  }

  private boolean peerIsDone() {
    return !isDatagram() && peer != null && (peer.closed || peer.writeShut);
  }

  @Override
  int receive(Message message, byte[] buffer, int offset, int length) {
    Errno.require(isDatagram() || peer != null, listening ? EINVAL : ENOTCONN);
    if (packets.isEmpty()) {
      return readShut || peerIsDone() ? 0 : -EAGAIN;
    } else if (socket.kind != Socket.STREAM) {
      Packet packet = packets.peek();
      consume(message, packet, packet.bytes.length);
      return message.deliver(packet.bytes, packet.message.address, buffer, offset, length);
    }
    int done = 0;
    for (Packet packet : message.peek ? packets : new ArrayList<>(packets)) {
      int count = Math.min(length - done, packet.bytes.length - packet.consumed);
      if (count == 0 || !message.files.isEmpty()) {
        break;
      }
      System.arraycopy(packet.bytes, packet.consumed, buffer, offset + done, count);
      consume(message, packet, count);
      done += count;
    }
    return done;
  }

  private void consume(Message message, Packet packet, int count) {
    if (!message.peek) {
      message.files.addAll(packet.message.files);
      packet.message.files.clear();
      packet.consumed += count;
      if (packet.consumed == packet.bytes.length) {
        load -= packets.poll().cost;
        queue.wakeAll();
      }
    }
  }

  @Override
  int poll(Task waiter, int wanted) {
    LocalTransport target = peer != null ? peer : congested;
    if (listening) {
      return connections.isEmpty() ? 0 : POLLIN;
    } else if (target != null && (wanted & POLLOUT) != 0) {
      target.queue.add(waiter);
    }
    boolean hungUp =
        !isDatagram() && (peer == null || peer.closed || (peer.writeShut && writeShut));
    return (packets.isEmpty() ? 0 : POLLIN)
        | (target == null || target.load < CAPACITY || target.readShut || writeShut ? POLLOUT : 0)
        | (peerIsDone() ? POLLIN | POLLRDHUP : 0)
        | (hungUp ? POLLHUP : 0);
  }

  @Override
  int available() {
    int total = 0;
    for (Packet packet : packets) {
      total += packet.bytes.length - packet.consumed;
      if (isDatagram()) {
        break;
      }
    }
    return total;
  }

  @Override
  Object localAddress() {
    return name;
  }

  @Override
  Object peerAddress() {
    return peer == null ? null : peer.name;
  }

  @Override
  void finishWriting() {
    if (peer != null) {
      peer.changed();
    }
  }

  @Override
  void close() throws IOException {
    closed = true;
    network.locals.remove(this);
    network.names.remove(key, this);
    while (!packets.isEmpty()) {
      packets.poll().message.discardFiles();
    }
    while (!connections.isEmpty()) {
      connections.poll().transport.close();
    }
    load = 0;
    changed();
    finishWriting();
  }
}
