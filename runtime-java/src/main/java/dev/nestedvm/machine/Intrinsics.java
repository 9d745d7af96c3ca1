package dev.nestedvm.machine;

import java.util.Arrays;
import java.util.Objects;

/**
 * Small routines that generated code calls. Those on memory take the array and the guest address of
 * its first byte, and throw {@link IndexOutOfBoundsException} as any other guest access does.
 */
public final class Intrinsics {
  /** Below this length a loop beats setting up a library call. */
  private static final int SHORT = 16;

  private Intrinsics() {}

  /** Reads an even floating-point register and the one after it. */
  public static double pair(Cpu cpu, int register) {
    return Double.longBitsToDouble(
        (long) cpu.f[register + 1] << 32 | cpu.f[register] & 0xffffffffL);
  }

  /** Writes what {@link #pair} reads. */
  public static void setPair(Cpu cpu, int register, double value) {
    long bits = Double.doubleToRawLongBits(value);
    cpu.f[register] = (int) bits;
    cpu.f[register + 1] = (int) (bits >> 32);
  }

  /** Faults if lowering the stack pointer has overrun the stack. */
  public static void checkStack(Cpu cpu, int before, int after) {
    if (after < cpu.stackLimit) {
      cpu.stackExceeded(before, after);
    }
  }

  /** Reads the cycle counter, which is a clock. */
  public static int cycles() {
    return (int) System.nanoTime();
  }

  /** Rounds toward zero. A NaN or a value out of range gives the largest integer. */
  public static int truncate(double value) {
    return value > Integer.MIN_VALUE - 1.0 ? (int) value : Integer.MAX_VALUE;
  }

  /** Decodes a list of addresses, eight hexadecimal digits each. */
  public static int[] addresses(String digits) {
    int[] addresses = new int[digits.length() / 8];
    for (int i = 0; i < addresses.length; i++) {
      addresses[i] = Integer.parseUnsignedInt(digits, 8 * i, 8 * i + 8, 16);
    }
    return addresses;
  }

  /** C's {@code memmove} and {@code memcpy}. */
  public static int memmove(byte[] mem, int base, int to, int from, int length) {
    if (length != 0) {
      try {
        System.arraycopy(mem, from - base, mem, to - base, length);
      } catch (IndexOutOfBoundsException outside) {
        checkRange(mem, from - base, length);
        checkRange(mem, to - base, length);
      }
    }
    return to;
  }

  /** C's {@code memset}. */
  public static int memset(byte[] mem, int base, int to, int value, int length) {
    int start = to - base;
    if (length != 0) {
      checkRange(mem, start, length);
      for (int i = start; i < start + length; i++) {
        mem[i] = (byte) value;
      }
    }
    return to;
  }

  /** C's {@code memcmp}, which gives the difference of the first bytes that differ. */
  public static int memcmp(byte[] mem, int base, int left, int right, int length) {
    int a = left - base;
    int b = right - base;
    int same = 0;
    if (length >= SHORT && (a | b) >= 0 && Math.max(a, b) <= mem.length - length) {
      same = Arrays.mismatch(mem, a, a + length, mem, b, b + length);
      if (same < 0) {
        return 0;
      }
    }
    for (; same != length; same++) {
      if (mem[a + same] != mem[b + same]) {
        return (mem[a + same] & 0xff) - (mem[b + same] & 0xff);
      }
    }
    return 0;
  }

  /** Throws with the first index that is out of range, from which a fault takes its address. */
  private static void checkRange(byte[] mem, int start, int length) {
    Objects.checkIndex(start, mem.length);
    if (length > mem.length - start) {
      Objects.checkIndex(mem.length, mem.length);
    }
  }
}
