package dev.nestedvm.kernel.net;

import static dev.nestedvm.kernel.Errno.EINVAL;
import static dev.nestedvm.kernel.Errno.ENOPROTOOPT;

import dev.nestedvm.kernel.Call;
import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.system.Clocks;
import dev.nestedvm.machine.Memory;
import java.io.IOException;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.nio.channels.NetworkChannel;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * getsockopt(2) and setsockopt(2). Options are kept here until there is a channel to put them on.
 */
final class SocketOptions {
  private static final int SOL_SOCKET = 0xffff << 16;
  private static final int IP = 0;
  private static final int TCP = 6 << 16;
  private static final int IPV6 = 41 << 16;
  private static final int SO_LINGER = SOL_SOCKET | 0x80;
  private static final int SO_SNDTIMEO = SOL_SOCKET | 0x1005;
  private static final int SO_RCVTIMEO = SOL_SOCKET | 0x1006;
  private static final int SO_ERROR = SOL_SOCKET | 0x1007;
  private static final int SO_TYPE = SOL_SOCKET | 0x1008;
  private static final int SO_ACCEPTCONN = SOL_SOCKET | 0x1009;
  private static final int SO_DOMAIN = SOL_SOCKET | 0x1029;
  private static final int SO_RCVTIMEO_NEW = SOL_SOCKET | 66;
  private static final int SO_SNDTIMEO_NEW = SOL_SOCKET | 67;
  private static final int SO_SNDBUF = SOL_SOCKET | 0x1001;
  private static final int SO_RCVBUF = SOL_SOCKET | 0x1002;
  private static final int TCP_KEEPCNT = TCP | 6;
  private static final int IP_RECVERR = IP | 11;
  private static final int IPV6_RECVERR = IPV6 | 25;
  private static final int IPV6_V6ONLY = IPV6 | 26;
  private static final int USUAL_BUFFER = 208 << 10;

  private static final Map<Integer, SocketOption<Boolean>> SWITCHES =
      Map.of(
          SOL_SOCKET | 0x4, StandardSocketOptions.SO_REUSEADDR,
          SOL_SOCKET | 0x8, StandardSocketOptions.SO_KEEPALIVE,
          SOL_SOCKET | 0x20, StandardSocketOptions.SO_BROADCAST,
          SOL_SOCKET | 0x200, StandardSocketOptions.SO_REUSEPORT,
          TCP | 1, StandardSocketOptions.TCP_NODELAY);

  private static final Map<Integer, SocketOption<Integer>> AMOUNTS =
      Map.of(
          SO_SNDBUF,
          StandardSocketOptions.SO_SNDBUF,
          SO_RCVBUF,
          StandardSocketOptions.SO_RCVBUF,
          SO_LINGER,
          StandardSocketOptions.SO_LINGER,
          IP | 1,
          StandardSocketOptions.IP_TOS);

  /** Those of jdk.net, by name, since that module may be absent. */
  private static final Map<Integer, String> EXTENDED =
      Map.of(TCP | 4, "TCP_KEEPIDLE", TCP | 5, "TCP_KEEPINTERVAL", TCP_KEEPCNT, "TCP_KEEPCOUNT");

  /** TCP_CORK and TCP_QUICKACK only say when packets should go. */
  private static final Set<Integer> HINTS = Set.of(TCP | 3, TCP | 12);

  private final Socket socket;
  private final Map<Integer, Integer> values = new HashMap<>();
  private long sendTimeout;
  private long receiveTimeout;

  SocketOptions(Socket socket) {
    this.socket = socket;
  }

  void inherit(SocketOptions listener) {
    values.putAll(listener.values);
    sendTimeout = listener.sendTimeout;
    receiveTimeout = listener.receiveTimeout;
  }

  long timeout(boolean writing) {
    return writing ? sendTimeout : receiveTimeout;
  }

  void applyTo(NetworkChannel channel) throws IOException {
    for (Map.Entry<Integer, Integer> entry : values.entrySet()) {
      SocketOption<Boolean> asSwitch = SWITCHES.get(entry.getKey());
      SocketOption<Integer> asAmount = AMOUNTS.get(entry.getKey());
      if (asSwitch != null && channel.supportedOptions().contains(asSwitch)) {
        channel.setOption(asSwitch, entry.getValue() != 0);
      } else if (asAmount != null && channel.supportedOptions().contains(asAmount)) {
        channel.setOption(asAmount, entry.getValue());
      } else if (EXTENDED.containsKey(entry.getKey())) {
        for (SocketOption<?> option : channel.supportedOptions()) {
          if (option.name().equals(EXTENDED.get(entry.getKey()))) {
            apply(channel, option, entry.getValue());
          }
        }
      }
    }
  }

