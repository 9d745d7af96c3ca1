package dev.nestedvm.kernel.net;

import static dev.nestedvm.kernel.io.OpenFlags.O_RDWR;
import static dev.nestedvm.kernel.io.PollEvents.POLLERR;
import static dev.nestedvm.kernel.io.PollEvents.POLLIN;
import static dev.nestedvm.kernel.io.PollEvents.POLLRDHUP;

import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.io.OpenFile;
import dev.nestedvm.kernel.io.Stat;
import dev.nestedvm.kernel.system.Clocks;
import java.io.IOException;
import java.net.ProtocolFamily;
import java.net.StandardProtocolFamily;

/** socket(7). */
final class Socket extends OpenFile {
  static final int DGRAM = 1;
  static final int STREAM = 2;
  static final int SEQPACKET = 5;

  final Network network;
  final int family;
  final int kind;
  final SocketOptions options = new SocketOptions(this);

  /** A Unix stream socket changes to one of the host's when it meets a path. */
  Transport transport;

  Socket(Network network, int family, int kind) {
    super(O_RDWR);
    this.network = network;
    this.family = family;
    this.kind = kind;
    if (family == Addresses.AF_UNIX) {
      transport = new LocalTransport(this);
    } else {
      transport = kind == STREAM ? new StreamTransport(this) : new DatagramTransport(this);
    }
  }

  /** The transport that can bind or connect to an address. */
  Transport transportFor(Object address) throws IOException {
    if (kind == STREAM
        && address instanceof String name
        && Addresses.isPath(name)
        && transport instanceof LocalTransport
        && transport.peerAddress() == null) {
      moveToHost();
    }
    return transport;
  }

  StreamTransport moveToHost() throws IOException {
    transport.close();
    StreamTransport stream = new StreamTransport(this);
    transport = stream;
    return stream;
  }

  ProtocolFamily protocolFamily() {
    return switch (family) {
      case Addresses.AF_INET -> StandardProtocolFamily.INET;
      case Addresses.AF_INET6 -> StandardProtocolFamily.INET6;
      default -> StandardProtocolFamily.UNIX;
    };
  }

  @Override
  public int read(Task task, byte[] buffer, int offset, int length) throws IOException {
    Message message = new Message();
    int count = transport.receive(message, buffer, offset, length);
    message.discardFiles();
    return count;
  }

  @Override
  public int write(Task task, byte[] buffer, int offset, int length) throws IOException {
    return transport.send(task, new Message(), buffer, offset, length);
  }

  @Override
  public int poll(Task waiter, int wanted) throws IOException {
    transport.queue.add(waiter);
    int events = transport.poll(waiter, wanted);
    return events
        | (transport.error != 0 ? POLLERR : 0)
        | (transport.readShut ? POLLIN | POLLRDHUP : 0);
  }

  @Override
  public long deadline(boolean writing) {
    long timeout = options.timeout(writing);
    return timeout == 0 ? Task.FOREVER : Clocks.after(timeout);
  }

  @Override
  public int available() throws IOException {
    return transport.available();
  }

  @Override
  protected int type() {
    return Stat.SOCKET;
  }

  @Override
  protected void close() throws IOException {
    transport.close();
  }
}
