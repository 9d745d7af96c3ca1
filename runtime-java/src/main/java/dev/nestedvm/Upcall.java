package dev.nestedvm;

import dev.nestedvm.machine.Cpu;
import java.nio.ByteBuffer;

/**
 * One call from C to Java: take the arguments in order, then give the result. For generated code
 * only.
 *
 * @hidden
 */
public final class Upcall extends Slots {
  private final int sp;
  private int resultAddress;

  Upcall(Context context, int sp) {
    super(context);
    this.sp = sp;
    rewind(context.softFloat);
  }

  /** Says that the function takes {@code ...}, so that no argument is in a float register. */
  public Upcall variadic() {
    rewind(true);
    return this;
  }

  /** Says that the result is a struct. This precedes the arguments. */
  public Upcall returning(CType<?> type) {
    resultAddress = argumentInt();
    return this;
  }

  /** Takes a 32-bit integer. */
  public int argumentInt() {
    return word(take(1, false));
  }

  /** Takes an unsigned 32-bit integer. */
  public long argumentUnsigned() {
    return Integer.toUnsignedLong(argumentInt());
  }

  /** Takes a 64-bit integer. */
  public long argumentLong() {
    return wordPair(take(2, true));
  }

  /** Takes a float. */
  public float argumentFloat() {
    int register = nextFloatRegister();
    int word = takeFloat(1);
    return Float.intBitsToFloat(register < 0 ? word(word) : context.floats[register]);
  }

  /** Takes a double. */
  public double argumentDouble() {
    int register = nextFloatRegister();
    int word = takeFloat(2);
    return Double.longBitsToDouble(register < 0 ? wordPair(word) : loadDouble(register));
  }

  /** Takes a narrow integer, a string, a pointer or a struct. */
  public <T> T argument(CType<T> type) {
    if (type.kind != CType.Kind.STRUCT) {
      return type.decode(context.instance, argumentInt());
    }
    return context.copyToJava(type, spill(takeStruct(type)), type.size, 0).get();
  }

  /** Takes what {@code ...} stands for, as one element: a {@code va_list}. */
  public Object[] varargs() {
    return new Object[] {new Pointer<>(context.instance, CType.VOID, spill(used), null)};
  }

  /** Gives a 32-bit integer. */
  public void resultInt(int value) {
    context.registers[Cpu.V0] = value;
  }

  /** Gives an unsigned 32-bit integer. */
  public void resultUnsigned(long value) {
    resultInt(Downcall.unsigned(value));
  }

  /** Gives a 64-bit integer. */
  public void resultLong(long value) {
    resultInt(firstWord(value));
    context.registers[Cpu.V1] = secondWord(value);
  }

  /** Gives a float, for both soft and hard floating point. */
  public void resultFloat(float value) {
    context.floats[0] = Float.floatToRawIntBits(value);
    resultInt(Float.floatToRawIntBits(value));
  }

  /** Gives a double, for both soft and hard floating point. */
  public void resultDouble(double value) {
    storeDouble(0, Double.doubleToRawLongBits(value));
    resultLong(Double.doubleToRawLongBits(value));
  }

  /** Gives a narrow integer, a pointer or a struct. */
  public <T> void result(CType<T> type, T value) {
    if (type.kind == CType.Kind.STRUCT) {
      new Pointer<>(context.instance, type, resultAddress, null).set(value);
      resultInt(resultAddress);
    } else {
      resultInt((int) type.encode(context.instance, value));
    }
  }

  private int word(int index) {
    return index < IN_REGISTERS
        ? context.registers[Cpu.A0 + index]
        : context.loadWord(sp + 4 * index);
  }

  private long wordPair(int index) {
    return join(word(index), word(index + 1));
  }

  /** Stores the registers in the room that every caller leaves, and returns a word's address. */
  private int spill(int index) {
    ByteBuffer home = context.window(sp, 4 * IN_REGISTERS);
    home.asIntBuffer().put(context.registers, Cpu.A0, IN_REGISTERS);
    return sp + 4 * index;
  }
}
