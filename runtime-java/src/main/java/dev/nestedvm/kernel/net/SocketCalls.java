package dev.nestedvm.kernel.net;

import static dev.nestedvm.kernel.Errno.EACCES;
import static dev.nestedvm.kernel.Errno.EAFNOSUPPORT;
import static dev.nestedvm.kernel.Errno.EAGAIN;
import static dev.nestedvm.kernel.Errno.EINPROGRESS;
import static dev.nestedvm.kernel.Errno.EINTR;
import static dev.nestedvm.kernel.Errno.EINVAL;
import static dev.nestedvm.kernel.Errno.ENOTCONN;
import static dev.nestedvm.kernel.Errno.ENOTSOCK;
import static dev.nestedvm.kernel.Errno.EOPNOTSUPP;
import static dev.nestedvm.kernel.Errno.EPROTONOSUPPORT;
import static dev.nestedvm.kernel.Errno.ESOCKTNOSUPPORT;
import static dev.nestedvm.kernel.io.OpenFlags.O_CLOEXEC;
import static dev.nestedvm.kernel.io.OpenFlags.O_NONBLOCK;
import static dev.nestedvm.kernel.io.PollEvents.POLLIN;
import static dev.nestedvm.kernel.io.PollEvents.POLLOUT;

import dev.nestedvm.kernel.Call;
import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.io.Transfer;
import dev.nestedvm.kernel.system.Clocks;
import java.io.IOException;
import java.nio.channels.UnsupportedAddressTypeException;

/** socket(2) and the calls on a socket. */
public final class SocketCalls {
  private static final int CREATION_FLAGS = O_NONBLOCK | O_CLOEXEC;
  private static final int IPPROTO_TCP = 6;
  private static final int IPPROTO_UDP = 17;
  private static final int SHUT_RD = 0;
  private static final int SHUT_WR = 1;
  private static final int SHUT_RDWR = 2;
  private static final int MMSGHDR_SIZE = 32;
  private static final int MMSGHDR_LENGTH = 28;
  private static final int MSG_WAITFORONE = 0x10000;

  private SocketCalls() {}

  public static int serve(Call call) throws IOException {
    if (call.name.equals("socket")) {
      return call.process.descriptors.add(create(call), call.a1);
    } else if (call.name.equals("socketpair")) {
      return createPair(call);
    }
    Errno.require(call.file(call.a0) instanceof Socket, ENOTSOCK);
    Socket socket = (Socket) call.file(call.a0);
    call.task.hold(socket);
    try {
      return serve(call, socket);
    } catch (UnsupportedAddressTypeException e) {
      return -EAFNOSUPPORT;
    } finally {
      call.task.letGo();
    }
  }

  private static int serve(Call call, Socket socket) throws IOException {
    switch (call.name) {
      case "bind":
        Object address = Addresses.read(call, socket.family, call.a1, call.a2);
        Errno.require(address != null, EAFNOSUPPORT);
        socket.transportFor(address).bind(call.task, address);
        return 0;
      case "listen":
        socket.transport.listen(call.a1);
        return 0;
      case "accept":
        return accept(call, socket, 0);
      case "accept4":
        return accept(call, socket, call.a3);
      case "connect":
        return connect(call, socket, Addresses.read(call, socket.family, call.a1, call.a2));
      case "getsockname":
        Addresses.write(call, socket.family, socket.transport.localAddress(), call.a1, call.a2);
        return 0;
      case "getpeername":
        Errno.require(socket.transport.peerAddress() != null, ENOTCONN);
        Addresses.write(call, socket.family, socket.transport.peerAddress(), call.a1, call.a2);
        return 0;
      case "getsockopt":
        return socket.options.get(call, call.a3, call.arg(4));
      case "setsockopt":
        return socket.options.set(call, call.a3, call.arg(4));
      case "shutdown":
        return shutDown(socket.transport, call.a1);
      case "send":
        return new MessageTransfer(call, socket, true, call.a3).send(0, 0);
      case "sendto":
        return new MessageTransfer(call, socket, true, call.a3).send(call.arg(4), call.arg(5));
      case "sendmsg":
        return new MessageTransfer(call, socket, true, call.a2).sendMessage(call.a1);
      case "sendmmsg":
        return sendSeveral(call, socket);
      case "recv":
        return new MessageTransfer(call, socket, false, call.a3).receive(0, 0);
      case "recvfrom":
        return new MessageTransfer(call, socket, false, call.a3).receive(call.arg(4), call.arg(5));
      case "recvmmsg", "recvmmsg_time64":
        return receiveSeveral(call, socket);
      case "recvmsg":
        return new MessageTransfer(call, socket, false, call.a2).receiveMessage(call.a1);
      default:
        throw call.unserved();
    }
  }

