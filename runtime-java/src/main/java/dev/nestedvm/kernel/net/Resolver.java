package dev.nestedvm.kernel.net;

import static dev.nestedvm.kernel.Errno.EINVAL;

import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.Settings;
import dev.nestedvm.kernel.Task;
import java.io.File;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A name server inside the kernel, for guests that cannot see the host's configuration. It answers
 * address queries from Java's resolver, and only for the names that the guest has been granted.
 */
public final class Resolver {
  public static final String HOSTS = "127.0.0.1 localhost\n::1 localhost\n";
  public static final String CONFIGURATION = "nameserver 127.53.53.53\n";

  private static final byte[] ADDRESS = {127, 53, 53, 53};
  private static final int PORT = 53;
  private static final int HEADER = 12;
  private static final int LARGEST_REPLY = 512;
  private static final short TYPE_A = 1;
  private static final short TYPE_AAAA = 28;
  private static final int RESPONSE = 0x8180;
  private static final int NO_SUCH_NAME = 3;

  private Resolver() {}

  /** Whether guests with these settings are pointed at this server. */
  public static boolean serves(Settings settings) {
    return settings.hostFiles
        ? File.separatorChar != '/'
        : settings.hostNetwork || !settings.network.isEmpty();
  }

  static boolean isAt(Settings settings, InetSocketAddress address) {
    return serves(settings)
        && address.getPort() == PORT
        && Arrays.equals(address.getAddress().getAddress(), ADDRESS);
  }

  /** The reply to a query, as RFC 1035 lays it out; EINVAL if it is not one. */
  static byte[] answer(Task task, byte[] query) {
    List<String> labels = new ArrayList<>();
    int at = HEADER;
    while (at < query.length && query[at] > 0 && at + query[at] < query.length) {
      labels.add(new String(query, at + 1, query[at], StandardCharsets.ISO_8859_1));
      at += query[at] + 1;
    }
    int end = at + 5;
    Errno.require(end <= Math.min(query.length, LARGEST_REPLY), EINVAL);
    short type = ByteBuffer.wrap(query).getShort(at + 1);
    List<InetAddress> addresses = lookUp(task, String.join(".", labels));
    ByteBuffer reply = ByteBuffer.allocate(LARGEST_REPLY).put(query, 0, end);
    short answers = 0;
    for (InetAddress address : addresses) {
      byte[] bytes = address.getAddress();
      if (type == (bytes.length == 4 ? TYPE_A : TYPE_AAAA)
          && reply.remaining() >= 12 + bytes.length) {
        // A pointer to the question's name, the type, class IN, and no time to live.
        reply.putShort((short) (0xc000 | HEADER)).putShort(type).putShort((short) 1).putInt(0);
        reply.putShort((short) bytes.length).put(bytes);
        answers++;
      }
    }
    reply.putShort(2, (short) (addresses.isEmpty() ? RESPONSE | NO_SUCH_NAME : RESPONSE));
    reply.putShort(6, answers).putInt(8, 0);
    return Arrays.copyOf(reply.array(), reply.position());
  }

  private static List<InetAddress> lookUp(Task task, String name) {
    Settings settings = task.instance.settings;
    for (Grant grant : settings.network) {
      if (grant.host.equalsIgnoreCase(name)) {
        return grant.addresses;
      }
    }
    if (!settings.hostNetwork) {
      return List.of();
    }
    task.enterHost();
    try {
      return List.of(InetAddress.getAllByName(name));
    } catch (UnknownHostException e) {
      return List.of();
    } finally {
      task.leaveHost();
    }
  }
}
