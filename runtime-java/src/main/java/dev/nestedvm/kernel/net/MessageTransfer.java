package dev.nestedvm.kernel.net;

import static dev.nestedvm.kernel.Errno.EAGAIN;
import static dev.nestedvm.kernel.Errno.EINVAL;
import static dev.nestedvm.kernel.Errno.EOPNOTSUPP;
import static dev.nestedvm.kernel.io.OpenFlags.O_CLOEXEC;

import dev.nestedvm.kernel.Call;
import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.io.Transfer;
import dev.nestedvm.machine.Memory;
import java.io.IOException;

/** One send(2) or recv(2), in any of their forms. */
final class MessageTransfer extends Transfer {
  private static final int MSG_OOB = 0x1;
  private static final int MSG_PEEK = 0x2;
  private static final int MSG_CTRUNC = 0x8;
  private static final int MSG_TRUNC = 0x20;
  private static final int MSG_DONTWAIT = 0x40;
  private static final int MSG_WAITALL = 0x100;
  private static final int MSG_ERRQUEUE = 0x2000;
  private static final int MSG_NOSIGNAL = 0x4000;
  private static final int MSG_CMSG_CLOEXEC = 0x40000000;
  private static final int SOL_SOCKET = 0xffff;
  private static final int SCM_RIGHTS = 1;
  private static final int CONTROL_HEADER = 12;
  private static final int MOST_FILES = 253;

  private final Call call;
  private final Socket socket;
  private final int flags;
  private final Message message = new Message();

  MessageTransfer(Call call, Socket socket, boolean sending, int flags) {
    super(call, socket, sending, STREAM);
    Errno.require((flags & MSG_OOB) == 0, EOPNOTSUPP);
    Errno.require((flags & MSG_ERRQUEUE) == 0, EAGAIN);
    this.call = call;
    this.socket = socket;
    this.flags = flags;
    message.peek = (flags & MSG_PEEK) != 0;
    waits &= (flags & MSG_DONTWAIT) == 0;
    signals = (flags & MSG_NOSIGNAL) == 0;
    completes |= (flags & MSG_WAITALL) != 0 && socket.kind == Socket.STREAM && !message.peek;
  }

  @Override
  protected int attempt(byte[] buffer, int offset, int length) throws IOException {
    return writing
        ? socket.transport.send(task, message, buffer, offset, length)
        : socket.transport.receive(message, buffer, offset, length);
  }

  private void sendTo(int address, int length) throws IOException {
    message.address = address == 0 ? null : Addresses.read(call, socket.family, address, length);
  }

  /** sendto(2). */
  int send(int address, int length) throws IOException {
    sendTo(address, length);
    return range(call.a1, call.a2);
  }

  /** recvfrom(2). */
  int receive(int address, int lengthAddress) {
    int count = range(call.a1, call.a2);
    message.discardFiles();
    return received(count, address, lengthAddress);
  }

  private int received(int count, int address, int lengthAddress) {
    if (count >= 0 && address != 0) {
      Addresses.write(call, socket.family, message.address, address, lengthAddress);
    }
    return count >= 0 && (flags & MSG_TRUNC) != 0 ? Math.max(count, message.size) : count;
  }

  /** sendmsg(2), given a struct msghdr. */
  int sendMessage(int header) throws IOException {
    Memory memory = call.memory;
    sendTo(memory.getInt(header), memory.getInt(header + 4));
    try {
      readFiles(memory.getInt(header + 16), memory.getInt(header + 20));
      return vector(memory.getInt(header + 8), memory.getInt(header + 12));
    } finally {
      message.discardFiles();
    }
  }

  private void readFiles(int control, int size) {
    for (int at = 0; size - at >= CONTROL_HEADER; ) {
      int length = call.memory.getInt(control + at);
      Errno.require(length >= CONTROL_HEADER && length <= size - at, EINVAL);
      Errno.require(
          socket.family == Addresses.AF_UNIX
              && call.memory.getInt(control + at + 4) == SOL_SOCKET
              && call.memory.getInt(control + at + 8) == SCM_RIGHTS,
          EINVAL);
      for (int i = CONTROL_HEADER; i + 4 <= length; i += 4) {
        Errno.require(message.files.size() < MOST_FILES, EINVAL);
        message.files.add(call.file(call.memory.getInt(control + at + i)).retain());
      }
      at += (length + 3) & -4;
    }
  }

  /** recvmsg(2), given a struct msghdr. */
  int receiveMessage(int header) {
    Memory memory = call.memory;
    try {
      int count = vector(memory.getInt(header + 8), memory.getInt(header + 12));
      if (count >= 0) {
        int passed = writeFiles(memory.getInt(header + 16), memory.getInt(header + 20));
        int lost =
            (passed < message.files.size() ? MSG_CTRUNC : 0)
                | (message.size > count ? MSG_TRUNC : 0);
        call.putInts(header + 20, passed == 0 ? 0 : CONTROL_HEADER + 4 * passed, lost);
      }
      return received(count, memory.getInt(header), header + 4);
    } finally {
      message.discardFiles();
    }
  }

  private int writeFiles(int control, int size) {
    int count = Math.max(0, Math.min(message.files.size(), (size - CONTROL_HEADER) / 4));
    int descriptorFlags = (flags & MSG_CMSG_CLOEXEC) != 0 ? O_CLOEXEC : 0;
    if (count > 0) {
      call.putInts(control, CONTROL_HEADER + 4 * count, SOL_SOCKET, SCM_RIGHTS);
    }
    for (int i = 0; i < count; i++) {
      int descriptor = call.process.descriptors.add(message.files.get(i), descriptorFlags);
      call.memory.putInt(control + CONTROL_HEADER + 4 * i, descriptor);
    }
    return count;
  }
}
