package dev.nestedvm.kernel.fs;

import static dev.nestedvm.kernel.Errno.EAGAIN;
import static dev.nestedvm.kernel.Errno.ENOLCK;

import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.WaitQueue;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The locks on one file, of every guest in the JVM. The host sees the JVM as one owner, who loses
 * them all on closing any descriptor for the file, so closing waits until no locks are left.
 */
public final class FileLocks {
  /** Stands for a lock of another host process, of which nothing more can be learnt. */
  static final HeldLock FOREIGN = new HeldLock(new Object(), 0, HeldLock.FILE_END, true);

  /** The files that have locks, by key, in stripes. A stripe's monitor guards all that is in it. */
  private static final List<Map<Object, FileLocks>> STRIPES = new ArrayList<>();

  static {
    for (int i = 0; i < 16; i++) {
      STRIPES.add(new HashMap<>());
    }
  }

  private final HostLocks host = new HostLocks();
  private final WaitQueue waiters = new WaitQueue();

  /** What has been closed but must stay open, with its access mode. */
  private final Map<Contents, Integer> parked = new HashMap<>();

  private List<HeldLock> held = new ArrayList<>();

  private FileLocks() {}

  private static Map<Object, FileLocks> stripe(Object key) {
    return STRIPES.get(key.hashCode() & 15);
  }

  /** The lock that is in the way of {@code wanted}, or null. */
  static HeldLock test(Object key, HeldLock wanted) throws IOException {
    Map<Object, FileLocks> stripe = stripe(key);
    synchronized (stripe) {
      FileLocks locks = stripe.getOrDefault(key, new FileLocks());
      HeldLock conflict = locks.conflict(wanted);
      return conflict == null && locks.host.obstructs(wanted) ? FOREIGN : conflict;
    }
  }

  /**
   * Takes a lock, in place of its owner's others on the range.
   *
   * @param waiter a task to wake when it is worth trying again, or null
   * @return the lock that is in the way, or null on success
   */
  static HeldLock acquire(Object key, HeldLock wanted, Task waiter) throws IOException {
    Map<Object, FileLocks> stripe = stripe(key);
    synchronized (stripe) {
      stripe.putIfAbsent(key, new FileLocks());
      FileLocks locks = stripe.get(key);
      try {
        HeldLock conflict = locks.conflict(wanted);
        if (conflict != null) {
          locks.waiters.add(waiter);
          return conflict;
        }
        return locks.change(locks.with(wanted), wanted.start, wanted.end) ? null : FOREIGN;
      } finally {
        locks.retireIfUnused(key);
      }
    }
  }

  static void release(Object key, Object owner, long start, long end) throws IOException {
    Map<Object, FileLocks> stripe = stripe(key);
    synchronized (stripe) {
      FileLocks locks = stripe.get(key);
      if (locks != null) {
        try {
          locks.held = locks.without(owner, start, end);
          locks.waiters.wakeAll();
          Errno.require(locks.host.fit(locks.held, start, end), ENOLCK);
        } finally {
          locks.retireIfUnused(key);
        }
      }
    }
  }

  public static void releaseAll(Object key, Object owner) throws IOException {
    try {
      release(key, owner, 0, Long.MAX_VALUE);
    } catch (Errno e) {
      throw new IOException("No locks available", e);
    }
  }

  /** Keeps other host processes from a file that {@code owner} maps; EAGAIN if one is at it. */
  public static void excludeOthers(RegularFile file, Object owner, boolean writes)
      throws IOException {
    HeldLock wanted = new HeldLock(owner, 0, HeldLock.FILE_END, writes).through(file);
    wanted.forMapping = true;
    Errno.require(wanted.contents == null || acquire(file.key, wanted, null) == null, EAGAIN);
  }

  /** Takes the host's locks again, after something that Java does has dropped them. */
  static void restore(Object key) throws IOException {
    Map<Object, FileLocks> stripe = stripe(key);
    synchronized (stripe) {
      FileLocks locks = stripe.get(key);
      if (locks != null) {
        locks.host.releaseAll();
        Errno.require(locks.host.fit(locks.held, 0, Long.MAX_VALUE), ENOLCK);
      }
    }
  }

  /** Closes contents, now or when that no longer drops anybody's locks. */
  static void close(Object key, Contents contents, int mode) throws IOException {
    Map<Object, FileLocks> stripe = stripe(key);
    synchronized (stripe) {
      FileLocks locks = stripe.get(key);
      if (locks != null && contents.lockable()) {
        locks.parked.put(contents, mode);
      } else {
        contents.close();
      }
    }
  }

  /** Contents that wait to be closed, so that opening and closing a locked file leaks nothing. */
  static Contents reuse(Object key, int mode) {
    Map<Object, FileLocks> stripe = stripe(key);
    synchronized (stripe) {
      FileLocks locks = stripe.get(key);
      for (Contents contents : locks == null ? Set.<Contents>of() : locks.parked.keySet()) {
        if (locks.parked.remove(contents, mode)) {
          return contents;
        }
      }
      return null;
    }
  }

  private HeldLock conflict(HeldLock wanted) {
    for (HeldLock lock : held) {
      if (lock.conflictsWith(wanted)) {
        return lock;
      }
    }
    return null;
  }

  private List<HeldLock> without(Object owner, long start, long end) {
    List<HeldLock> rest = new ArrayList<>();
    for (HeldLock lock : held) {
      if (lock.owner != owner || !lock.overlaps(start, end)) {
        rest.add(lock);
        continue;
      }
      if (lock.start < start) {
        rest.add(lock.on(lock.start, start));
      }
      if (lock.end > end) {
        rest.add(lock.on(end, lock.end));
      }
    }
    return rest;
  }

  /** The locks there would be with one more, merged with its owner's like neighbours. */
  private List<HeldLock> with(HeldLock wanted) {
    long start = wanted.start;
    long end = wanted.end;
    for (HeldLock lock : held) {
      boolean alike = lock.owner == wanted.owner && lock.exclusive == wanted.exclusive;
      if (alike && lock.start <= wanted.end && wanted.start <= lock.end) {
        start = Math.min(start, lock.start);
        end = Math.max(end, lock.end);
      }
    }
    List<HeldLock> all = without(wanted.owner, start, end);
    all.add(wanted.on(start, end));
    return all;
  }

  private boolean change(List<HeldLock> changed, long start, long end) throws IOException {
    if (host.fit(changed, start, end)) {
      held = changed;
      waiters.wakeAll();
      return true;
    }
    // If the old locks cannot be had again, their owner must not go on as if it held them.
    Errno.require(host.fit(held, 0, Long.MAX_VALUE), ENOLCK);
    return false;
  }

  private void retireIfUnused(Object key) throws IOException {
    if (held.isEmpty()) {
      stripe(key).remove(key);
      host.releaseAll();
      for (Contents contents : parked.keySet()) {
        contents.close();
      }
    }
  }
}
