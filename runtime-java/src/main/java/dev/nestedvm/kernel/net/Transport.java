package dev.nestedvm.kernel.net;

import static dev.nestedvm.kernel.Errno.EOPNOTSUPP;

import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.WaitQueue;
import java.io.IOException;
import java.nio.channels.NetworkChannel;
import java.nio.channels.SelectableChannel;

/** What carries a socket's traffic. Nothing here waits: it gives EAGAIN or EINPROGRESS instead. */
abstract class Transport {
  final Socket socket;
  final Network network;
  final WaitQueue queue = new WaitQueue();

  /** What SO_ERROR is to report. */
  int error;

  boolean listening;
  boolean readShut;
  boolean writeShut;

  Transport(Socket socket) {
    this.socket = socket;
    this.network = socket.network;
  }

  abstract void bind(Task task, Object address) throws IOException;

  /** Returns zero or a negated error number. */
  abstract int connect(Task task, Object address) throws IOException;

  void listen(int backlog) throws IOException {
    throw new Errno(EOPNOTSUPP);
  }

  /** The next connection, or null. */
  Socket accept() throws IOException {
    throw new Errno(EOPNOTSUPP);
  }

  abstract int send(Task task, Message message, byte[] buffer, int offset, int length)
      throws IOException;

  abstract int receive(Message message, byte[] buffer, int offset, int length) throws IOException;

  abstract int poll(Task waiter, int wanted) throws IOException;

  abstract int available() throws IOException;

  abstract Object localAddress() throws IOException;

  /** Null if there is no peer. */
  abstract Object peerAddress() throws IOException;

  /** Acts on {@link #writeShut}. */
  void finishWriting() throws IOException {}

  /** The host's socket, if there is one yet. */
  NetworkChannel channel() {
    return null;
  }

  abstract void close() throws IOException;

  final int takeError() {
    int taken = error;
    error = 0;
    return taken;
  }

  /** Readies a new channel of the host's for use. */
  final <T extends SelectableChannel & NetworkChannel> T prepare(T channel) throws IOException {
    channel.configureBlocking(false);
    socket.options.applyTo(channel);
    return channel;
  }
}
