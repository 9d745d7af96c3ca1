package dev.nestedvm.kernel.signal;

import static dev.nestedvm.kernel.signal.Signal.SIGCONT;

import dev.nestedvm.kernel.GuestProcess;
import dev.nestedvm.kernel.system.HostUser;
import dev.nestedvm.machine.Memory;

/** A signal on its way, and its siginfo_t. */
public final class SignalInfo {
  public static final int USER = 0;
  public static final int KERNEL = 0x80;
  public static final int SIZE = 128;

  static final int TIMER = -3;
  static final int TKILL = -6;

  private static final int CLD_EXITED = 1;
  private static final int CLD_KILLED = 2;
  private static final int CLD_STOPPED = 5;
  private static final int CLD_CONTINUED = 6;

  final int number;
  final int code;

  /** The union: sender, user and value or status; timer, overruns and value; or an address. */
  final int[] fields = new int[3];

  public SignalInfo(int number, int code) {
    this.number = number;
    this.code = code;
  }

  public SignalInfo(int number, int code, GuestProcess sender) {
    this(number, code);
    fields[0] = sender.id;
    fields[1] = HostUser.UID;
  }

  /** Describes a child's last change of state. */
  public static SignalInfo ofChild(int number, GuestProcess child) {
    int low = child.status & 0xff;
    int code = low == 0 ? CLD_EXITED : low == 0x7f ? CLD_STOPPED : CLD_KILLED;
    SignalInfo info = new SignalInfo(number, low == 0xff ? CLD_CONTINUED : code, child);
    info.fields[2] = low == 0xff ? SIGCONT : code == CLD_KILLED ? low : child.status >> 8;
    return info;
  }

  public void write(Memory memory, int address) {
    memory.fill(address, SIZE, (byte) 0);
    memory.putInt(address, number);
    memory.putInt(address + 4, code);
    for (int i = 0; i < fields.length; i++) {
      memory.putInt(address + 12 + 4 * i, fields[i]);
    }
  }
}
