package dev.nestedvm;

import dev.nestedvm.CType.Kind;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Objects;

/**
 * A typed address in a library's memory. It is immutable, and stays valid when that memory grows.
 * C's null pointer is Java's {@code null}.
 *
 * <p>A pointer from a {@link Scope} knows its extent and its lifetime: an access outside it throws
 * {@link IndexOutOfBoundsException}, and one after the scope's end {@link IllegalStateException}. A
 * pointer from C is only kept inside the instance's memory.
 *
 * <p>Bulk copies move bits, in the library's byte order, whatever the pointer's type.
 *
 * @param <T> the Java type of what it points at
 */
@SuppressWarnings("try") // A context is held for its lock.
public final class Pointer<T> {
  final Instance instance;
  final int address;

  /** Null if nothing is known of the extent. */
  final Block block;

  private final CType<T> type;

  Pointer(Instance instance, CType<T> type, int address, Block block) {
    this.instance = instance;
    this.type = Objects.requireNonNull(type, "type");
    this.address = address;
    this.block = block;
  }

  /**
   * Returns {@code null} with a type, for a call where a bare {@code null} fits several overloads.
   *
   * @param <T> any type
   * @return null
   */
  public static <T> Pointer<T> none() {
    return null;
  }

  /** {@return the address, which is unsigned} */
  public long address() {
    return Integer.toUnsignedLong(addressIn(instance));
  }

  /** {@return the type of what this points at} */
  public CType<T> type() {
    return type;
  }

  /**
   * {@return the same address with another type}
   *
   * @param <U> the new Java type
   * @param other the new C type
   */
  public <U> Pointer<U> as(CType<U> other) {
    return new Pointer<>(instance, other, address, block);
  }

  /**
   * {@return a pointer further on}
   *
   * @param count how many elements to move by, which may be negative
   */
  public Pointer<T> plus(long count) {
    return at(Math.toIntExact(Math.multiplyExact(count, type.size())), type);
  }

  /**
   * {@return the same address in a clone of this pointer's instance}
   *
   * @param clone an instance from a {@link Snapshot} that was taken while this pointer was valid
   */
  public Pointer<T> in(Library clone) {
    if (clone.instance.binding != instance.binding) {
      throw new IllegalArgumentException("that is an instance of another library");
    }
    return new Pointer<>(clone.instance, type, addressIn(instance), null);
  }

  /** {@return the value that this points at} For a struct it is a view, not a copy. */
  @SuppressWarnings("unchecked") // The kind decides what T is.
  public T get() {
    if (type.kind == Kind.STRUCT) {
      return (T) type.prototype.viewAt(this);
    } else if (type.kind == Kind.FUNCTION) {
      return (T) instance.callbacks.functionAt(this);
    } else if (type.kind == Kind.ARRAY) {
      // An array of one element or none stands for as many as were allocated.
      boolean open = type.size <= type.target.size;
      Block extent = open ? block : Block.within(block, address, type.size);
      return (T) new Pointer<>(instance, type.target, address, extent);
    }
    try (Context context = enter()) {
      return type.decode(instance, Bits.load(window(context, type.size), type));
    }
  }

  /**
   * {@return an element}
   *
   * @param index its position, counted from this pointer
   */
  public T get(long index) {
    return plus(index).get();
  }

  /**
   * Writes the value that this points at. A struct or an array is copied.
   *
   * @param value the new value
   * @return this pointer
   */
  public Pointer<T> set(T value) {
    if (type.kind == Kind.STRUCT) {
      return write(((Struct) value).bytes(instance));
    } else if (type.kind == Kind.ARRAY) {
      return write(((Pointer<?>) value).bytes(type.size));
    }
    try (Context context = enter()) {
      long bits = type.encode(instance, value);
      Bits.store(window(context, type.size), type, bits);
    }
    return this;
  }

  /**
   * Writes an element.
   *
   * @param index its position, counted from this pointer
   * @param value the new value
   * @return this pointer
   */
  public Pointer<T> set(long index, T value) {
    plus(index).set(value);
    return this;
  }

  /** {@return the UTF-8 text up to the first zero byte, or to the end of a known extent} */
  public String string() {
    try (Context context = enter()) {
      ByteBuffer rest = window(context, 0);
      byte[] bytes = rest.array();
      int start = rest.position();
      long limit =
          block == null ? bytes.length : Math.min(bytes.length, start + block.after(address));
      int end = start;
      while (end < limit && bytes[end] != 0) {
        end++;
      }
      return new String(bytes, start, end - start, StandardCharsets.UTF_8);
    }
  }

  /**
   * {@return counted UTF-8 text}
   *
   * @param length its length in bytes
   */
  public String string(long length) {
    return new String(bytes(length), StandardCharsets.UTF_8);
  }

  /**
   * {@return a copy of some bytes}
   *
   * @param length how many
   */
  public byte[] bytes(long length) {
    try (Context context = enter()) {
      ByteBuffer source = window(context, length);
      byte[] copy = new byte[source.remaining()];
      source.get(copy);
      return copy;
    }
  }

  /**
   * Fills part of an array from here.
   *
   * @param to the array
   * @param offset where in it to start
   * @param length how many bytes to copy
   */
  public void read(byte[] to, int offset, int length) {
    try (Context context = enter()) {
      window(context, length).get(to, offset, length);
    }
  }

