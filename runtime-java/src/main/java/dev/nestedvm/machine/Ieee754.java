package dev.nestedvm.machine;

/**
 * Arithmetic in any rounding mode, with exception flags, on a JVM that has neither.
 *
 * <p>Each operation finds the nearest double and on which side of it the exact result lies, with
 * the operands scaled so that neither can overflow or underflow. That is all {@link #round} needs,
 * for either precision. Singles travel as doubles; {@code wide} is false for them.
 */
final class Ieee754 {
  private static final long QUIET_BIT = 1L << 51;
  private static final long FRACTION = (1L << 52) - 1;
  private static final long LEGACY_NAN = 0x7ff7ffffffffffffL;
  private static final long NAN_2008 = 0x7ff8000000000000L;

  /** How many more fraction bits a double has than a single. */
  private static final int EXTRA_BITS = 29;

  /** The bit of a significand in {@link #round} that stands for 1. */
  private static final int UNIT_BIT = 61;

  private Ieee754() {}

  /** Converts exactly. A cast would change whether a NaN signals. */
  static double widen(float value) {
    if (!Float.isNaN(value)) {
      return value;
    }
    long bits = Float.floatToRawIntBits(value);
    return Double.longBitsToDouble(bits << EXTRA_BITS | 0x7ffL << 52);
  }

  /** Undoes {@link #widen}. */
  static float narrow(double value) {
    if (!Double.isNaN(value)) {
      return (float) value;
    }
    long bits = Double.doubleToRawLongBits(value);
    return Float.intBitsToFloat((int) (bits >>> EXTRA_BITS) & Integer.MAX_VALUE);
  }

  static boolean signals(Cpu cpu, double value) {
    return Double.isNaN(value)
        && ((Double.doubleToRawLongBits(value) & QUIET_BIT) == 0) == cpu.nan2008;
  }

  static double add(Cpu cpu, double a, double b, boolean wide) {
    double sum = a + b;
    return isRoutine(cpu, sum, wide) ? nearest(sum, wide) : addExactly(cpu, a, b, wide);
  }

  static double multiply(Cpu cpu, double a, double b, boolean wide) {
    double product = a * b;
    return isRoutine(cpu, product, wide)
        ? nearest(product, wide)
        : multiplyExactly(cpu, a, b, wide);
  }

  static double divide(Cpu cpu, double a, double b, boolean wide) {
    double quotient = a / b;
    return isRoutine(cpu, quotient, wide)
        ? nearest(quotient, wide)
        : divideExactly(cpu, a, b, wide);
  }

  static double sqrt(Cpu cpu, double a, boolean wide) {
    double root = Math.sqrt(a);
    if (isRoutine(cpu, root, wide)) {
      return nearest(root, wide);
    }
    if (!isOrdinary(root)) {
      return special(cpu, root, a, a);
    }
    int half = exponent(a) >> 1;
    double scaled = Math.scalb(a, -2 * half);
    double near = Math.sqrt(scaled);
    return round(cpu, near, Math.fma(-near, near, scaled), half, wide);
  }

  /** Rounds a value to the precision that {@code wide} names. */
  static double convert(Cpu cpu, double a, boolean wide) {
    if (isRoutine(cpu, a, wide)) {
      return nearest(a, wide);
    }
    return isOrdinary(a) ? round(cpu, a, 0, 0, wide) : special(cpu, a, a, a);
  }

  private static boolean isRoutine(Cpu cpu, double result, boolean wide) {
    double size = Math.abs(result);
    return Fcsr.isRoutine(cpu)
        && size > (wide ? Double.MIN_NORMAL : Float.MIN_NORMAL)
        && size <= (wide ? Double.MAX_VALUE : Float.MAX_VALUE);
  }

  /** Rounding twice is harmless: a double has more than twice the digits of a single. */
  private static double nearest(double result, boolean wide) {
    return wide ? result : (float) result;
  }

  private static double addExactly(Cpu cpu, double a, double b, boolean wide) {
    if (!Double.isFinite(a) || !Double.isFinite(b)) {
      return special(cpu, a + b, a, b);
    }
    if (a + b == 0) {
      return special(cpu, (cpu.fcsr & Fcsr.ROUNDING) == Fcsr.DOWN ? -(-a - b) : a + b, a, b);
    }
    int scale = Double.isInfinite(a + b) ? 1 : 0;
    boolean ordered = Math.abs(a) >= Math.abs(b);
    double large = Math.scalb(ordered ? a : b, -scale);
    double small = Math.scalb(ordered ? b : a, -scale);
    double near = large + small;
    return round(cpu, near, small - (near - large), scale, wide);
  }

