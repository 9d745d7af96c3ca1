package dev.nestedvm.machine;

/**
 * The floating-point operations that are more than one JVM instruction, for compiled code and the
 * interpreter.
 *
 * <p>The methods that take a {@link Cpu} round as its {@link Cpu#fcsr} says, record exceptions
 * there, trap if those are enabled, and yield the default NaN of the file's NaN encoding. Compiled
 * code calls them only if the program uses {@code fenv.h}.
 */
public final class Fpu {
  // The control registers. The middle three are views of parts of the last.
  private static final int FIR = 0;
  private static final int FCCR = 25;
  private static final int FEXR = 26;
  private static final int FENR = 28;
  private static final int FCSR = 31;

  /** FIR: the word, double and single formats are implemented. */
  private static final int FORMATS = 1 << 20 | 1 << 17 | 1 << 16;

  private static final int CONDITIONS = 0xfe800000;
  private static final int FEXR_BITS = Fcsr.CAUSES | Fcsr.FLAGS;
  private static final int FENR_BITS = Fcsr.ENABLES | Fcsr.ROUNDING;
  private static final int READ_ONLY = 0x007c0000;

  private Fpu() {}

  /** Returns the sum of two doubles. */
  public static double add(Cpu cpu, double a, double b) {
    return Ieee754.add(cpu, a, b, true);
  }

  /** Returns the sum of two singles. */
  public static float add(Cpu cpu, float a, float b) {
    return Ieee754.narrow(Ieee754.add(cpu, Ieee754.widen(a), Ieee754.widen(b), false));
  }

  /** Returns the difference of two doubles. */
  public static double sub(Cpu cpu, double a, double b) {
    return Ieee754.add(cpu, a, -b, true);
  }

  /** Returns the difference of two singles. */
  public static float sub(Cpu cpu, float a, float b) {
    return Ieee754.narrow(Ieee754.add(cpu, Ieee754.widen(a), -Ieee754.widen(b), false));
  }

  /** Returns the product of two doubles. */
  public static double mul(Cpu cpu, double a, double b) {
    return Ieee754.multiply(cpu, a, b, true);
  }

  /** Returns the product of two singles. */
  public static float mul(Cpu cpu, float a, float b) {
    return Ieee754.narrow(Ieee754.multiply(cpu, Ieee754.widen(a), Ieee754.widen(b), false));
  }

  /** Returns the quotient of two doubles. */
  public static double div(Cpu cpu, double a, double b) {
    return Ieee754.divide(cpu, a, b, true);
  }

  /** Returns the quotient of two singles. */
  public static float div(Cpu cpu, float a, float b) {
    return Ieee754.narrow(Ieee754.divide(cpu, Ieee754.widen(a), Ieee754.widen(b), false));
  }

  /** Returns the square root of a double. */
  public static double sqrt(Cpu cpu, double a) {
    return Ieee754.sqrt(cpu, a, true);
  }

  /** Returns the square root of a single. */
  public static float sqrt(Cpu cpu, float a) {
    return Ieee754.narrow(Ieee754.sqrt(cpu, Ieee754.widen(a), false));
  }

  /** Converts a double to a single. */
  public static float toFloat(Cpu cpu, double a) {
    return Ieee754.narrow(Ieee754.convert(cpu, a, false));
  }

  /** Converts an integer to a single. */
  public static float toFloat(Cpu cpu, int a) {
    return toFloat(cpu, (double) a);
  }

  /** Converts a single to a double. */
  public static double toDouble(Cpu cpu, float a) {
    return Ieee754.convert(cpu, Ieee754.widen(a), true);
  }

  /**
   * Converts to an integer. NaN and whatever is out of range, on either side, give 0x7fffffff.
   *
   * @param mode 0 to nearest, 1 toward zero, 2 up, 3 down
   */
  public static int toInt(double x, int mode) {
    double whole = mode == Fcsr.TOWARD_ZERO ? x : roundToWhole(x, mode);
    return fitsInt(whole) ? (int) whole : Integer.MAX_VALUE;
  }

  /** Converts to an integer, with flags. With 2008 NaNs it saturates, and NaN gives 0. */
  public static int toInt(Cpu cpu, double x, int mode) {
    double whole = mode == Fcsr.TOWARD_ZERO ? x : roundToWhole(x, mode);
    if (!fitsInt(whole)) {
      Fcsr.raise(cpu, Fcsr.INVALID);
      return cpu.nan2008 ? (int) whole : Integer.MAX_VALUE;
    }
    Fcsr.raise(cpu, (int) whole == x ? 0 : Fcsr.INEXACT);
    return (int) whole;
  }

  private static double roundToWhole(double x, int mode) {
    return mode == Fcsr.NEAREST ? Math.rint(x) : mode == Fcsr.UP ? Math.ceil(x) : Math.floor(x);
  }

  private static boolean fitsInt(double x) {
    return x > Integer.MIN_VALUE - 1.0 && x < Integer.MAX_VALUE + 1.0;
  }

  /**
   * Raises what comparing two doubles raises.
   *
   * @param signalling not 0 if a quiet NaN is invalid too
   */
  public static void compare(Cpu cpu, double a, double b, int signalling) {
    if (Double.isNaN(a - b) || !Fcsr.isRoutine(cpu)) {
      compareExactly(cpu, a, b, signalling);
    }
  }

  /** Raises what comparing two singles raises. */
  public static void compare(Cpu cpu, float a, float b, int signalling) {
    compare(cpu, Ieee754.widen(a), Ieee754.widen(b), signalling);
  }

  private static void compareExactly(Cpu cpu, double a, double b, int signalling) {
    boolean invalid =
        (Double.isNaN(a) || Double.isNaN(b))
            && (signalling != 0 || Ieee754.signals(cpu, a) || Ieee754.signals(cpu, b));
    Fcsr.raise(cpu, invalid ? Fcsr.INVALID : 0);
  }

  /** Does {@code cfc1}, taking the condition bits from {@link Cpu#fcsr}. */
  public static int readControl(Cpu cpu, int register) {
    int fcsr = cpu.fcsr;
    return switch (register) {
      case FIR -> FORMATS;
      case FCCR -> (fcsr >>> 24 & 0xfe) | (fcsr >>> 23 & 1);
      case FEXR -> fcsr & FEXR_BITS;
      case FENR -> (fcsr & FENR_BITS) | (fcsr & Fcsr.FLUSH_TO_ZERO) >>> 22;
      default -> fcsr;
    };
  }

  /** Does {@code ctc1}, which traps if it leaves an exception both caused and enabled. */
  public static void writeControl(Cpu cpu, int register, int value) {
    switch (register) {
      case FCCR -> replace(cpu, CONDITIONS, (value & 0xfe) << 24 | (value & 1) << 23);
      case FEXR -> replace(cpu, FEXR_BITS, value);
      case FENR ->
          replace(cpu, FENR_BITS | Fcsr.FLUSH_TO_ZERO, (value & FENR_BITS) | (value & 4) << 22);
      case FCSR -> replace(cpu, ~READ_ONLY, value);
      default -> {}
    }
  }

  private static void replace(Cpu cpu, int mask, int bits) {
    cpu.fcsr = (cpu.fcsr & ~mask) | (bits & mask);
    Fcsr.trapIfEnabled(cpu);
  }
}
