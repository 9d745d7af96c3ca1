package dev.nestedvm.kernel;

import dev.nestedvm.kernel.memory.AddressSpace;
import dev.nestedvm.machine.Memory;

/**
 * Chooses the array in which a program that owns the JVM has its memory {@linkplain Memory#pin
 * pinned}. There is no second chance, so it leaves much room.
 */
public final class Pinning {
  /** A program that ends sooner would only lose by clearing the array and compiling again. */
  public static final long DELAY_NANOS = 100_000_000;

  private static final long SMALLEST = 64 << 20;
  private static final int ROOM_FACTOR = 4;

  /** If the array is outgrown, this is the most of the heap that is lost. */
  private static final int HEAP_DIVISOR = 8;

  private Pinning() {}

  /**
   * Makes the array on the calling thread, and offers it to the program.
   *
   * @param size in bytes, or negative to choose one
   */
  public static void offer(Instance instance, AddressSpace space, long size) {
    long present = space.memory.bytes().length;
    long affordable = Runtime.getRuntime().maxMemory() / HEAP_DIVISOR;
    long wanted = size >= 0 ? size : Math.min(Math.max(SMALLEST, ROOM_FACTOR * present), affordable);
    int length = (int) Math.min(wanted, space.largestArray());
    if (length >= present && Memory.isUnique()) {
      try {
        instance.offerArray(new byte[length]);
      } catch (OutOfMemoryError e) {
        // The program runs on as it is.
      }
    }
  }
}
