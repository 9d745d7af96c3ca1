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

  /** Answers whether a channel is ready now. */
  private Selector probe;

  /** Has a thread, which wakes the tasks that wait. */
  private Selector watcher;

  public Network(Instance instance) {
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
    SelectionKey key = channel.register(probe, operations);
    int ready = probe.selectNow() > 0 ? key.readyOps() : 0;
    probe.selectedKeys().clear();
    key.interestOps(0);
    if (ready != operations) {
      SelectionKey watched = channel.keyFor(watcher);
      (watched != null ? watched : channel.register(watcher, 0, queue))
          .interestOpsOr(operations & ~ready);
      watcher.wakeup();
    }
    return ready;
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
