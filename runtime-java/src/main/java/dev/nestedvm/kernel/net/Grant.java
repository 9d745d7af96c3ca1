package dev.nestedvm.kernel.net;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Objects;

/** Permission to use the addresses of one host, on one port or on all. */
public final class Grant {
  public static final int ANY_PORT = 0;

  final String host;
  final List<InetAddress> addresses;
  private final int port;

  /** Looks the host up, once and for all. */
  public Grant(String host, int port) {
    try {
      this.addresses = List.of(InetAddress.getAllByName(Objects.requireNonNull(host)));
    } catch (UnknownHostException e) {
      throw new IllegalArgumentException("cannot find the host '" + host + "'", e);
    }
    this.host = host;
    this.port = port;
  }

  boolean covers(InetSocketAddress address) {
    return (port == ANY_PORT || port == address.getPort())
        && addresses.contains(address.getAddress());
  }
}