  private static Socket create(Call call) {
    int family = call.a0;
    int kind = call.a1 & ~CREATION_FLAGS;
    Network network = call.task.instance.network();
    boolean unix = family == Addresses.AF_UNIX;
    Errno.require(
        unix || family == Addresses.AF_INET || family == Addresses.AF_INET6, EAFNOSUPPORT);
    Errno.require(unix || network.allowsAnything(), EACCES);
    Errno.require(
        kind == Socket.STREAM || kind == Socket.DGRAM || (unix && kind == Socket.SEQPACKET),
        ESOCKTNOSUPPORT);
    int protocol = unix ? 0 : kind == Socket.STREAM ? IPPROTO_TCP : IPPROTO_UDP;
    Errno.require(call.a2 == 0 || call.a2 == protocol, EPROTONOSUPPORT);
    Socket socket = new Socket(network, family, kind);
    socket.flags |= call.a1 & O_NONBLOCK;
    return socket;
  }

  private static int createPair(Call call) {
    Errno.require(call.a0 == Addresses.AF_UNIX, EOPNOTSUPP);
    call.memory.index(call.a3, 8);
    call.process.descriptors.requireTwoFree();
    Socket first = create(call);
    Socket second = create(call);
    LocalTransport.pair(first, second);
    call.putInts(call.a3, call.process.descriptors.addPair(first, second, call.a1));
    return 0;
  }

  private static int accept(Call call, Socket socket, int flags) throws IOException {
    Errno.requireFlags(flags, CREATION_FLAGS);
    Errno.require(socket.kind != Socket.DGRAM, EOPNOTSUPP);
    long deadline = socket.deadline(false);
    while (true) {
      Errno.require(socket.transport.listening && !socket.transport.readShut, EINVAL);
      call.process.descriptors.nextFree(0);
      socket.noteActivity();
      Socket connection = socket.transport.accept();
      if (connection != null) {
        connection.flags |= flags & O_NONBLOCK;
        connection.retain();
        try {
          if (call.a1 != 0) {
            Addresses.write(
                call, socket.family, connection.transport.peerAddress(), call.a1, call.a2);
          }
          return call.process.descriptors.add(connection, flags);
        } finally {
          connection.abandon();
        }
      }
      Errno.require(
          socket.blocking() && Transfer.await(call.task, socket, POLLIN, deadline), EAGAIN);
    }
  }

  private static int connect(Call call, Socket socket, Object address) throws IOException {
    Transport transport = socket.transportFor(address);
    long deadline = socket.deadline(true);
    int result = transport.connect(call.task, address);
    while (result == -EAGAIN && socket.blocking() && call.task.sleep(deadline, EINTR)) {
      result = transport.connect(call.task, address);
    }
    if (result != -EINPROGRESS || !socket.blocking()) {
      return result;
    }
    while ((socket.poll(call.task, POLLOUT) & POLLOUT) == 0) {
      Errno.require(call.task.sleep(deadline, EINTR), EINPROGRESS);
    }
    return -transport.takeError();
  }

  private static int shutDown(Transport transport, int how) throws IOException {
    Errno.require(how >= SHUT_RD && how <= SHUT_RDWR, EINVAL);
    Errno.require(transport.listening || transport.peerAddress() != null, ENOTCONN);
    transport.readShut |= how != SHUT_WR;
    if (how != SHUT_RD) {
      transport.writeShut = true;
      transport.finishWriting();
    }
    transport.queue.wakeAll();
    return 0;
  }

  private static int sendSeveral(Call call, Socket socket) throws IOException {
    for (int i = 0; i < call.a2; i++) {
      int header = call.a1 + MMSGHDR_SIZE * i;
      int sent = new MessageTransfer(call, socket, true, call.a3).sendMessage(header);
      if (sent < 0) {
        return i > 0 ? i : sent;
      }
      call.memory.putInt(header + MMSGHDR_LENGTH, sent);
    }
    return call.a2;
  }

  /** As on Linux, the time-out is looked at only after each message. */
  private static int receiveSeveral(Call call, Socket socket) {
    long deadline = Clocks.deadline(call, call.arg(4));
    int count = 0;
    while (count < call.a2 && (count == 0 || Clocks.until(deadline) > 0)) {
      int header = call.a1 + MMSGHDR_SIZE * count;
      MessageTransfer transfer = new MessageTransfer(call, socket, false, call.a3);
      transfer.waits &= count == 0 || (call.a3 & MSG_WAITFORONE) == 0;
      int received = transfer.receiveMessage(header);
      if (received < 0) {
        return count > 0 ? count : received;
      }
      call.memory.putInt(header + MMSGHDR_LENGTH, received);
      count++;
    }
    return count;
  }
}
