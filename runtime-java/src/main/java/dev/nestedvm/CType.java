package dev.nestedvm;

/**
 * A C type, and the Java type that stands for it. It says what a {@link Pointer} points at and what
 * a {@link Scope} is to allocate. Generated classes have a {@code TYPE} and a {@code POINTER} for
 * each struct, union and function type.
 *
 * <p>An integer is an {@code Integer} if all its values fit, and otherwise a {@code Long}. A value
 * going to C must fit the type's width as either a signed or an unsigned number.
 *
 * @param <T> the Java type of its values
 */
public final class CType<T> {
  /** {@code void}, which has no values. A pointer to it moves by bytes. */
  public static final CType<Void> VOID = new CType<>(Kind.VOID, "void", 1, false);

  /** {@code bool}. */
  public static final CType<Boolean> BOOL = new CType<>(Kind.BOOL, "bool", 1, false);

  /** Any kind of {@code char}, as an element of a buffer or a string. */
  public static final CType<Byte> BYTE = new CType<>(Kind.BYTE, "char", 1, true);

  /** {@code char} or {@code signed char}, as a number. */
  public static final CType<Integer> CHAR = new CType<>(Kind.INT, "char", 1, true);

  /** {@code unsigned char}, as a number. */
  public static final CType<Integer> UNSIGNED_CHAR =
      new CType<>(Kind.INT, "unsigned char", 1, false);

  /** {@code short}. */
  public static final CType<Integer> SHORT = new CType<>(Kind.INT, "short", 2, true);

  /** {@code unsigned short}. */
  public static final CType<Integer> UNSIGNED_SHORT =
      new CType<>(Kind.INT, "unsigned short", 2, false);

  /** {@code int}, {@code long} or an enum, all of 32 bits. */
  public static final CType<Integer> INT = new CType<>(Kind.INT, "int", 4, true);

  /** {@code unsigned int}, {@code unsigned long} or {@code size_t}, all of 32 bits. */
  public static final CType<Long> UNSIGNED_INT = new CType<>(Kind.LONG, "unsigned int", 4, false);

  /** {@code long long}, or the bits of an {@code unsigned long long}. */
  public static final CType<Long> LONG_LONG = new CType<>(Kind.LONG, "long long", 8, true);

  /** {@code float}. */
  public static final CType<Float> FLOAT = new CType<>(Kind.FLOAT, "float", 4, false);

  /** {@code double}, or {@code long double}, which is the same. */
  public static final CType<Double> DOUBLE = new CType<>(Kind.DOUBLE, "double", 8, false);

  /** {@code void *}. */
  public static final CType<Pointer<?>> POINTER = VOID.derive(Kind.POINTER, " *", 4, 4);

  /**
   * {@code const char *}, read as UTF-8 text. It cannot be stored, because something must own the
   * bytes: see {@link Scope#string}.
   */
  public static final CType<String> STRING = BYTE.derive(Kind.STRING, " *", 4, 4);

  /** The size of a struct that is declared and never defined, and of a function. */
  static final int UNKNOWN_SIZE = -1;

  final Kind kind;
  final int size;
  final int alignment;

  /** What a pointer points at, or an array's element. */
  final CType<?> target;

  /** Makes the views of a struct or a function. */
  final View prototype;

  /** The bits of a scalar: all those of its size, unless it is a bit-field. */
  final int width;

  /** The bits before a bit-field, in its first byte. */
  final int skip;

  private final String name;
  private final boolean signed;
  private CType<Pointer<T>> pointer;

  private CType(Kind kind, String name, int size, boolean signed) {
    this(kind, name, size, size, null, null, signed, 8 * size, 0);
  }

  CType(Kind kind, String name, int size, int alignment, View prototype) {
    this(kind, name, size, alignment, null, prototype, false, 0, 0);
  }

  private CType(
      Kind kind,
      String name,
      int size,
      int alignment,
      CType<?> target,
      View prototype,
      boolean signed,
      int width,
      int skip) {
    this.kind = kind;
    this.name = name;
    this.size = size;
    this.alignment = alignment;
    this.target = target;
    this.prototype = prototype;
    this.signed = signed;
    this.width = width;
    this.skip = skip;
  }

  /**
   * {@return the size in bytes, as {@code sizeof} gives it}
   *
   * @throws IllegalStateException if this is a function, or a struct that is never defined
   */
  public int size() {
    if (size == UNKNOWN_SIZE) {
      throw new IllegalStateException("the size of " + this + " is not known");
    }
    return size;
  }

  /** {@return the type of a pointer to this} */
  public CType<Pointer<T>> pointer() {
    CType<Pointer<T>> type = pointer;
    if (type == null) {
      type = derive(Kind.POINTER, " *", 4, 4);
      pointer = type;
    }
    return type;
  }

