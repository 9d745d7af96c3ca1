package dev.nestedvm.machine;

import static dev.nestedvm.machine.Cpu.GP;
import static dev.nestedvm.machine.Cpu.RA;
import static dev.nestedvm.machine.Cpu.RETURN_TO_HOST;
import static dev.nestedvm.machine.Cpu.SP;

/**
 * One run of the interpreter on the Java stack, which stands for any number of guest frames. The
 * {@link Interpreter} executes instructions; this decides what calls, returns and non-local jumps
 * mean, and when the run is over.
 */
final class Activation {
  /** When a run ends, and which non-local jumps it takes. */
  private enum Role {
    /** Until a function returns. It owns the stack below its entry sp. */
    NESTED,
    /** Until a library call returns. It owns every stack. */
    OUTERMOST,
    /** For ever. It owns every stack. */
    THREAD,
    /** Until an address is called, without entering compiled code. It owns every stack. */
    START_UP,
    /** Until a non-local jump reaches its true destination. It owns no frame of its own. */
    LANDING
  }

  private static final int S0 = 16;
  private static final int SAVED_FLOATS = 20;

  private final Cpu cpu;
  private final Role role;
  private final int stop;
  private final int entrySp;
  private final Interpreter interpreter;

  /** Holds s0-s7, then gp, sp, s8 and ra, then f20-f31, during a call out. */
  private final int[] saved = new int[24];

  private final boolean entersCode;

  /** The code that made this call, if it is {@link MappedCode}. */
  private Code mappedCaller;

  /** Whether the function to start in may have compiled code that its caller did not know of. */
  private boolean startsWithCall;

  private Activation(Cpu cpu, Role role, int stop, int entrySp) {
    this.cpu = cpu;
    this.role = role;
    this.stop = stop;
    this.entrySp = entrySp;
    this.interpreter = new Interpreter(cpu);
    this.entersCode = role != Role.START_UP && !(cpu.code instanceof Code.Interpreted);
  }

  /** Interprets a call that compiled code or Java makes. */
  static void call(Cpu cpu, int address) {
    MappedCode mapped = cpu.kernel.mappedCode();
    Code caller = mapped == null ? null : mapped.at(cpu.r[RA]);
    // A mapped caller is under an activation already.
    if (caller == null || !mapped.enter(cpu, address)) {
      Activation activation = new Activation(cpu, Role.NESTED, cpu.r[RA], cpu.r[SP]);
      activation.mappedCaller = caller;
      activation.startsWithCall = mapped != null && caller == null;
      activation.run(address);
    }
  }

  /** Interprets the rest of a compiled function, whose jump may turn out to be its last act. */
  static void finish(Cpu cpu, int target, int returnAddress, int entrySp) {
    int pc = cpu.callHost(target) ? cpu.r[RA] : target;
    boolean nullJump = target == 0 && cpu.r[Cpu.T9] == 0;
    Activation activation = new Activation(cpu, Role.NESTED, returnAddress, entrySp);
    if (nullJump || !activation.endsAt(pc, true)) {
      activation.run(pc);
    }
  }

  /** Follows a jump through code that returns twice, such as musl's sigsetjmp. */
  static int findLanding(Cpu cpu, int pc) {
    return new Activation(cpu, Role.LANDING, 0, cpu.r[SP]).run(pc);
  }

  static void runThread(Cpu cpu) {
    rethrow(new Activation(cpu, Role.THREAD, 0, cpu.r[SP]).runForHost(cpu.pc));
  }

  static void runUntil(Cpu cpu, int entry, int stop) {
    rethrow(new Activation(cpu, Role.START_UP, stop, cpu.r[SP]).runForHost(entry));
    cpu.pc = stop;
  }

  /**
   * Deals with a jump or crash that has reached a call from Java.
   *
   * @return what that call must throw, or null if the function has returned after all
   */
  static RuntimeException recover(Cpu cpu, Throwable thrown, int entrySp) {
    RuntimeException outcome = thrown == cpu.jump ? cpu.jump : cpu.faults().offer(thrown, entrySp);
    if (outcome != cpu.jump) {
      return cpu.faults().describe(outcome);
    }
    boolean ownsEveryStack = cpu.jumpSwitchesContext || cpu.hostDepth == 0;
    if (!ownsEveryStack && cpu.r[SP] >= entrySp) {
      return outcome;
    }
    return new Activation(cpu, Role.OUTERMOST, RETURN_TO_HOST, entrySp).runForHost(cpu.pc);
  }

  /** Returns whether a frame of a Java stack trace is a run of the interpreter. */
  static boolean isFrame(StackTraceElement frame) {
    return frame.getClassName().equals(Activation.class.getName())
        && frame.getMethodName().equals("run");
  }

