package dev.nestedvm.kernel.fs;

import java.io.IOException;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The locks that the JVM holds from the host on one file, so that other processes see what its
 * guests hold. Java can neither change a lock's type nor release a part of it. So a lock is kept
 * while any of it is needed, and changing its type lets go of it for a moment.
 */
final class HostLocks {
  private final TreeMap<Long, FileLock> byStart = new TreeMap<>();

  /**
   * Makes the host's locks on a range fit the guests'.
   *
   * @return false if another process is in the way
   */
  boolean fit(List<HeldLock> held, long start, long end) throws IOException {
    for (FileLock lock : overlapping(start, end)) {
      if (!suits(lock, held)) {
        start = Math.min(start, lock.position());
        end = Math.max(end, endOf(lock));
        release(lock);
      }
    }
    // Exclusive ones go first, because those may cover for shared ones but not the reverse.
    for (boolean exclusive : new boolean[] {true, false}) {
      for (HeldLock wanted : held) {
        if (wanted.isOnHost(start, end) && wanted.exclusiveOnHost == exclusive && !cover(wanted)) {
          return false;
        }
      }
    }
    return true;
  }

  private static boolean suits(FileLock lock, List<HeldLock> held) {
    boolean needed = false;
    for (HeldLock wanted : held) {
      if (wanted.isOnHost(lock.position(), endOf(lock))) {
        if (wanted.exclusiveOnHost) {
          return !lock.isShared() && lock.isValid();
        }
        needed = true;
      }
    }
    return needed && lock.isShared() && lock.isValid();
  }

  private boolean cover(HeldLock wanted) throws IOException {
    for (long[] gap : gaps(wanted)) {
      FileLock lock = tryLock(wanted, gap);
      if (lock == null) {
        return false;
      }
      byStart.put(gap[0], lock);
    }
    return true;
  }

  /** Whether another process is in the way of a lock, as far as can be seen without letting go. */
  boolean obstructs(HeldLock wanted) throws IOException {
    for (long[] gap : wanted.contents == null ? List.<long[]>of() : gaps(wanted)) {
      try (FileLock lock = tryLock(wanted, gap)) {
        if (lock == null) {
          return true;
        }
      }
    }
    return false;
  }

  void releaseAll() throws IOException {
    for (FileLock lock : overlapping(0, Long.MAX_VALUE)) {
      release(lock);
    }
  }

  private void release(FileLock lock) throws IOException {
    byStart.remove(lock.position());
    if (lock.isValid()) {
      lock.release();
    }
  }

  private static FileLock tryLock(HeldLock wanted, long[] gap) throws IOException {
    try {
      return wanted.contents.tryLock(gap[0], gap[1] - gap[0], !wanted.exclusiveOnHost);
    } catch (OverlappingFileLockException e) {
      // The application that embeds the guest has locked the file itself.
      return null;
    }
  }

  private List<long[]> gaps(HeldLock wanted) {
    List<long[]> gaps = new ArrayList<>();
    long at = wanted.start;
    for (FileLock lock : overlapping(wanted.start, wanted.end)) {
      if (lock.position() > at) {
        gaps.add(new long[] {at, lock.position()});
      }
      at = endOf(lock);
    }
    if (at < wanted.end) {
      gaps.add(new long[] {at, wanted.end});
    }
    return gaps;
  }

  private List<FileLock> overlapping(long start, long end) {
    Map.Entry<Long, FileLock> before = byStart.lowerEntry(start);
    long from = before != null && endOf(before.getValue()) > start ? before.getKey() : start;
    return new ArrayList<>(byStart.subMap(from, end).values());
  }

  private static long endOf(FileLock lock) {
    return lock.position() + lock.size();
  }
}
