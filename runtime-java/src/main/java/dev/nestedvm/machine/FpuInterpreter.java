package dev.nestedvm.machine;

/** Executes the FPU's instructions, on 32 single registers that pair up as doubles (FR=0). */
final class FpuInterpreter {
  private static final int SINGLE = 16;
  private static final int DOUBLE = 17;
  private static final int WORD = 20;

  private final Cpu cpu;
  private final Bus bus;
  private final int[] r;
  private final int[] f;

  FpuInterpreter(Cpu cpu, Bus bus) {
    this.cpu = cpu;
    this.bus = bus;
    this.r = cpu.r;
    this.f = cpu.f;
  }

  /** Tests the condition that an rt field names: its number in bits 4-2, its sense in bit 0. */
  boolean conditionMatches(int field) {
    return ((cpu.fcsr & conditionBit((field >>> 2) & 7)) != 0) == ((field & 1) != 0);
  }

  private static int conditionBit(int number) {
    return number == 0 ? 1 << 23 : 1 << (24 + number);
  }

  void load(int register, int address, boolean wide, int pc) {
    int first = bus.loadWord(address);
    if (wide) {
      int swap = cpu.bigEndian ? 1 : 0;
      f[pair(register, pc) + 1 - swap] = bus.loadWord(address + 4);
      f[register + swap] = first;
    } else {
      f[register] = first;
    }
  }

  void store(int register, int address, boolean wide, int pc) {
    if (wide) {
      int swap = cpu.bigEndian ? 1 : 0;
      bus.storeWord(address, f[pair(register, pc) + swap]);
      bus.storeWord(address + 4, f[register + 1 - swap]);
    } else {
      bus.storeWord(address, f[register]);
    }
  }

  /** Executes a COP1 instruction other than a branch. */
  void execute(int word, int pc) {
    // Arithmetic comes first, with the precision constant, so that the JIT compiles it in line.
    switch (word & (31 << 21 | 60)) {
      case DOUBLE << 21 -> arithmetic(word, true, pc);
      case SINGLE << 21 -> arithmetic(word, false, pc);
      default -> executeOther(word, pc);
    }
  }

  /** Executes add, sub, mul or div. */
  private void arithmetic(int word, boolean wide, int pc) {
    double s = get((word >>> 11) & 31, wide, pc);
    double t = get((word >>> 16) & 31, wide, pc);
    double result =
        switch (word & 3) {
          case 0 -> Ieee754.add(cpu, s, t, wide);
          case 1 -> Ieee754.add(cpu, s, -t, wide);
          case 2 -> Ieee754.multiply(cpu, s, t, wide);
          default -> Ieee754.divide(cpu, s, t, wide);
        };
    set((word >>> 6) & 31, wide, result, pc);
  }

  private void executeOther(int word, int pc) {
    int format = (word >>> 21) & 31;
    int rt = (word >>> 16) & 31;
    int fs = (word >>> 11) & 31;
    switch (format) {
      case 0 -> r[rt] = f[fs]; // mfc1
      case 2 -> r[rt] = Fpu.readControl(cpu, fs); // cfc1
      case 3 -> r[rt] = f[fs | 1]; // mfhc1
      case 4 -> f[fs] = r[rt]; // mtc1
      case 6 -> Fpu.writeControl(cpu, fs, r[rt]); // ctc1
      case 7 -> f[fs | 1] = r[rt]; // mthc1
      case SINGLE, DOUBLE -> operate(word, format == DOUBLE, pc);
      case WORD -> convertWord(word, pc);
      default -> throw cpu.illegal(pc);
    }
  }

  /** Executes a COP1X instruction. */
  void executeIndexed(int word, int pc) {
    int address = r[(word >>> 21) & 31] + r[(word >>> 16) & 31];
    boolean wide = (word & 1) != 0;
    switch (word & 63) {
      case 0, 1 -> load((word >>> 6) & 31, address, wide, pc); // lwxc1, ldxc1
      case 8, 9 -> store((word >>> 11) & 31, address, wide, pc); // swxc1, sdxc1
      case 15 -> {} // prefx
      case 32, 33, 40, 41, 48, 49, 56, 57 -> multiplyAdd(word, wide, pc);
      default -> throw cpu.illegal(pc);
    }
  }

