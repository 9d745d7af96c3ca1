package dev.nestedvm;

/**
 * A C function seen through a generated interface. Each subclass also knows how C calls a Java
 * implementation of that interface. For generated code only.
 *
 * @hidden
 */
public abstract class Stub extends View {
  /** Wraps a function's address. */
  protected Stub(Pointer<?> pointer) {
    super(pointer);
  }

  /** Defines the type of the functions that the interface {@code F} stands for. */
  public static <F> CType<F> define(Stub prototype, String name) {
    return new CType<>(CType.Kind.FUNCTION, name, CType.UNKNOWN_SIZE, 4, prototype);
  }

  /** Reads a string through a pointer that may be null. */
  public static String text(Pointer<?> pointer) {
    return pointer == null ? null : pointer.string();
  }

  /** Calls the subclass's constructor. */
  @Override
  protected abstract Stub viewAt(Pointer<?> pointer);

  /** Calls {@code target}, which implements the interface, on behalf of C. */
  protected abstract void callJava(Object target, Upcall call);

  /** Starts a call, which the caller must {@link Downcall#end}. */
  protected final Downcall beginCall() {
    return at.instance.beginCall();
  }

  /** Returns where the function is. */
  protected final int functionAddress() {
    return at.address;
  }
}
