package dev.nestedvm.machine;

import dev.nestedvm.ArithmeticFault;
import dev.nestedvm.DivisionByZeroFault;
import dev.nestedvm.GuestFault;
import dev.nestedvm.IllegalInstructionFault;
import dev.nestedvm.MemoryFault;
import dev.nestedvm.NullPointerFault;
import dev.nestedvm.StackOverflowFault;
import dev.nestedvm.TrapFault;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Takes one thread's crashes through their three steps: they get a type, the guest's signal handler
 * gets one chance at them, and those that stand get a stack trace in the guest's terms.
 */
final class Faults {
  static final int OVERFLOW_CODE = 6;
  private static final int DIVISION_BY_ZERO_CODE = 7;

  /** An address this close to 0, on either side, came from a null pointer. */
  private static final int NULL_REACH = 64 << 10;

  private static final int MIN_HANDLER_GAP = 4 << 10;
  private static final int MAX_HANDLER_GAP = 1 << 20;

  /** The JDK's bounds checks word their messages variously, but all give the index first. */
  private static final Pattern INDEX = Pattern.compile("-?\\d{1,10}");

  private final Cpu cpu;

  /** The fault that the signal handler has yet to see. The kernel's own faults never are. */
  private GuestFault unoffered;

  private int unofferedAddress;

  /** Where each interpreter that the fault has left was, innermost first. */
  private final List<Integer> interpretedAt = new ArrayList<>();

  Faults(Cpu cpu) {
    this.cpu = cpu;
  }

  RuntimeException trap(int pc, int code) {
    return raise(
        switch (code) {
          case DIVISION_BY_ZERO_CODE -> new DivisionByZeroFault(pc);
          case OVERFLOW_CODE ->
              new ArithmeticFault(String.format("integer overflow at 0x%08x", pc));
          default -> new TrapFault(pc, code);
        },
        pc);
  }

  RuntimeException illegal(int pc) {
    return raise(new IllegalInstructionFault(pc), pc);
  }

  RuntimeException floatingPoint(String exception) {
    return raise(new ArithmeticFault("floating-point exception: " + exception), 0);
  }

  RuntimeException stackOverflow() {
    return raise(new StackOverflowFault("the guest's stack is full"), cpu.stackFloor - 1);
  }

  RuntimeException badAddress(int address) {
    boolean nearNull = address > -NULL_REACH && address < NULL_REACH;
    return raise(nearNull ? new NullPointerFault(address) : new MemoryFault(address), address);
  }

  private RuntimeException raise(GuestFault fault, int address) {
    unoffered = fault;
    unofferedAddress = address;
    return fault;
  }

  /**
   * Gives a crash its type and, the first time, offers it to the guest's signal handler.
   *
   * @param liveSp an address in or above the innermost frame that can still be jumped to
   * @return the fault, or whatever the handler left by
   */
  RuntimeException offer(Throwable crash, int liveSp) {
    RuntimeException fault = typed(crash);
    if (fault != unoffered) {
      return fault;
    }
    int signal = unoffered.signal();
    unoffered = null;
    try {
      cpu.kernel.fault(cpu, signal, unofferedAddress, handlerSp(liveSp));
      return fault;
    } catch (RuntimeException | StackOverflowError thrown) {
      RuntimeException outcome = typed(thrown);
      unoffered = null;
      if (outcome == cpu.jump) {
        interpretedAt.clear();
      }
      return outcome;
    }
  }

  /** The true sp was lost with the JVM's locals, so the handler runs well clear of live frames. */
  private int handlerSp(int liveSp) {
    long room = cpu.stackFloor == Integer.MIN_VALUE ? 0 : (long) liveSp - cpu.stackFloor;
    return (liveSp - (int) Math.max(MIN_HANDLER_GAP, Math.min(MAX_HANDLER_GAP, room / 2))) & -8;
  }

  private RuntimeException typed(Throwable thrown) {
    if (thrown instanceof GuestFault || !cpu.isCrash(thrown)) {
      return (RuntimeException) thrown;
    }
    RuntimeException fault =
        thrown instanceof StackOverflowError ? javaStackOverflow() : outOfBounds(thrown);
    StackTraceElement[] trace = thrown.getStackTrace();
    if (trace.length > 0) {
      fault.setStackTrace(trace);
    }
    return fault;
  }

  private RuntimeException javaStackOverflow() {
    String message = "the Java thread's stack is full; run the guest on a thread with a larger one";
    return raise(new StackOverflowFault(message), cpu.stackFloor - 1);
  }

  private RuntimeException outOfBounds(Throwable thrown) {
    Matcher index = INDEX.matcher(String.valueOf(thrown.getMessage()));
    return index.find()
        ? badAddress(cpu.code.base() + (int) Long.parseLong(index.group()))
        : raise(new MemoryFault(), 0);
  }

  /** Notes that a crash is leaving an interpreter that was at {@code pc}. */
  void leaveInterpreter(int pc) {
    interpretedAt.add(pc);
  }

  /** Rewrites the stack trace of a fault that is leaving the guest. */
  RuntimeException describe(RuntimeException outcome) {
    if (outcome instanceof GuestFault && outcome != cpu.foreign) {
      cpu.code.frames().rewrite(outcome, interpretedAt);
    }
    interpretedAt.clear();
    return outcome;
  }
}
