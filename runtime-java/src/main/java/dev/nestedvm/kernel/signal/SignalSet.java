package dev.nestedvm.kernel.signal;

import static dev.nestedvm.kernel.signal.Signal.SIGKILL;
import static dev.nestedvm.kernel.signal.Signal.SIGSTOP;

import dev.nestedvm.kernel.Call;
import dev.nestedvm.machine.Memory;

/** An immutable sigset_t. */
public final class SignalSet {
  static final SignalSet EMPTY = new SignalSet(0, 0);
  static final int SIZE = 16;

  private final long low;
  private final long high;

  private SignalSet(long low, long high) {
    this.low = low;
    this.high = high;
  }

  static SignalSet of(int signal) {
    long bit = 1L << (signal - 1);
    return signal <= 64 ? new SignalSet(bit, 0) : new SignalSet(0, bit);
  }

  /** Reads a set, less the two signals that can be neither blocked nor awaited. */
  public static SignalSet read(Memory memory, int address) {
    long low = Call.join(memory.getInt(address + 4), memory.getInt(address));
    long high = Call.join(memory.getInt(address + 12), memory.getInt(address + 8));
    return new SignalSet(low & ~(1L << (SIGKILL - 1) | 1L << (SIGSTOP - 1)), high);
  }

  void write(Memory memory, int address) {
    memory.putInt(address, (int) low);
    memory.putInt(address + 4, (int) (low >> 32));
    memory.putInt(address + 8, (int) high);
    memory.putInt(address + 12, (int) (high >> 32));
  }

  boolean contains(int signal) {
    return ((signal <= 64 ? low : high) & 1L << (signal - 1)) != 0;
  }

  SignalSet plus(SignalSet other) {
    return new SignalSet(low | other.low, high | other.high);
  }

  SignalSet minus(SignalSet other) {
    return new SignalSet(low & ~other.low, high & ~other.high);
  }

  SignalSet complement() {
    return new SignalSet(~low, ~high);
  }
}
