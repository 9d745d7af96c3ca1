package dev.nestedvm.machine;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * The interpreter's loads and stores, at any alignment and in either byte order. The static methods
 * take an index, for a caller that keeps the array in a local; the others take a guest address.
 */
final class Bus {
  private static final VarHandle HALVES =
      MethodHandles.byteArrayViewVarHandle(short[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

  private final Cpu cpu;
  private final int base;

  Bus(Cpu cpu) {
    this.cpu = cpu;
    this.base = cpu.code.base();
  }

  static short half(byte[] mem, int index, boolean bigEndian) {
    short value = (short) HALVES.get(mem, index);
    return bigEndian ? Short.reverseBytes(value) : value;
  }

  static void setHalf(byte[] mem, int index, boolean bigEndian, short value) {
    HALVES.set(mem, index, bigEndian ? Short.reverseBytes(value) : value);
  }

  static int word(byte[] mem, int index, boolean bigEndian) {
    int value = (int) WORDS.get(mem, index);
    return bigEndian ? Integer.reverseBytes(value) : value;
  }

  static void setWord(byte[] mem, int index, boolean bigEndian, int value) {
    WORDS.set(mem, index, bigEndian ? Integer.reverseBytes(value) : value);
  }

  int loadWord(int address) {
    return word(cpu.mem, address - base, cpu.bigEndian);
  }

  void storeWord(int address, int value) {
    setWord(cpu.mem, address - base, cpu.bigEndian, value);
  }

  int loadLeft(int address, int old) {
    int shift = bitsAbove(address);
    return loadWord(address & -4) << shift | (old & ~(-1 << shift));
  }

  int loadRight(int address, int old) {
    int shift = 24 - bitsAbove(address);
    return loadWord(address & -4) >>> shift | (old & ~(-1 >>> shift));
  }

  void storeLeft(int address, int value) {
    int shift = bitsAbove(address);
    storeWord(address & -4, value >>> shift | (loadWord(address & -4) & ~(-1 >>> shift)));
  }

  void storeRight(int address, int value) {
    int shift = 24 - bitsAbove(address);
    storeWord(address & -4, value << shift | (loadWord(address & -4) & ~(-1 << shift)));
  }

  /** Returns how many bits of its aligned word are more significant than the addressed byte. */
  private int bitsAbove(int address) {
    return 8 * ((cpu.bigEndian ? address : ~address) & 3);
  }
}
