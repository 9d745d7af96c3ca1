package dev.nestedvm;

/**
 * Places arguments by the o32 calling convention. They are laid out like a struct of words. The
 * first four words travel in a0-a3 and the rest on the stack, except that with hardware floating
 * point up to two leading floating-point arguments travel in f12 and f14.
 */
abstract class Slots {
  static final int IN_REGISTERS = 4;
  private static final int FIRST_FLOAT_REGISTER = 12;
  private static final int NO_FLOAT_REGISTER = 16;

  final Context context;

  /** The number of words placed so far. */
  int used;

  private int floatRegister;

  Slots(Context context) {
    this.context = context;
  }

  final void rewind(boolean integersOnly) {
    used = 0;
    floatRegister = integersOnly ? NO_FLOAT_REGISTER : FIRST_FLOAT_REGISTER;
  }

  /** Returns the first of the words of the next argument. */
  final int take(int words, boolean doubleAligned) {
    int first = doubleAligned ? used + 1 & -2 : used;
    used = first + words;
    floatRegister = NO_FLOAT_REGISTER;
    return first;
  }

  /** Returns the register for the next argument if it is floating-point, or -1. */
  final int nextFloatRegister() {
    return floatRegister == NO_FLOAT_REGISTER ? -1 : floatRegister;
  }

  /** Returns the first of the words of the next argument, which is floating-point. */
  final int takeFloat(int words) {
    int register = floatRegister;
    int first = take(words, words == 2);
    floatRegister = Math.min(register + 2, NO_FLOAT_REGISTER);
    return first;
  }

  /** Returns the first of the words of the next argument, which is a struct. */
  final int takeStruct(CType<?> type) {
    return take((type.size + 3) / 4, type.alignment > 4);
  }

  /** Joins two words in the order that memory and register pairs have them. */
  final long join(int first, int second) {
    return context.bigEndian ? pair(first, second) : pair(second, first);
  }

  final int firstWord(long value) {
    return (int) (context.bigEndian ? value >> 32 : value);
  }

  final int secondWord(long value) {
    return (int) (context.bigEndian ? value : value >> 32);
  }

  /** A double has its low word in the even register, whatever the byte order. */
  final long loadDouble(int register) {
    return pair(context.floats[register + 1], context.floats[register]);
  }

  final void storeDouble(int register, long bits) {
    context.floats[register] = (int) bits;
    context.floats[register + 1] = (int) (bits >> 32);
  }

  private static long pair(int high, int low) {
    return (long) high << 32 | Integer.toUnsignedLong(low);
  }
}
