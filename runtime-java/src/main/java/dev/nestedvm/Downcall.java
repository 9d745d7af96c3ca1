package dev.nestedvm;

import dev.nestedvm.CType.Kind;
import dev.nestedvm.machine.Cpu;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * One call from Java to C: list the arguments, {@link #run}, take the result, and always {@link
 * #end}. It holds the instance's lock throughout, and is then reused. For generated code only.
 *
 * @hidden
 */
public final class Downcall extends Slots {
  private final Instance instance;
  private final int depth;
  private final Temporaries temporaries;

  /** Arguments wait here, because preparing a later one may call {@code malloc}. */
  private int[] words = new int[16];

  private long firstFloat;
  private long secondFloat;
  private int resultAddress;
  private int outerHolds;
  private int outerSp;

  Downcall(Context context, int depth) {
    super(context);
    this.instance = context.instance;
    this.depth = depth;
    this.temporaries = new Temporaries(context);
  }

  Downcall begin() {
    outerHolds = context.holds;
    outerSp = context.sp;
    context.depth = depth + 1;
    rewind(context.softFloat);
    return this;
  }

  /** Makes room for the result if it is a struct. This precedes the arguments. */
  public Downcall returning(CType<?> type) {
    if (type.kind != Kind.STRUCT) {
      return this;
    }
    int room = temporaries.reserve(type.size() + (long) type.alignment);
    resultAddress = room + type.alignment - 1 & -type.alignment;
    return argumentInt(resultAddress);
  }

  /** Passes a 32-bit integer. */
  public Downcall argumentInt(int value) {
    put(take(1, false), value);
    return this;
  }

  /** Passes an unsigned 32-bit integer. */
  public Downcall argumentUnsigned(long value) {
    return argumentInt(unsigned(value));
  }

  /** Passes a 64-bit integer. */
  public Downcall argumentLong(long value) {
    return putPair(take(2, true), value);
  }

  /** Passes a float. */
  public Downcall argumentFloat(float value) {
    int bits = Float.floatToRawIntBits(value);
    keepForFloatRegister(bits);
    put(takeFloat(1), bits);
    return this;
  }

  /** Passes a double. */
  public Downcall argumentDouble(double value) {
    long bits = Double.doubleToRawLongBits(value);
    keepForFloatRegister(bits);
    return putPair(takeFloat(2), bits);
  }

  /** Passes a narrow integer, a string, a pointer or a struct. */
  public <T> Downcall argument(CType<T> type, T value) {
    if (type.kind == Kind.STRING) {
      return argumentText((String) value);
    } else if (type.kind == Kind.POINTER || type.kind == Kind.REFERENCE) {
      return argumentPointer(type.pointerFor(instance, value));
    } else if (type.kind != Kind.STRUCT) {
      return argumentInt((int) type.encode(instance, value));
    }
    byte[] bytes = ((Struct) value).bytes(instance);
    ByteBuffer image =
        ByteBuffer.wrap(Arrays.copyOf(bytes, bytes.length + 3)).order(instance.order);
    for (int word = takeStruct(type); word < used; word++) {
      put(word, image.getInt());
    }
    return this;
  }

  /** Passes a pointer to a copy of an array or a buffer, which may be null. */
  public Downcall argumentCopy(Object data, boolean copyBack) {
    return argumentInt(data == null ? 0 : temporaries.copy(data, copyBack));
  }

  /** Passes what {@code ...} takes, with C's promotions. */
  public Downcall varargs(Object[] values) {
    return byClass(values, true);
  }

  Downcall untyped(Object[] values) {
    return byClass(values, false);
  }

  /** Calls the function. */
  public Downcall run(int address) {
    Cpu cpu = context.cpu;
    try {
      place(cpu);
      cpu.call(address);
    } catch (RuntimeException | Error thrown) {
      throw instance.escaping(context, thrown);
    }
    if (temporaries.any()) {
      temporaries.copyBack();
    }
    return this;
  }

  /** Makes a system call with at least four arguments. */
  int syscall(int number, int... arguments) {
    for (int argument : arguments) {
      argumentInt(argument);
    }
    try {
      int sp = place(context.cpu);
      return context.cpu.syscall(number, words[0], words[1], words[2], words[3], sp);
    } catch (RuntimeException | Error thrown) {
      throw instance.escaping(context, thrown);
    }
  }

  /** Returns a 32-bit integer. */
  public int resultInt() {
    return context.registers[Cpu.V0];
  }

  /** Returns an unsigned 32-bit integer. */
  public long resultUnsigned() {
    return Integer.toUnsignedLong(resultInt());
  }

  /** Returns a 64-bit integer. */
  public long resultLong() {
    return join(resultInt(), context.registers[Cpu.V1]);
  }

  /** Returns a float. */
  public float resultFloat() {
    return Float.intBitsToFloat(context.softFloat ? resultInt() : context.floats[0]);
  }

  /** Returns a double. */
  public double resultDouble() {
    return Double.longBitsToDouble(context.softFloat ? resultLong() : loadDouble(0));
  }

  /** Returns a result of any type. */
  public <T> T result(CType<T> type) {
    return switch (type.kind) {
      case VOID -> null;
      case STRUCT -> context.copyToJava(type, resultAddress, type.size, 0).get();
      case FLOAT -> type.decode(instance, Float.floatToRawIntBits(resultFloat()));
      case DOUBLE -> type.decode(instance, Double.doubleToRawLongBits(resultDouble()));
      case POINTER, REFERENCE -> {
        Pointer<?> kept = temporaries.keep(type.target, resultInt());
        yield kept == null ? type.decode(instance, resultInt()) : type.follow(kept);
      }
      default -> type.decode(instance, type.size == 8 ? resultLong() : resultInt());
    };
  }

  /** Frees the copies and gives up the lock. */
  public void end() {
    try {
      if (temporaries.any()) {
        temporaries.release();
      }
    } finally {
      // Set, not counted down: a stack overflow may have cut short an inner call's end.
      context.sp = outerSp;
      context.depth = depth;
      context.holds = outerHolds;
      instance.endCall(context);
    }
  }

  static int unsigned(long value) {
    return value >>> 32 == 0 ? (int) value : (int) CType.UNSIGNED_INT.narrow(value);
  }

  /**
   * Fills both kinds of register, which serves variadic functions too. Returns the stack pointer.
   */
  private int place(Cpu cpu) {
    int sp = context.sp - 4 * Math.max(used, IN_REGISTERS) & -8;
    if (sp < cpu.stackLimit) {
      cpu.stackExceeded(context.sp, sp);
    }
    int[] registers = context.registers;
    int[] placed = words;
    registers[Cpu.SP] = sp;
    registers[Cpu.A0] = placed[0];
    registers[Cpu.A0 + 1] = placed[1];
    registers[Cpu.A0 + 2] = placed[2];
    registers[Cpu.A0 + 3] = placed[3];
    storeDouble(12, firstFloat);
    storeDouble(14, secondFloat);
    for (int word = IN_REGISTERS; word < used; word++) {
      context.storeWord(sp + 4 * word, placed[word]);
    }
    return sp;
  }

  private Downcall byClass(Object[] values, boolean promote) {
    // A lone null is taken by javac for the whole array.
    for (Object value : values == null ? new Object[1] : values) {
      if (value instanceof Integer || value instanceof Short || value instanceof Byte) {
        argumentInt(((Number) value).intValue());
      } else if (value instanceof Long number) {
        argumentLong(number);
      } else if (value instanceof Float number && !promote) {
        argumentFloat(number);
      } else if (value instanceof Double || value instanceof Float) {
        argumentDouble(((Number) value).doubleValue());
      } else if (value instanceof Boolean truth) {
        argumentInt(truth ? 1 : 0);
      } else if (value instanceof Character character) {
        argumentInt(character);
      } else if (value instanceof String text) {
        argumentText(text);
      } else if (value instanceof Pointer<?> pointer) {
        argumentPointer(pointer);
      } else if (value instanceof View view) {
        argumentPointer(view.at);
      } else {
        argumentCopy(value, true);
      }
    }
    return this;
  }

  private Downcall argumentText(String text) {
    return argumentCopy(text == null ? null : text.getBytes(StandardCharsets.UTF_8), false);
  }

  private Downcall argumentPointer(Pointer<?> pointer) {
    if (pointer == null) {
      return argumentInt(0);
    } else if (pointer.javaBytes() == null) {
      return argumentInt(pointer.addressIn(instance));
    }
    return argumentInt(temporaries.copy(pointer.javaBytes(), true) + pointer.address);
  }

  private void keepForFloatRegister(long bits) {
    int register = nextFloatRegister();
    if (register == 12) {
      firstFloat = bits;
    } else if (register == 14) {
      secondFloat = bits;
    }
  }

  private Downcall putPair(int word, long value) {
    put(word, firstWord(value));
    put(word + 1, secondWord(value));
    return this;
  }

  private void put(int word, int value) {
    if (word >= words.length) {
      words = Arrays.copyOf(words, 2 * word);
    }
    words[word] = value;
  }
}
