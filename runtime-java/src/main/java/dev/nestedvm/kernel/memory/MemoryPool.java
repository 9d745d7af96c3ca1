package dev.nestedvm.kernel.memory;

import java.util.ArrayList;
import java.util.List;

/**
 * Counts an instance's memory against its limit, and keeps a few arrays of processes that have
 * ended, because clearing a new one is most of the cost of fork and execve.
 */
public final class MemoryPool {
  private static final int SPARE_ARRAYS = 3;
  private static final int LARGEST_SPARE = 64 << 20;

  public final long limit;
  private final List<byte[]> spares = new ArrayList<>();
  private long used;

  public MemoryPool(long limit) {
    this.limit = limit;
  }

  public long available() {
    return limit - used;
  }

  /** Takes bytes from the limit, or gives them back if negative. False if there are too few. */
  public boolean charge(long bytes) {
    if (bytes > available()) {
      return false;
    }
    used += bytes;
    return true;
  }

  /** A used array of at least {@code size} bytes, or null. */
  byte[] reuse(int size) {
    for (int i = spares.size() - 1; i >= 0; i--) {
      if (spares.get(i).length >= size) {
        return spares.remove(i);
      }
    }
    return null;
  }

  void recycle(byte[] array) {
    if (array.length <= LARGEST_SPARE) {
      if (spares.size() == SPARE_ARRAYS) {
        spares.remove(0);
      }
      spares.add(array);
    }
  }

  public void clear() {
    spares.clear();
  }
}
