package dev.nestedvm.machine;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * A guest's memory: one flat array, addressed from {@link #base()}, in the guest's byte order.
 * Every accessor throws {@link IndexOutOfBoundsException} for an address outside it.
 */
public final class Memory {
  /** How many guests' memories this JVM has had, up to two. */
  private static int guests;

  /** True whenever compiled code might be using the constant, even after a stack overflow. */
  private static boolean pinned;

  private final int base;
  private final boolean bigEndian;
  private final List<Cpu> cpus = new ArrayList<>();
  private volatile byte[] bytes;
  private ByteBuffer view;

  /** Makes {@code bytes[0]} the guest address {@code base}. */
  public Memory(int base, byte[] bytes, boolean bigEndian) {
    this.base = base;
    this.bigEndian = bigEndian;
    replace(bytes);
  }

  /** Memory that guest code will run in. Pinned memory stops being the only one. */
  public static synchronized Memory ofGuest(int base, byte[] bytes, boolean bigEndian) {
    guests = Math.min(guests + 1, 2);
    unpin();
    return new Memory(base, bytes, bigEndian);
  }

  /** Whether this JVM has had just one guest's memory, which could then be pinned. */
  public static synchronized boolean isUnique() {
    return guests == 1;
  }

  /**
   * Moves to a zeroed array that compiled code takes for a constant, until it is outgrown or
   * another guest has memory. Does nothing if either has happened already.
   *
   * @param used how many leading bytes are worth copying
   */
  public void pin(byte[] array, int used) {
    synchronized (Memory.class) {
      if (isUnique() && array.length >= bytes.length) {
        moveTo(array, used);
        pinned = true;
        Pin.fasten(array);
      }
    }
  }

  private static synchronized void unpin() {
    if (pinned) {
      Pin.loosen();
      pinned = false;
    }
  }

  /** The current array. Growth replaces it, so do not keep it while the guest runs. */
  public byte[] bytes() {
    return bytes;
  }

  /** The guest address of the array's first byte. */
  public int base() {
    return base;
  }

  public boolean bigEndian() {
    return bigEndian;
  }

  /** Keeps {@code cpu.mem} current from now on. */
  public void attach(Cpu cpu) {
    cpus.add(cpu);
    cpu.mem = bytes;
  }

  public void detach(Cpu cpu) {
    cpus.remove(cpu);
  }

  /**
   * Makes the array at least {@code size} bytes long. It doubles where {@code cap} and the Java
   * heap allow, because growing copies.
   *
   * @param used how many leading bytes are worth copying
   * @return false if there is no room
   */
  public boolean grow(int size, int cap, int used) {
    if (size <= bytes.length) {
      return true;
    }
    long wanted = Math.max(2L * bytes.length, size + (long) size / 8);
    long slack = Math.min(wanted, cap) - size;
    while (slack >= 0) {
      try {
        byte[] larger = new byte[(int) (size + slack)];
        unpin();
        moveTo(larger, used);
        return true;
      } catch (OutOfMemoryError e) {
        slack = slack == 0 ? -1 : (slack / 4) & -(1 << 20);
      }
    }
    return false;
  }

  private void moveTo(byte[] larger, int used) {
    System.arraycopy(bytes, 0, larger, 0, Math.min(used, bytes.length));
    replace(larger);
  }

  /** Gives up the array, after which every address is out of range. */
  public byte[] release() {
    byte[] released = bytes;
    replace(new byte[0]);
    return released;
  }

  private void replace(byte[] array) {
    view = ByteBuffer.wrap(array).order(bigEndian ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
    bytes = array;
    for (int i = 0; i < cpus.size(); i++) {
      cpus.get(i).mem = array;
    }
  }

  /** The index in {@link #bytes()} of a range, all of which must be inside it. */
  public int index(int address, int length) {
    return Objects.checkFromIndexSize(address - base, length, bytes.length);
  }

  public byte getByte(int address) {
    return bytes[address - base];
  }

  public short getShort(int address) {
    return view.getShort(address - base);
  }

  public int getInt(int address) {
    return view.getInt(address - base);
  }

  public long getLong(int address) {
    return view.getLong(address - base);
  }

  public void putByte(int address, byte value) {
    bytes[address - base] = value;
  }

  public void putShort(int address, short value) {
    view.putShort(address - base, value);
  }

  public void putInt(int address, int value) {
    view.putInt(address - base, value);
  }

  public void putLong(int address, long value) {
    view.putLong(address - base, value);
  }

  /** A copy of a range. */
  public byte[] getBytes(int address, int length) {
    int from = index(address, length);
    return Arrays.copyOfRange(bytes, from, from + length);
  }

  /** Copies a range out. */
  public void get(int address, byte[] target, int offset, int length) {
    System.arraycopy(bytes, address - base, target, offset, length);
  }

  /** Copies a range in. */
  public void put(int address, byte[] source, int offset, int length) {
    System.arraycopy(source, offset, bytes, address - base, length);
  }

  /** Copies a whole array in. */
  public void put(int address, byte[] source) {
    put(address, source, 0, source.length);
  }

  /** Copies between two ranges, which may overlap. */
  public void move(int to, int from, int length) {
    System.arraycopy(bytes, from - base, bytes, to - base, length);
  }

  public void fill(int address, int length, byte value) {
    int from = index(address, length);
    // Arrays.fill is slow until it is compiled; arraycopy is fast from the start.
    int done = Math.min(length, 256);
    Arrays.fill(bytes, from, from + done, value);
    while (done < length) {
      int step = Math.min(Math.min(done, 16384), length - done);
      System.arraycopy(bytes, from, bytes, from + done, step);
      done += step;
    }
  }

  /** The number of bytes before the first zero. */
  public int stringLength(int address) {
    int from = address - base;
    int end = from;
    byte[] array = bytes;
    while (array[end] != 0) {
      end++;
    }
    return end - from;
  }
}