  private static <T> void apply(NetworkChannel channel, SocketOption<T> option, Object value)
      throws IOException {
    channel.setOption(option, option.type().cast(value));
  }

  private static boolean isKept(int option) {
    return SWITCHES.containsKey(option) || AMOUNTS.containsKey(option) || HINTS.contains(option);
  }

  private static int option(Call call) {
    Errno.require((call.a1 | call.a2) >>> 16 == 0, ENOPROTOOPT);
    return call.a1 << 16 | call.a2;
  }

  int set(Call call, int address, int length) throws IOException {
    int option = option(call);
    Errno.require(length >= 4, EINVAL);
    int value = call.memory.getInt(address);
    switch (option) {
      case SO_SNDTIMEO, SO_SNDTIMEO_NEW -> sendTimeout = readTimeout(call, option, address);
      case SO_RCVTIMEO, SO_RCVTIMEO_NEW -> receiveTimeout = readTimeout(call, option, address);
      case SO_LINGER -> values.put(option, value == 0 ? -1 : call.memory.getInt(address + 4));
      case SO_SNDBUF, SO_RCVBUF -> values.put(option, Math.max(value, 1));
      // A connected socket reports errors anyway, and glibc's resolver insists on setting these.
      case IP_RECVERR, IPV6_RECVERR -> values.put(option, value);
      // Java's IPv6 sockets always take IPv4 too.
      case IPV6_V6ONLY -> Errno.require(value == 0, ENOPROTOOPT);
      default -> {
        if (EXTENDED.containsKey(option)) {
          Errno.require(
              value > 0 && value <= (option == TCP_KEEPCNT ? Byte.MAX_VALUE : Short.MAX_VALUE),
              EINVAL);
          values.put(option, value);
        } else {
          Errno.require(isKept(option), ENOPROTOOPT);
          values.put(option, AMOUNTS.containsKey(option) ? value & 0xff : value != 0 ? 1 : 0);
        }
      }
    }
    if (socket.transport.channel() != null) {
      applyTo(socket.transport.channel());
    }
    return 0;
  }

  private static long readTimeout(Call call, int option, int address) {
    if (option == SO_SNDTIMEO || option == SO_RCVTIMEO) {
      return Clocks.getTimeval(call, address);
    }
    long seconds = Math.min(call.memory.getLong(address), Integer.MAX_VALUE);
    int micros = (int) call.memory.getLong(address + 8);
    Errno.require(seconds >= 0 && micros >= 0, EINVAL);
    return seconds * Clocks.SECOND + micros * 1000L;
  }

  int get(Call call, int address, int lengthAddress) throws IOException {
    int option = option(call);
    Memory out = new Memory(0, new byte[16], call.memory.bigEndian());
    long timeout = timeout(option == SO_SNDTIMEO || option == SO_SNDTIMEO_NEW);
    int size = 8;
    switch (option) {
      case SO_SNDTIMEO, SO_RCVTIMEO -> {
        out.putInt(0, (int) (timeout / Clocks.SECOND));
        out.putInt(4, (int) (timeout % Clocks.SECOND / 1000));
      }
      case SO_SNDTIMEO_NEW, SO_RCVTIMEO_NEW -> {
        out.putLong(0, timeout / Clocks.SECOND);
        out.putLong(8, timeout % Clocks.SECOND / 1000);
        size = 16;
      }
      case SO_LINGER -> {
        out.putInt(0, values.getOrDefault(option, -1) >= 0 ? 1 : 0);
        out.putInt(4, Math.max(0, values.getOrDefault(option, 0)));
      }
      default -> {
        out.putInt(0, number(option));
        size = 4;
      }
    }
    int length = Math.min(size, call.memory.getInt(lengthAddress));
    Errno.require(length >= 0, EINVAL);
    call.memory.put(address, out.bytes(), 0, length);
    call.memory.putInt(lengthAddress, length);
    return 0;
  }

  private int number(int option) throws IOException {
    return switch (option) {
      case SO_ERROR -> {
        socket.poll(null, 0);
        yield socket.transport.takeError();
      }
      case SO_TYPE -> socket.kind;
      case SO_DOMAIN -> socket.family;
      case SO_ACCEPTCONN -> socket.transport.listening ? 1 : 0;
      case SO_SNDBUF, SO_RCVBUF -> values.getOrDefault(option, USUAL_BUFFER);
      case IP_RECVERR, IPV6_RECVERR, IPV6_V6ONLY -> values.getOrDefault(option, 0);
      default -> {
        Errno.require(isKept(option) || values.containsKey(option), ENOPROTOOPT);
        yield values.getOrDefault(option, 0);
      }
    };
  }
}