  /** Executes madd, msub, nmadd or nmsub, none of which is fused. */
  private void multiplyAdd(int word, boolean wide, int pc) {
    int fd = (word >>> 6) & 31;
    double addend = get((word >>> 21) & 31, wide, pc);
    double s = get((word >>> 11) & 31, wide, pc);
    double product = Ieee754.multiply(cpu, s, get((word >>> 16) & 31, wide, pc), wide);
    int productCause = cpu.fcsr & Fcsr.CAUSES;
    set(fd, wide, Ieee754.add(cpu, product, (word & 8) == 0 ? addend : -addend, wide), pc);
    cpu.fcsr |= productCause;
    if ((word & 16) != 0) {
      f[wide ? fd + 1 : fd] ^= Integer.MIN_VALUE;
    }
  }

  private void operate(int word, boolean wide, int pc) {
    int ft = (word >>> 16) & 31;
    int fs = (word >>> 11) & 31;
    int fd = (word >>> 6) & 31;
    int function = word & 63;
    double s = get(fs, wide, pc);
    switch (function) {
      case 4 -> set(fd, wide, Ieee754.sqrt(cpu, s, wide), pc);
      case 5 -> f[move(true, fd, fs, wide, pc)] &= Integer.MAX_VALUE; // abs
      case 6 -> move(true, fd, fs, wide, pc); // mov
      case 7 -> f[move(true, fd, fs, wide, pc)] ^= Integer.MIN_VALUE; // neg
      case 12, 13, 14, 15 -> f[fd] = Fpu.toInt(cpu, s, function & 3); // round, trunc, ceil, floor
      case 17 -> move(conditionMatches(ft), fd, fs, wide, pc); // movf, movt
      case 18 -> move(r[ft] == 0, fd, fs, wide, pc); // movz
      case 19 -> move(r[ft] != 0, fd, fs, wide, pc); // movn
      case 21 -> set(fd, wide, Ieee754.divide(cpu, 1, s, wide), pc); // recip
      case 22 -> { // rsqrt
        double root = Ieee754.sqrt(cpu, s, wide);
        int rootCause = cpu.fcsr & Fcsr.CAUSES;
        set(fd, wide, Ieee754.divide(cpu, 1, root, wide), pc);
        cpu.fcsr |= rootCause;
      }
      case 32, 33 -> { // cvt.s, cvt.d
        if (wide == (function == 33)) {
          throw cpu.illegal(pc);
        }
        set(fd, !wide, Ieee754.convert(cpu, s, !wide), pc);
      }
      case 36 -> f[fd] = Fpu.toInt(cpu, s, cpu.fcsr & Fcsr.ROUNDING); // cvt.w
      default -> {
        if (function < 48) {
          throw cpu.illegal(pc);
        }
        compare(function, s, get(ft, wide, pc), conditionBit(fd >>> 2));
      }
    }
  }

  private void convertWord(int word, int pc) {
    if ((word & 62) != 32) {
      throw cpu.illegal(pc);
    }
    boolean wide = (word & 1) != 0;
    set((word >>> 6) & 31, wide, Ieee754.convert(cpu, f[(word >>> 11) & 31], wide), pc);
  }

  /** The low bits of a predicate select: unordered, equal, less, and whether any NaN signals. */
  private void compare(int predicate, double a, double b, int bit) {
    Fpu.compare(cpu, a, b, predicate & 8);
    int relation = a < b ? 4 : a == b ? 2 : a > b ? 0 : 1;
    cpu.fcsr = (predicate & relation) != 0 ? cpu.fcsr | bit : cpu.fcsr & ~bit;
  }

  /** Copies bits if a condition holds, and returns the register with the destination's sign. */
  private int move(boolean condition, int fd, int fs, boolean wide, int pc) {
    int high = wide ? pair(fd, pc) + 1 : fd;
    if (condition) {
      f[fd] = f[fs];
      f[high] = f[fs + high - fd];
    }
    return high;
  }

  private double get(int register, boolean wide, int pc) {
    if (!wide) {
      return Ieee754.widen(Float.intBitsToFloat(f[register]));
    }
    long high = f[pair(register, pc) + 1];
    return Double.longBitsToDouble(high << 32 | (f[register] & 0xffffffffL));
  }

  private void set(int register, boolean wide, double value, int pc) {
    if (wide) {
      long bits = Double.doubleToRawLongBits(value);
      f[pair(register, pc) + 1] = (int) (bits >> 32);
      f[register] = (int) bits;
    } else {
      f[register] = Float.floatToRawIntBits(Ieee754.narrow(value));
    }
  }

  private int pair(int register, int pc) {
    if ((register & 1) != 0) {
      throw cpu.illegal(pc);
    }
    return register;
  }
}
