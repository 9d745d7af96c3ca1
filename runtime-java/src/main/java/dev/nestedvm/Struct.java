package dev.nestedvm;

/**
 * A view of a C struct or union. The generated subclass has a getter and a chaining setter for each
 * field, which read and write the library's memory.
 *
 * <pre>{@code
 * try (Scope scope = shapes.scope()) {
 *   Shapes.point p = Shapes.point.allocate(scope).x(3).y(4);
 *   double length = shapes.length(p);
 * }
 * }</pre>
 *
 * <p>A view stands both for the struct and for a pointer to it. A struct that a function returns by
 * value is a copy that Java holds: it needs no freeing, and is copied in and out if it is passed by
 * pointer.
 */
public abstract class Struct extends View {
  /**
   * Wraps a pointer.
   *
   * @hidden
   */
  protected Struct(Pointer<?> pointer) {
    super(pointer);
  }

  /**
   * Defines the type of a subclass's instances. The size is -1 if it is not known.
   *
   * @hidden
   */
  public static <S extends Struct> CType<S> define(
      S prototype, String name, int size, int alignment) {
    return new CType<>(CType.Kind.STRUCT, name, size, alignment, prototype);
  }

  /** {@return the address of this struct, to pass as {@code void *}, to cast or to index} */
  public final Pointer<?> pointer() {
    return at;
  }

  /**
   * Calls the subclass's constructor.
   *
   * @hidden
   */
  @Override
  protected abstract Struct viewAt(Pointer<?> pointer);

  /**
   * Points at a field.
   *
   * @hidden
   */
  protected final <T> Pointer<T> fieldAt(int offset, CType<T> type) {
    return at.at(offset, type);
  }

  /**
   * Points at a bit-field, which starts {@code skip} bits into the byte at {@code offset}.
   *
   * @hidden
   */
  protected final <T> Pointer<T> fieldAt(int offset, CType<T> type, int skip, int width) {
    return at.at(offset, type.bitField(skip, width));
  }

  /** Returns a copy for an instance to use, in which its pointers must mean the same. */
  final byte[] bytes(Instance user) {
    if (at.javaBytes() == null) {
      at.requireOwner(user);
    }
    return at.bytes(at.type().size());
  }
}
