package dev.nestedvm;

import java.util.Objects;
import java.util.function.Supplier;

/**
 * A running instance of a translated C library. The translator writes a subclass with a typed
 * method for each exported function and variable.
 *
 * <pre>{@code
 * try (Codec codec = new Codec()) {
 *   long sum = codec.checksum("hello", 5);
 * }
 * }</pre>
 *
 * <p>Each instance has its own memory, and sees only what its {@link GuestConfig} grants. Any
 * thread may call it; calls take turns, and run on the caller's thread.
 *
 * <p>A call that crashes, exits, times out or is interrupted throws a {@link GuestException} and
 * ends the instance. From then on, as after {@link #close}, any use of it throws {@link
 * IllegalStateException}. An exception from a Java callback only ends the call.
 */
public abstract class Library implements AutoCloseable {
  final Instance instance;

  /**
   * Runs the C library's start-up and constructors.
   *
   * @hidden
   */
  @SuppressWarnings("this-escape") // Subclasses have no state to initialise.
  protected Library(Binding binding, GuestConfig config, Object imports) {
    instance = new Instance(this, binding, Objects.requireNonNull(config, "config"), imports);
    instance.start();
  }

  /**
   * Copies an instance.
   *
   * @hidden
   */
  @SuppressWarnings("this-escape")
  protected Library(Library original) {
    instance = original.instance.copyFor(this);
  }

  /** {@return a new scope, whose allocations are freed when it is closed} */
  public final Scope scope() {
    instance.enter().close();
    return new Scope(instance);
  }

  /**
   * Allocates zeroed memory that lasts until {@link Pointer#free} or C's {@code free} is called.
   * Prefer a {@link #scope}, unless C is to own the memory.
   *
   * @param <T> the Java type of an element
   * @param type the C type of an element
   * @param count the number of elements
   * @return a pointer to the first
   * @throws GuestOutOfMemoryException if the instance has no room
   */
  public final <T> Pointer<T> allocate(CType<T> type, long count) {
    return new Pointer<>(instance, type, instance.heap.allocate(type.sizeOf(count)), null);
  }

  /**
   * Makes a pointer from a number, as a cast does in C.
   *
   * @param <T> the Java type of what it points at
   * @param type the C type of what it points at
   * @param address a 32-bit address, signed or unsigned
   * @return the pointer
   */
  public final <T> Pointer<T> pointerAt(CType<T> type, long address) {
    return new Pointer<>(instance, type, (int) CType.UNSIGNED_INT.narrow(address), null);
  }

  /**
   * Finds a global variable or function, with or without debug information.
   *
   * @param name the name in the symbol table
   * @return its address, to be given a type by {@link Pointer#as}
   * @throws IllegalArgumentException if there is no such symbol
   */
  public final Pointer<?> symbol(String name) {
    return new Pointer<>(instance, CType.VOID, instance.binding.addressOf(name), null);
  }

  /**
   * Calls a function by name, as {@link #invoke(CType, String, Object...)} does, for an {@code int}
   * result or none.
   *
   * @param name the name in the symbol table
   * @param arguments the arguments
   * @return the result
   */
  public final int invoke(String name, Object... arguments) {
    return invoke(CType.INT, name, arguments);
  }

  /**
   * Calls any global function by name, with or without debug information. Nothing checks the types,
   * so each argument's class must say what C expects: {@code Integer} (or anything narrower) for up
   * to 32 bits, {@code Long} for 64, {@code Float}, {@code Double}, and for a pointer a {@link
   * Pointer}, {@link Struct}, {@code String}, primitive array, {@code ByteBuffer} or null.
   *
   * @param <T> the Java type of the result
   * @param result the C type of the result
   * @param name the name in the symbol table
   * @param arguments the arguments
   * @return the result
   * @throws IllegalArgumentException if there is no such symbol
   */
  public final <T> T invoke(CType<T> result, String name, Object... arguments) {
    int address = instance.binding.addressOf(name);
    Downcall call = instance.beginCall();
    try {
      return call.returning(result).untyped(arguments).run(address).result(result);
    } finally {
      call.end();
    }
  }

  /**
   * Runs calls that recurse deeply on a thread with room for the instance's whole stack, and waits
   * for them. An interrupt is passed on to that thread, and what it throws is thrown here.
   *
   * @param <T> the type of the result
   * @param calls code that calls this library
   * @return what it returns
   * @throws IllegalStateException if called from a callback
   */
  public final <T> T withFullStack(Supplier<T> calls) {
    return FullStack.run(instance.javaStackSize(), Objects.requireNonNull(calls, "calls"));
  }

  /** {@return whether this instance takes calls: it has not been closed, and has not failed} */
  public final boolean isOpen() {
    return instance.isOpen();
  }

  /**
   * Runs C's exit handlers, which flush its streams, and frees all that the instance holds. This
   * never throws, and may be repeated. A call on another thread that does not end promptly is
   * stopped with an {@link IllegalStateException}.
   */
  @Override
  public final void close() {
    instance.close(true);
  }

  /**
   * Starts a call, which the caller must {@link Downcall#end}.
   *
   * @hidden
   */
  protected final Downcall beginCall() {
    return instance.beginCall();
  }

  /**
   * Calls the copying constructor.
   *
   * @hidden
   */
  protected abstract Library duplicateInstance();

  /**
   * Calls the method of {@code imports} that stands for an address, if there is one.
   *
   * @hidden
   */
  protected boolean callImport(int address, Object imports, Upcall call) {
    return false;
  }
}
