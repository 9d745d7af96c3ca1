package dev.nestedvm.machine;

/** The layout of the FPU's control and status register, and how exceptions are recorded in it. */
final class Fcsr {
  static final int NEAREST = 0;
  static final int TOWARD_ZERO = 1;
  static final int UP = 2;
  static final int DOWN = 3;

  static final int INEXACT = 1;
  static final int UNDERFLOW = 2;
  static final int OVERFLOW = 4;
  static final int DIVISION_BY_ZERO = 8;
  static final int INVALID = 16;

  // The exceptions appear three times: ever raised, trapping, and raised by the last operation.
  private static final int FLAG_SHIFT = 2;
  private static final int ENABLE_SHIFT = 7;
  private static final int CAUSE_SHIFT = 12;

  /** A sixth cause, which has no flag and always traps. */
  private static final int UNIMPLEMENTED = 32;

  static final int ROUNDING = 3;
  static final int FLAGS = 31 << FLAG_SHIFT;
  static final int ENABLES = 31 << ENABLE_SHIFT;
  static final int CAUSES = 63 << CAUSE_SHIFT;
  static final int FLUSH_TO_ZERO = 1 << 24;

  private static final int ROUTINE_MASK =
      ROUNDING
          | INEXACT << FLAG_SHIFT
          | INEXACT << ENABLE_SHIFT
          | (CAUSES & ~(INEXACT << CAUSE_SHIFT));

  private Fcsr() {}

  /**
   * Returns whether the JVM's own result will do if it is a normal number: rounding is to nearest,
   * and inexact is flagged already and does not trap. Only its cause bit then goes stale.
   */
  static boolean isRoutine(Cpu cpu) {
    return (cpu.fcsr & ROUTINE_MASK) == INEXACT << FLAG_SHIFT;
  }

  /** Records the exceptions of one operation, which may be none, and traps if one is enabled. */
  static void raise(Cpu cpu, int exceptions) {
    cpu.fcsr = (cpu.fcsr & ~CAUSES) | exceptions << CAUSE_SHIFT;
    trapIfEnabled(cpu);
    cpu.fcsr |= exceptions << FLAG_SHIFT;
  }

  static void trapIfEnabled(Cpu cpu) {
    int enabled = (cpu.fcsr & ENABLES) >>> ENABLE_SHIFT | UNIMPLEMENTED;
    int trapping = cpu.fcsr >>> CAUSE_SHIFT & enabled;
    if (trapping != 0) {
      // As Linux does, so that a handler that restores the register does not trap again.
      cpu.fcsr &= ~(trapping << CAUSE_SHIFT);
      throw cpu.faults().floatingPoint(name(Integer.highestOneBit(trapping)));
    }
  }

  private static String name(int exception) {
    return switch (exception) {
      case INEXACT -> "inexact result";
      case UNDERFLOW -> "underflow";
      case OVERFLOW -> "overflow";
      case DIVISION_BY_ZERO -> "division by zero";
      case INVALID -> "invalid operation";
      default -> "unimplemented operation";
    };
  }
}
