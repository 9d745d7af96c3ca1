package dev.nestedvm.kernel.net;

import static dev.nestedvm.kernel.Errno.EAFNOSUPPORT;
import static dev.nestedvm.kernel.Errno.EINVAL;

import dev.nestedvm.kernel.Call;
import dev.nestedvm.kernel.Errno;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;

/**
 * The layouts of struct sockaddr. In the kernel an Internet address is an {@link
 * InetSocketAddress}, and a Unix one a string: empty if unnamed, led by a zero if abstract.
 */
final class Addresses {
  static final int AF_UNSPEC = 0;
  static final int AF_UNIX = 1;
  static final int AF_INET = 2;
  static final int AF_INET6 = 10;

  private static final int LARGEST_UNIX = 110;

  private Addresses() {}

  /** Returns null for AF_UNSPEC. */
  static Object read(Call call, int family, int address, int length) throws IOException {
    Errno.require(length >= 2 && length <= 128, EINVAL);
    int given = call.memory.getShort(address);
    if (given == AF_UNSPEC) {
      return null;
    }
    Errno.require(given == family, family == AF_UNIX ? EINVAL : EAFNOSUPPORT);
    ByteBuffer bytes = ByteBuffer.wrap(call.memory.getBytes(address, length));
    if (family == AF_UNIX) {
      Errno.require(length <= LARGEST_UNIX, EINVAL);
      String name = new String(bytes.array(), 2, length - 2, StandardCharsets.ISO_8859_1);
      return name.indexOf(0) > 0 ? name.substring(0, name.indexOf(0)) : name;
    }
    Errno.require(length >= (family == AF_INET ? 16 : 24), EINVAL);
    byte[] host = new byte[family == AF_INET ? 4 : 16];
    bytes.get(family == AF_INET ? 4 : 8, host);
    int scope = family == AF_INET6 && length >= 28 ? call.memory.getInt(address + 24) : 0;
    return new InetSocketAddress(
        scope > 0 ? Inet6Address.getByAddress(null, host, scope) : InetAddress.getByAddress(host),
        bytes.getChar(2));
  }

  /** Stores an address where there is the room that {@code lengthAddress} tells and is told. */
  static void write(Call call, int family, Object value, int address, int lengthAddress) {
    int room = call.memory.getInt(lengthAddress);
    Errno.require(room >= 0, EINVAL);
    byte[] bytes = value == null ? new byte[0] : encode(call, family, value);
    if (Math.min(room, bytes.length) > 0) {
      call.memory.put(address, bytes, 0, Math.min(room, bytes.length));
    }
    call.memory.putInt(lengthAddress, bytes.length);
  }

  private static byte[] encode(Call call, int family, Object value) {
    ByteOrder order = call.memory.bigEndian() ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
    if (value instanceof String name) {
      ByteBuffer bytes = ByteBuffer.allocate(2 + name.length() + (isPath(name) ? 1 : 0));
      return bytes.order(order).putShort((short) family).put(Call.bytes(name)).array();
    }
    InetSocketAddress inet = (InetSocketAddress) value;
    byte[] host = inet.getAddress().getAddress();
    ByteBuffer bytes = ByteBuffer.allocate(family == AF_INET ? 16 : 28);
    bytes.putChar(2, (char) inet.getPort()).order(order).putShort(0, (short) family);
    if (inet.getAddress().isAnyLocalAddress()) {
      return bytes.array();
    } else if (family == AF_INET) {
      return bytes.put(4, host).array();
    } else if (inet.getAddress() instanceof Inet6Address six) {
      return bytes.put(8, host).putInt(24, six.getScopeId()).array();
    }
    return bytes.putShort(18, (short) 0xffff).put(20, host).array();
  }

  static boolean isPath(String name) {
    return !name.isEmpty() && name.charAt(0) != 0;
  }

  /** The address of a socket that is not bound. */
  static Object unbound(int family) {
    return family == AF_UNIX ? "" : new InetSocketAddress(0);
  }

  /** An Internet address to send to. Linux takes the wildcard to mean this machine. */
  static InetSocketAddress destination(int family, Object value) throws IOException {
    InetSocketAddress address = (InetSocketAddress) value;
    return address.getAddress().isAnyLocalAddress()
        ? new InetSocketAddress(
            InetAddress.getByName(family == AF_INET ? "127.0.0.1" : "::1"), address.getPort())
        : address;
  }
}
