package dev.nestedvm;

import java.util.Arrays;

/**
 * Allocates in a library's memory, and frees it all when closed.
 *
 * <pre>{@code
 * try (Scope scope = codec.scope()) {
 *   Pointer<Integer> count = scope.allocate(CType.INT);
 *   codec.count_words(scope.string("a b c"), count);
 *   return count.get();
 * }
 * }</pre>
 *
 * <p>Allocation throws {@link GuestOutOfMemoryException} if the instance has no room.
 */
@SuppressWarnings("try") // A context is held for its lock.
public final class Scope implements AutoCloseable {
  /** What {@code malloc} guarantees. */
  private static final int ALIGNED = 8;

  private final Instance instance;
  private int[] allocations = new int[4];
  private int count;
  private boolean closed;

  Scope(Instance instance) {
    this.instance = instance;
  }

  /**
   * {@return a pointer to one zeroed value}
   *
   * @param <T> its Java type
   * @param type its C type
   */
  public <T> Pointer<T> allocate(CType<T> type) {
    return allocate(type, 1);
  }

  /**
   * {@return a pointer to the first of several zeroed values}
   *
   * @param <T> their Java type
   * @param type their C type
   * @param elements how many
   */
  public <T> Pointer<T> allocate(CType<T> type, long elements) {
    long size = type.sizeOf(elements);
    try (Context context = instance.enter()) {
      requireOpen();
      int start = instance.heap.allocate(size + Math.max(type.alignment - ALIGNED, 0));
      if (count == allocations.length) {
        allocations = Arrays.copyOf(allocations, 2 * count);
      }
      allocations[count++] = start;
      int address = start + type.alignment - 1 & -type.alignment;
      return new Pointer<>(instance, type, address, new Block(address, size, this, null));
    }
  }

  /**
   * {@return a pointer to a copy of some bytes}
   *
   * @param bytes the bytes
   */
  public Pointer<Byte> bytes(byte[] bytes) {
    return allocate(CType.BYTE, bytes.length).write(bytes);
  }

  /**
   * {@return a pointer to a copy of some text, in UTF-8 and with a zero byte after it}
   *
   * @param text the text
   */
  public Pointer<Byte> string(String text) {
    return bytes(Bulk.terminated(text));
  }

  /**
   * {@return an array of strings with a null pointer after them, as {@code argv} is}
   *
   * @param texts the strings
   */
  public Pointer<Pointer<Byte>> strings(String... texts) {
    Pointer<Pointer<Byte>> array = allocate(CType.BYTE.pointer(), texts.length + 1L);
    for (int i = 0; i < texts.length; i++) {
      array.set(i, string(texts[i]));
    }
    return array;
  }

  /**
   * Returns the address of a Java function, for where C takes it as {@code void *} or through
   * {@code ...}. A typed parameter or field takes the lambda itself.
   *
   * @param <F> the generated interface
   * @param type that interface's {@code TYPE}
   * @param function the implementation
   * @return an address that is valid until this scope is closed, and then while C holds it
   */
  public <F> Pointer<?> function(CType<F> type, F function) {
    if (type.kind != CType.Kind.FUNCTION) {
      throw new IllegalArgumentException(type + " is not a function's TYPE");
    }
    return allocate(type.reference()).set(function).as(CType.POINTER).get();
  }

  /** Frees the memory. This may be repeated, and does nothing once the instance has ended. */
  @Override
  public void close() {
    try (Context context = instance.acquire()) {
      closed = true;
      while (count > 0 && instance.isOpen()) {
        instance.heap.free(allocations[--count]);
      }
    }
  }

  void requireOpen() {
    if (closed) {
      throw new IllegalStateException("the scope has been closed");
    }
  }
}
