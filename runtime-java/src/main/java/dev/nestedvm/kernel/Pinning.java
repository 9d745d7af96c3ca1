package dev.nestedvm.kernel;

import dev.nestedvm.kernel.memory.AddressSpace;
import dev.nestedvm.machine.Memory;

/** Makes the array in which a guest has its memory {@linkplain Memory#pin pinned}. */
public final class Pinning {
  /** A program that ends sooner would only lose by clearing the array and compiling again. */
  public static final long DELAY_NANOS = 100_000_000;

  /** There is no second chance, so the array leaves much room. */
  private static final long SMALLEST = 64 << 20;

  private static final int ROOM_FACTOR = 4;

  /** If the array is outgrown, this is the most of the heap that is lost. */
  private static final int HEAP_DIVISOR = 8;

  private Pinning() {}

  /** Offers a running program an array of a size that suits it and the heap. */
  public static void offer(Instance instance, AddressSpace space) {
    long wanted = Math.max(SMALLEST, (long) ROOM_FACTOR * space.used());
    offer(instance, space, Math.min(wanted, Runtime.getRuntime().maxMemory() / HEAP_DIVISOR));
  }

  static void offer(Instance instance, AddressSpace space, long size) {
    int length = (int) Math.min(size, space.largestArray());
    if (length >= space.memory.bytes().length && Memory.isUnique()) {
      try {
        instance.offerArray(new byte[length]);
      } catch (OutOfMemoryError e) {
        // The guest runs on as it is.
      }
    }
  }
}
