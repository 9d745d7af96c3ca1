package dev.nestedvm.kernel.memory;

import dev.nestedvm.kernel.fs.FileLocks;
import dev.nestedvm.machine.Memory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The mappings of one file, by every guest in the JVM. An array cannot alias a file, so each is a
 * copy: its stores are written to the file before anyone else can look, and the others read the
 * changed pages back. Other host processes are kept off with a lock.
 */
public final class SharedFile {
  private static final Map<Object, SharedFile> MAPPED = new ConcurrentHashMap<>();

  private final List<Mapping> mappings = new ArrayList<>();
  private boolean retired;

  private SharedFile() {}

  public static boolean isMapped(Object key) {
    return MAPPED.containsKey(key);
  }

  /** Brings a range of a file up to date, before it is used other than through a mapping. */
  public static void collect(Object key, long from, long to) {
    SharedFile shared = MAPPED.get(key);
    if (shared != null) {
      shared.publishAll(from, to < 0 ? Long.MAX_VALUE : to);
    }
  }

  /** Tells the mappings of a file that a range has been written other than through them. */
  public static void invalidate(Object key, long from, long to) {
    SharedFile shared = MAPPED.get(key);
    if (shared != null) {
      shared.changed(null, from, to);
    }
  }

  synchronized void publishAll(long from, long to) {
    for (Mapping mapping : mappings) {
      mapping.publish(from, to);
    }
  }

  synchronized void changed(Mapping writer, long from, long to) {
    for (Mapping mapping : mappings) {
      if (mapping != writer) {
        mapping.invalidate(from, to);
      }
    }
  }

  /** Fills a new mapping from its file, and keeps it in step from now on. */
  static void add(Mapping mapping, boolean writable) throws IOException {
    FileLocks.excludeOthers(mapping.file, mapping, writable);
    mapping.file.retain();
    SharedFile shared;
    do {
      MAPPED.putIfAbsent(mapping.file.key, new SharedFile());
      shared = MAPPED.get(mapping.file.key);
    } while (shared == null || !shared.join(mapping));
    boolean filled = false;
    try {
      shared.fill(mapping, writable);
      filled = true;
    } finally {
      if (!filled) {
        shared.remove(mapping);
      }
    }
  }

  private synchronized boolean join(Mapping mapping) {
    mapping.shared = this;
    return !retired && mappings.add(mapping);
  }

  private synchronized void fill(Mapping mapping, boolean writable) throws IOException {
    publishAll(mapping.offset, mapping.offset + mapping.size);
    Memory memory = mapping.memory;
    int index = memory.index(mapping.start, mapping.size);
    mapping.file.load(mapping.offset, memory.bytes(), index, mapping.size);
    mapping.stale.clear();
    mapping.twin = writable ? memory.getBytes(mapping.start, mapping.size) : null;
  }

  void remove(Mapping mapping) {
    synchronized (this) {
      mapping.publish(0, Long.MAX_VALUE);
      mappings.remove(mapping);
      retired = mappings.isEmpty();
      if (retired) {
        MAPPED.remove(mapping.file.key);
      }
    }
    try {
      FileLocks.releaseAll(mapping.file.key, mapping);
    } catch (IOException e) {
      // munmap(2) has no way to report this, and closing the file drops the lock.
    }
    mapping.file.abandon();
  }

  /**
   * Publishes a mapping's stores if another mapping could miss them, and takes in the others'.
   *
   * @param handingOver whether other processes of the same instance are about to run
   */
  synchronized void exchange(Mapping mapping, boolean handingOver) {
    for (Mapping other : mappings) {
      boolean runsMeanwhile = other.instance != mapping.instance || other.memory == mapping.memory;
      boolean overlaps =
          other.offset < mapping.offset + mapping.size
              && mapping.offset < other.offset + other.size;
      if (other != mapping && overlaps && (handingOver || runsMeanwhile)) {
        mapping.publish(0, Long.MAX_VALUE);
        break;
      }
    }
    mapping.refresh();
  }

  synchronized void refresh(Mapping mapping) {
    mapping.refresh();
  }

  /** Publishes a mapping's stores, and throws any error that it has met. */
  synchronized void flush(Mapping mapping) throws IOException {
    mapping.publish(0, Long.MAX_VALUE);
    IOException error = mapping.error;
    mapping.error = null;
    if (error != null) {
      throw error;
    }
  }

  synchronized void makeWritable(Mapping mapping) {
    mapping.twin = mapping.memory.getBytes(mapping.start, mapping.size);
  }
}