  /**
   * Fills the rest of a buffer from here, and moves its position to its limit.
   *
   * @param to the buffer
   */
  public void read(ByteBuffer to) {
    copyOut(to);
    to.position(to.limit());
  }

  /**
   * Fills an array from here.
   *
   * @param to the array
   */
  public void read(byte[] to) {
    read(to, 0, to.length);
  }

  /**
   * Fills an array from here.
   *
   * @param to the array
   */
  public void read(short[] to) {
    copyOut(to);
  }

  /**
   * Fills an array from here.
   *
   * @param to the array
   */
  public void read(int[] to) {
    copyOut(to);
  }

  /**
   * Fills an array from here.
   *
   * @param to the array
   */
  public void read(long[] to) {
    copyOut(to);
  }

  /**
   * Fills an array from here.
   *
   * @param to the array
   */
  public void read(float[] to) {
    copyOut(to);
  }

  /**
   * Fills an array from here.
   *
   * @param to the array
   */
  public void read(double[] to) {
    copyOut(to);
  }

  /**
   * Copies part of an array here.
   *
   * @param from the array
   * @param offset where in it to start
   * @param length how many bytes to copy
   * @return this pointer
   */
  public Pointer<T> write(byte[] from, int offset, int length) {
    try (Context context = enter()) {
      window(context, length).put(from, offset, length);
    }
    return this;
  }

  /**
   * Copies the rest of a buffer here, and moves its position to its limit.
   *
   * @param from the buffer
   * @return this pointer
   */
  public Pointer<T> write(ByteBuffer from) {
    copyIn(from);
    from.position(from.limit());
    return this;
  }

  /**
   * Copies text here, in UTF-8 and with a zero byte after it.
   *
   * @param text the text
   * @return this pointer
   */
  public Pointer<T> write(String text) {
    return write(Bulk.terminated(text));
  }

  /**
   * Copies an array here.
   *
   * @param from the array
   * @return this pointer
   */
  public Pointer<T> write(byte[] from) {
    return write(from, 0, from.length);
  }

  /**
   * Copies an array here.
   *
   * @param from the array
   * @return this pointer
   */
  public Pointer<T> write(short[] from) {
    return copyIn(from);
  }

  /**
   * Copies an array here.
   *
   * @param from the array
   * @return this pointer
   */
  public Pointer<T> write(int[] from) {
    return copyIn(from);
  }

  /**
   * Copies an array here.
   *
   * @param from the array
   * @return this pointer
   */
  public Pointer<T> write(long[] from) {
    return copyIn(from);
  }

  /**
   * Copies an array here.
   *
   * @param from the array
   * @return this pointer
   */
  public Pointer<T> write(float[] from) {
    return copyIn(from);
  }

  /**
   * Copies an array here.
   *
   * @param from the array
   * @return this pointer
   */
  public Pointer<T> write(double[] from) {
    return copyIn(from);
  }

  /**
   * Frees memory that came from C's {@code malloc} or from {@link Library#allocate}.
   *
   * @throws IllegalStateException if the memory belongs to a scope or to a larger object
   */
  public void free() {
    if (block != null) {
      throw new IllegalStateException("this memory belongs to a scope or to a larger object");
    }
    instance.heap.free(address);
  }

  /**
   * Pointers are equal if they have the same address in the same instance, whatever their types.
   */
  @Override
  public boolean equals(Object other) {
    return other instanceof Pointer<?> that
        && instance == that.instance
        && address == that.address
        && javaBytes() == that.javaBytes();
  }

  @Override
  public int hashCode() {
    return address;
  }

  @Override
  public String toString() {
    return type + (javaBytes() == null ? " at 0x" + Integer.toHexString(address) : " held by Java");
  }

  <U> Pointer<U> at(int offset, CType<U> other) {
    return new Pointer<>(instance, other, address + offset, block);
  }

  /** Returns the array behind a value that Java holds, which {@link #address} indexes, or null. */
  byte[] javaBytes() {
    return block == null ? null : block.javaBytes;
  }

  void requireOwner(Instance user) {
    if (user != instance) {
      throw new IllegalArgumentException(this + " belongs to another instance");
    }
  }

  /** Returns the address for C to use. */
  int addressIn(Instance user) {
    requireOwner(user);
    if (javaBytes() != null) {
      throw new IllegalStateException(this + " has no address; copy it into a scope");
    } else if (block != null) {
      block.requireLive();
    }
    return address;
  }

  private Pointer<T> copyIn(Object from) {
    try (Context context = enter()) {
      Bulk.write(from, window(context, Bulk.size(from)));
    }
    return this;
  }

  private void copyOut(Object to) {
    try (Context context = enter()) {
      Bulk.read(window(context, Bulk.size(to)), to);
    }
  }

  /** A value that Java holds outlives its instance. */
  private Context enter() {
    return javaBytes() == null ? instance.enter() : instance.acquire();
  }

  private ByteBuffer window(Context context, long length) {
    if (block != null) {
      block.check(address, length);
    }
    byte[] own = javaBytes();
    return own == null
        ? context.window(address, length)
        : ByteBuffer.wrap(own, address, (int) length).order(instance.order);
  }
}