  private static double multiplyExactly(Cpu cpu, double a, double b, boolean wide) {
    if (!isOrdinary(a) || !isOrdinary(b)) {
      return special(cpu, a * b, a, b);
    }
    double x = Math.scalb(a, -exponent(a));
    double y = Math.scalb(b, -exponent(b));
    double near = x * y;
    return round(cpu, near, Math.fma(x, y, -near), exponent(a) + exponent(b), wide);
  }

  private static double divideExactly(Cpu cpu, double a, double b, boolean wide) {
    if (b == 0 && isOrdinary(a)) {
      Fcsr.raise(cpu, Fcsr.DIVISION_BY_ZERO);
      return a / b;
    }
    if (!isOrdinary(a) || !isOrdinary(b)) {
      return special(cpu, a / b, a, b);
    }
    double x = Math.scalb(a, -exponent(a));
    double y = Math.scalb(b, -exponent(b));
    double near = x / y;
    return round(cpu, near, Math.fma(-near, y, x) * y, exponent(a) - exponent(b), wide);
  }

  private static boolean isOrdinary(double value) {
    return value != 0 && Double.isFinite(value);
  }

  /** Returns the exponent of an ordinary number as if it were normalised. */
  private static int exponent(double value) {
    int exponent = Math.getExponent(value);
    return exponent >= Double.MIN_EXPONENT ? exponent : Math.getExponent(value * 0x1p64) - 64;
  }

  /** Finishes an operation on a and b whose result is an exact zero or infinity, or a NaN. */
  private static double special(Cpu cpu, double result, double a, double b) {
    if (!Double.isNaN(result)) {
      Fcsr.raise(cpu, 0);
      return result;
    }
    boolean propagated = Double.isNaN(a) || Double.isNaN(b);
    Fcsr.raise(cpu, !propagated || signals(cpu, a) || signals(cpu, b) ? Fcsr.INVALID : 0);
    return Double.longBitsToDouble(cpu.nan2008 ? NAN_2008 : LEGACY_NAN);
  }

  /**
   * Rounds {@code (near + error) * 2^scale}, and raises the exceptions.
   *
   * @param near the nearest double to the scaled result, finite and not zero
   * @param error anything with the sign of what {@code near} lacks
   */
  private static double round(Cpu cpu, double near, double error, int scale, boolean wide) {
    boolean negative = near < 0;
    int exponent = exponent(near);
    long fraction = Double.doubleToRawLongBits(Math.scalb(near, -exponent)) & FRACTION;
    long significand = (fraction | 1L << 52) << (UNIT_BIT - 52);
    significand += (long) Math.signum(negative ? -error : error);
    exponent += scale;
    if (significand < 1L << UNIT_BIT) {
      significand <<= 1;
      exponent--;
    }

    int mode = cpu.fcsr & Fcsr.ROUNDING;
    boolean away = mode == (negative ? Fcsr.DOWN : Fcsr.UP);
    int spare = UNIT_BIT - (wide ? 52 : 52 - EXTRA_BITS);
    int deficit = (wide ? Double.MIN_EXPONENT : Float.MIN_EXPONENT) - exponent;
    if (deficit > 0 && (cpu.fcsr & Fcsr.FLUSH_TO_ZERO) != 0) {
      Fcsr.raise(cpu, 0);
      return Math.copySign(0, near);
    }
    int dropped = spare + Math.max(0, deficit);
    // Dropping 63 bits already leaves less than half a unit, so more changes nothing.
    int shift = Math.min(dropped, 63);
    long kept = shiftRounding(significand, shift, mode, away);
    double size = Math.scalb((double) kept, exponent - UNIT_BIT + dropped);
    int exceptions = kept << shift == significand ? 0 : Fcsr.INEXACT;

    double largest = wide ? Double.MAX_VALUE : Float.MAX_VALUE;
    if (size > largest) {
      exceptions = Fcsr.OVERFLOW | Fcsr.INEXACT;
      size = away || mode == Fcsr.NEAREST ? Double.POSITIVE_INFINITY : largest;
    } else if (exceptions != 0 && deficit > 0) {
      // MIPS judges tininess after rounding to the full precision.
      boolean carries = shiftRounding(significand, spare, mode, away) << spare == 2L << UNIT_BIT;
      exceptions |= deficit == 1 && carries ? 0 : Fcsr.UNDERFLOW;
    }
    Fcsr.raise(cpu, exceptions);
    return Math.copySign(size, near);
  }

  private static long shiftRounding(long significand, int shift, int mode, boolean away) {
    long kept = significand >>> shift;
    long rest = significand - (kept << shift);
    boolean up = mode == Fcsr.NEAREST ? rest + (kept & 1) > 1L << (shift - 1) : away && rest != 0;
    return up ? kept + 1 : kept;
  }
}
