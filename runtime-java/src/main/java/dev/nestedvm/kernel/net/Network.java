package dev.nestedvm.kernel.net;

import static dev.nestedvm.kernel.Errno.EACCES;

import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.Instance;
import dev.nestedvm.kernel.Settings;
import dev.nestedvm.kernel.WaitQueue;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** What an instance's sockets share: its grants, its Unix names, and the selectors. */
public final class Network implements Closeable {
  final Settings settings;

  /** The in-kernel sockets that are bound, by abstract name or by the key of their file. */
  final Map<Object, LocalTransport> names = new HashMap<>();

  /** Every open in-kernel socket. Some may be held only by messages that nobody will read. */
  final Set<LocalTransport> locals = new HashSet<>();

  /** Keeps the watching thread out of its selector while a closed channel is flushed from it. */
  private final Object gate = new Object();

  private final Instance instance;

  /** When {@link #probe} last looked, as an {@link Instance#moment}. */
  private long probed = -1;

  /** Answers whether a channel is ready now. It stays interested in what it found not to be. */
  private Selector probe;

  /** Has a thread, which wakes the tasks that wait. */
  private Selector watcher;

  public Network(Instance instance) {
    this.instance = instance;
    settings = instance.settings;
  }

  boolean allowsAnything() {
    return settings.hostNetwork || !settings.network.isEmpty();
  }

  boolean allows(InetSocketAddress address) {
    for (Grant grant : settings.network) {
      if (grant.covers(address)) {
        return true;
      }
    }
    return settings.hostNetwork;
  }

  /** Checks a local address. Asking for any address and port is what every client does anyway. */
  void checkBind(InetSocketAddress address) {
    boolean unspecific = address.getPort() == 0 && address.getAddress().isAnyLocalAddress();
    Errno.require(unspecific || allows(address), EACCES);
  }

  /**
   * Which of {@code operations} are ready. For the others, {@code queue} is woken when they are.
   */
  int ready(SelectableChannel channel, int operations, WaitQueue queue) throws IOException {
    if (probe == null) {
      start();
    }
    int ready = probe(channel, operations);
    int awaited = operations & ~ready;
    if (awaited != 0) {
      SelectionKey watched = channel.keyFor(watcher);
      if (watched == null || (watched.interestOps() & awaited) != awaited) {
        (watched != null ? watched : channel.register(watcher, 0, queue)).interestOpsOr(awaited);
        watcher.wakeup();
      }
    }
    return ready;
  }

  /** One question to the host covers all the idle channels of a poll. */
  private int probe(SelectableChannel channel, int operations) throws IOException {
    SelectionKey key = channel.keyFor(probe);
    if (probed == instance.moment
        && key != null
        && (key.interestOps() & operations) == operations) {
      return 0;
    }
    key = channel.register(probe, operations);
    probe.selectNow();
    probed = instance.moment;
    int ready = probe.selectedKeys().contains(key) ? key.readyOps() : 0;
    forgetReady();
    return ready;
  }

  private void forgetReady() {
    for (SelectionKey key : probe.selectedKeys()) {
      if (key.isValid()) {
        key.interestOps(0);
      }
    }
    probe.selectedKeys().clear();
  }

  private void start() throws IOException {
    watcher = Selector.open();
    probe = Selector.open();
    Thread thread = new Thread(this::watch, "nestedvm-sockets");
    thread.setDaemon(true);
    thread.start();
  }

  private void watch() {
    try {
      while (true) {
        Selector selector;
        synchronized (gate) {
          selector = watcher;
        }
        selector.select(Network::wake);
      }
    } catch (ClosedSelectorException e) {
      // The instance has ended.
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void wake(SelectionKey key) {
    try {
      key.interestOps(0);
    } catch (CancelledKeyException e) {
      // The socket has been closed, which its waiters should hear too.
    }
    ((WaitQueue) key.attachment()).wakeAll();
  }

  /** Closes a channel at once. Java would keep its port until both selectors had next run. */
  void close(SelectableChannel channel) throws IOException {
    boolean registered = channel.isRegistered();
    channel.close();
    if (registered && probe.isOpen()) {
      probe.selectNow();
      forgetReady();
      synchronized (gate) {
        watcher.wakeup().selectNow(Network::wake);
      }
    }
  }

  @Override
  public void close() throws IOException {
    for (LocalTransport local : new ArrayList<>(locals)) {
      local.close();
    }
    if (probe != null) {
      probe.close();
      watcher.close();
    }
  }
}
