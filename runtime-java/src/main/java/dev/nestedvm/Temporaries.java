package dev.nestedvm;

import java.nio.ByteBuffer;

/** The guest's copies of one call's strings, arrays and buffers. Small ones are on its stack. */
final class Temporaries {
  private static final int STACK_BUDGET = 16 << 10;

  /** Follows each copy: a zero byte, which ends a string, and a pattern that shows an overrun. */
  private static final long GUARD = 0x00a5c3e1_96b4d200L;

  private final Context context;
  private Copy newest;
  private int onStack;

  Temporaries(Context context) {
    this.context = context;
  }

  boolean any() {
    return newest != null;
  }

  /** Returns the address of room that lasts for the call. */
  int reserve(long size) {
    long padded = size + Long.BYTES + 7 & -8;
    boolean fits = padded <= STACK_BUDGET - onStack;
    if (fits) {
      onStack += (int) padded;
      context.sp -= (int) padded;
    }
    int address = fits ? context.sp : context.instance.heap.reserve(padded);
    newest = new Copy(address, (int) size, !fits, newest);
    return address;
  }

  /**
   * Returns the address of a copy. Data that is passed twice is copied once, so C sees the alias.
   */
  int copy(Object data, boolean copyBack) {
    Copy copy = newest;
    while (copy != null && copy.data != data) {
      copy = copy.older;
    }
    if (copy == null) {
      reserve(Bulk.size(data));
      copy = newest;
      copy.data = data;
      Bulk.write(data, context.window(copy.address, copy.size));
      guard(copy).putLong(GUARD);
    }
    copy.copyBack |= copyBack && !(data instanceof ByteBuffer buffer && buffer.isReadOnly());
    return copy.address;
  }

  void copyBack() {
    for (Copy copy = newest; copy != null; copy = copy.older) {
      if (copy.copyBack) {
        if (guard(copy).getLong() != GUARD) {
          String message = "C wrote past the end of an argument of " + copy.size + " bytes";
          throw context.instance.fail(new IndexOutOfBoundsException(message));
        }
        Bulk.read(context.window(copy.address, copy.size), copy.data);
      }
    }
  }

  /** If a result points into a copy, as that of {@code strchr} does, gives Java that copy. */
  Pointer<?> keep(CType<?> type, int address) {
    for (Copy copy = newest; copy != null; copy = copy.older) {
      if (address >= copy.address && address <= copy.address + copy.size) {
        return context.copyToJava(type, copy.address, copy.size + 1, address - copy.address);
      }
    }
    return null;
  }

  void release() {
    Copy copy = newest;
    newest = null;
    onStack = 0;
    for (; copy != null; copy = copy.older) {
      if (copy.onHeap && context.instance.isOpen()) {
        context.instance.heap.free(copy.address);
      }
    }
  }

  private ByteBuffer guard(Copy copy) {
    return context.window(copy.address + copy.size, Long.BYTES);
  }

  private static final class Copy {
    final int address;
    final int size;
    final boolean onHeap;
    final Copy older;
    Object data;
    boolean copyBack;

    Copy(int address, int size, boolean onHeap, Copy older) {
      this.address = address;
      this.size = size;
      this.onHeap = onHeap;
      this.older = older;
    }
  }
}
