package dev.nestedvm;

import dev.nestedvm.machine.Cpu;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * A guest thread as the library API uses it: the one that Java's calls run on, or one that C
 * started and that has called back. {@link Instance#enter} holds it, and {@link #close} lets go.
 */
final class Context implements AutoCloseable {
  /** Stack arguments are too frequent for a {@link #window} each. */
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

  final Instance instance;
  final int[] registers;
  final int[] floats;
  final boolean bigEndian;
  final boolean softFloat;

  /** Null once the instance has been released. */
  Cpu cpu;

  /** The guest's stack is free below this address. */
  int sp;

  /** How many times the current thread has entered and not left. */
  int holds;

  /** How many calls into C are in progress. */
  int depth;

  private final int base;
  private Downcall[] calls = new Downcall[2];

  /** The target of a {@code longjmp} that is passing through Java, whose clean-up may call C. */
  private Cpu jumpTarget;

  Context(Instance instance, Cpu cpu) {
    this.instance = instance;
    this.cpu = cpu;
    registers = cpu.r;
    floats = cpu.f;
    base = instance.binding.code.base();
    bigEndian = instance.order == ByteOrder.BIG_ENDIAN;
    softFloat = instance.binding.softFloat;
    sp = cpu.r[Cpu.SP];
  }

  Downcall nextCall() {
    Downcall call = depth < calls.length ? calls[depth] : null;
    return call != null ? call : addCall();
  }

  private Downcall addCall() {
    if (depth == calls.length) {
      calls = Arrays.copyOf(calls, 2 * depth);
    }
    calls[depth] = new Downcall(this, depth);
    return calls[depth];
  }

  /** Returns guest memory with its position and limit around a range, until C next runs. */
  ByteBuffer window(int address, long length) {
    byte[] memory = cpu.mem;
    long index = Integer.toUnsignedLong(address) - base;
    if (index < 0 || length < 0 || length > memory.length - index) {
      throw new IndexOutOfBoundsException(
          length + " bytes at 0x" + Integer.toHexString(address) + " are outside guest memory");
    }
    return ByteBuffer.wrap(memory, (int) index, (int) length).order(instance.order);
  }

  int loadWord(int address) {
    int word = (int) WORDS.get(cpu.mem, address - base);
    return bigEndian ? Integer.reverseBytes(word) : word;
  }

  void storeWord(int address, int value) {
    WORDS.set(cpu.mem, address - base, bigEndian ? Integer.reverseBytes(value) : value);
  }

  /** Returns a pointer, {@code offset} bytes into a copy that Java holds. */
  <T> Pointer<T> copyToJava(CType<T> type, int address, int size, int offset) {
    byte[] copy = new byte[size];
    window(address, size).get(copy);
    return new Pointer<>(instance, type, offset, Block.heldByJava(copy));
  }

  void suspendJump() {
    jumpTarget = cpu.copy(cpu.kernel(), null);
  }

  void resumeJump() {
    System.arraycopy(jumpTarget.r, 0, registers, 0, registers.length);
    System.arraycopy(jumpTarget.f, 0, floats, 0, floats.length);
    cpu.pc = jumpTarget.pc;
  }

  @Override
  public void close() {
    instance.leave(this);
  }
}