  private static void rethrow(RuntimeException outcome) {
    if (outcome != null) {
      throw outcome;
    }
  }

  private RuntimeException runForHost(int pc) {
    try {
      run(pc);
      return null;
    } catch (RuntimeException | StackOverflowError thrown) {
      if (!cpu.isCrash(thrown)) {
        throw thrown;
      }
      return cpu.faults().describe(cpu.faults().offer(thrown, entrySp));
    }
  }

  /** Runs to this activation's end, and returns the address there. */
  private int run(int start) {
    int pc = start;
    while (true) {
      try {
        return follow(pc);
      } catch (RuntimeException | StackOverflowError thrown) {
        if (thrown != cpu.jump) {
          offerCrash(thrown);
        }
        if (!ownsJump()) {
          throw cpu.jump;
        }
        pc = cpu.pc;
        cpu.tailSp = 0;
        cpu.tailTarget = 0;
      } finally {
        interpreter.report();
      }
    }
  }

  /** Returns only if a signal handler has turned the exception into a non-local jump. */
  private void offerCrash(Throwable thrown) {
    if (thrown instanceof StackOverflowError overflow) {
      // There is no room to deal with it here.
      throw overflow;
    }
    if (!cpu.isCrash(thrown)) {
      throw (RuntimeException) thrown;
    }
    RuntimeException outcome = cpu.faults().offer(thrown, interpreter.lastSp);
    if (outcome != cpu.jump) {
      cpu.faults().leaveInterpreter(interpreter.lastPc);
      throw outcome;
    }
  }

  private boolean ownsJump() {
    return switch (role) {
      case NESTED -> !cpu.jumpSwitchesContext && cpu.r[SP] < entrySp;
      case LANDING -> false;
      default -> true;
    };
  }

  private int follow(int start) {
    if (startsWithCall) {
      startsWithCall = false;
      if (callOut(start)) {
        return stop;
      }
    }
    int pc = start;
    while (true) {
      pc = interpreter.execute(pc);
      if (cpu.pending) {
        cpu.poll(cpu.r[SP]);
      }
      int transfer = interpreter.transfer;
      if (transfer == Interpreter.BRANCH) {
        continue;
      }
      if (role == Role.START_UP && pc == stop) {
        return pc;
      }
      boolean returning = transfer == Interpreter.RETURN;
      if (transfer == Interpreter.CALL || transfer == Interpreter.TAIL_CALL) {
        returning = callOut(pc);
        if (returning) {
          pc = cpu.r[RA];
        }
        // A call of a null pointer must not pass for a return to the host.
        if (transfer == Interpreter.CALL || (!returning && pc == RETURN_TO_HOST)) {
          continue;
        }
      }
      if (endsAt(pc, returning)) {
        return pc;
      }
    }
  }

  /** Looks at where a jump through a register has gone. It throws if that is an outer frame. */
  private boolean endsAt(int pc, boolean returning) {
    int sp = cpu.r[SP];
    switch (role) {
      case NESTED:
        if (sp < entrySp) {
          return false;
        }
        if (pc == stop) {
          return true;
        }
        // The caller's own frame has this sp too, as does a function that has no frame.
        if (sp > entrySp
            || cpu.code.isLandingSite(pc)
            || cpu.code.resumesThrough(pc)
            || isInMappedCaller(pc)) {
          throw cpu.jump(pc);
        }
        return false;
      case OUTERMOST:
        return pc == stop && sp >= entrySp;
      case LANDING:
        return cpu.code.isLandingSite(pc) || (returning && sp >= entrySp);
      default:
        return false;
    }
  }

  private boolean isInMappedCaller(int pc) {
    MappedCode mapped = mappedCaller == null ? null : cpu.kernel.mappedCode();
    return mapped != null && mapped.at(pc) == mappedCaller;
  }

  /** Runs the host or compiled function at an address, if there is one. */
  private boolean callOut(int address) {
    MappedCode mapped = role == Role.START_UP ? null : cpu.kernel.mappedCode();
    if (!entersCode && mapped == null && cpu.host == null) {
      return false;
    }
    System.arraycopy(cpu.r, S0, saved, 0, 8);
    System.arraycopy(cpu.r, GP, saved, 8, 4);
    System.arraycopy(cpu.f, SAVED_FLOATS, saved, 12, 12);
    boolean entered =
        mapped != null ? mapped.enter(cpu, address) : entersCode && cpu.code.enter(cpu, address);
    if (!entered && !cpu.callHost(address)) {
      return false;
    }
    System.arraycopy(saved, 0, cpu.r, S0, 8);
    System.arraycopy(saved, 8, cpu.r, GP, 4);
    System.arraycopy(saved, 12, cpu.f, SAVED_FLOATS, 12);
    return true;
  }
}