  /**
   * {@return the type of an array of this} Its value is a pointer to the first element.
   *
   * @param count the number of elements
   */
  public CType<Pointer<T>> array(int count) {
    return derive(Kind.ARRAY, "[]", Math.toIntExact(sizeOf(count)), alignment);
  }

  /**
   * Returns the type of a pointer to this struct or function, whose value is the view or null.
   *
   * @hidden
   */
  public CType<T> reference() {
    return derive(Kind.REFERENCE, " *", 4, 4);
  }

  /** {@return the type's name in C} */
  @Override
  public String toString() {
    return target == null ? name : target + name;
  }

  private <U> CType<U> derive(Kind derived, String suffix, int bytes, int aligned) {
    return new CType<>(derived, suffix, bytes, aligned, this, null, false, 32, 0);
  }

  CType<T> bitField(int skipped, int bits) {
    return new CType<>(kind, name, (skipped + bits + 7) / 8, 1, null, null, signed, bits, skipped);
  }

  long sizeOf(long count) {
    if (count < 0) {
      throw new IllegalArgumentException("a negative count: " + count);
    }
    return Math.min(count, 1L << 32) * size();
  }

  /** Returns the value that the low {@link #width} bits stand for. */
  private long extend(long bits) {
    int unused = 64 - width;
    return signed ? bits << unused >> unused : bits << unused >>> unused;
  }

  long narrow(long value) {
    long excess = value >> (width - 1);
    if (excess < -1 || excess > 1) {
      throw new IllegalArgumentException(value + " does not fit in " + width + " bits");
    }
    return extend(value);
  }

  /** Returns the Java value of a scalar or pointer. */
  @SuppressWarnings("unchecked") // The constants and factories pair each kind with its T.
  T decode(Instance instance, long bits) {
    Object value =
        switch (kind) {
          case BOOL -> extend(bits) != 0;
          case BYTE -> (byte) bits;
          case INT -> (int) extend(bits);
          case LONG -> extend(bits);
          case FLOAT -> Float.intBitsToFloat((int) bits);
          case DOUBLE -> Double.longBitsToDouble(bits);
          case POINTER, REFERENCE, STRING ->
              (int) bits == 0 ? null : follow(new Pointer<>(instance, target, (int) bits, null));
          default -> throw new IllegalStateException("cannot read a value of type " + this);
        };
    return (T) value;
  }

  /** Returns the Java value of a pointer of this type. */
  @SuppressWarnings("unchecked")
  T follow(Pointer<?> to) {
    return (T) (kind == Kind.POINTER ? to : kind == Kind.STRING ? to.string() : to.get());
  }

  /** Returns the bits of a scalar or pointer, extended as they are in a register. */
  long encode(Instance instance, T value) {
    return switch (kind) {
      case BOOL -> (Boolean) value ? 1 : 0;
      case BYTE, INT, LONG -> narrow(((Number) value).longValue());
      case FLOAT -> Float.floatToRawIntBits((Float) value);
      case DOUBLE -> Double.doubleToRawLongBits((Double) value);
      case POINTER, REFERENCE -> {
        Pointer<?> to = pointerFor(instance, value);
        yield to == null ? 0 : to.addressIn(instance);
      }
      default -> throw new IllegalStateException("cannot write a value of type " + this);
    };
  }

  /** Returns where a value of this pointer type points, or null. */
  Pointer<?> pointerFor(Instance instance, T value) {
    if (value == null) {
      return null;
    } else if (kind == Kind.POINTER) {
      Pointer<?> given = (Pointer<?>) value;
      if (!target.isLaidOutAs(given.type())) {
        throw new IllegalArgumentException("C wants " + this + ", not " + given.type() + " *");
      }
      return given;
    } else if (value instanceof Struct struct) {
      return struct.at;
    } else if (value instanceof Stub stub && stub.at.instance == instance) {
      return stub.at;
    }
    return new Pointer<>(instance, target, instance.callbacks.addressOf(target, value), null);
  }

  /** Java's types cannot tell {@code short *} from {@code int *}, or a struct from its address. */
  private boolean isLaidOutAs(CType<?> other) {
    return kind == Kind.VOID
        || other.kind == Kind.VOID
        || (size == other.size && (prototype == null) == (other.prototype == null))
        || (kind == Kind.ARRAY && other.kind == Kind.ARRAY && size == 0);
  }

  /** How values are represented. */
  enum Kind {
    VOID,
    BOOL,
    BYTE,
    INT,
    LONG,
    FLOAT,
    DOUBLE,
    STRING,
    POINTER,
    /** A pointer to a struct or function, for which the view itself stands. */
    REFERENCE,
    ARRAY,
    STRUCT,
    FUNCTION
  }
}
