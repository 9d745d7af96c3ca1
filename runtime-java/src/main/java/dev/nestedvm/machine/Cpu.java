package dev.nestedvm.machine;

import dev.nestedvm.GuestFault;

/**
 * One guest thread: its registers, the ways into guest code (for the kernel and the library API),
 * and the ways out of it (for compiled code).
 *
 * <p>Compiled code keeps registers in JVM locals, so {@link #r} and {@link #f} are current only
 * where a method here says so. The ways in turn a guest's crash into a {@link GuestFault}, and let
 * any other exception pass: that is how the kernel ends a thread.
 */
public final class Cpu {
  /** Index in {@link #r} of the first result, which is also the system call's number. */
  public static final int V0 = 2;

  /** Index in {@link #r} of the second result. */
  public static final int V1 = 3;

  /** Index in {@link #r} of the first of four arguments. */
  public static final int A0 = 4;

  /** Index in {@link #r} of the last argument, which is also a system call's error flag. */
  public static final int A3 = 7;

  /** Index in {@link #r} of the address by which a function was called. */
  public static final int T9 = 25;

  /** Index in {@link #r} of the global pointer. */
  public static final int GP = 28;

  /** Index in {@link #r} of the stack pointer. */
  public static final int SP = 29;

  /** Index in {@link #r} of the return address. */
  public static final int RA = 31;

  /** The unused bytes that the kernel leaves below each stack's limit. */
  public static final int STACK_GUARD = 64 << 10;

  static final int HI = 32;
  static final int LO = 33;

  /** The return address of calls from Java. A C++ unwinder takes it for the end of the stack. */
  static final int RETURN_TO_HOST = 0;

  /** The read-only NAN2008 and ABS2008 bits of {@link #fcsr}. */
  private static final int FCSR_2008 = 3 << 18;

  /**
   * Guest memory, in the guest's byte order: address A is at {@code A - code.base()}. The kernel
   * replaces it when it grows, so reload it after whatever can reach a system call or a poll.
   */
  public byte[] mem;

  /** The 32 general registers, then hi and lo. */
  public final int[] r = new int[34];

  /** The bits of the 32 single registers. A double has its low word in the even one of a pair. */
  public final int[] f = new int[32];

  /** The FPU's control and status register. Compiled code keeps its condition bits in locals. */
  public int fcsr;

  /** The thread pointer, which {@code rdhwr 29} reads. */
  public int tls;

  /** Compiled code calls {@link #stackExceeded} below this. Set it by {@link #limitStack}. */
  public int stackLimit = Integer.MIN_VALUE;

  /** Compiled code calls {@link #poll} while this is true. Set it by {@link #requestPoll}. */
  public volatile boolean pending;

  /** A compiled function's second integer result, and the second descriptor from pipe. */
  public int v1;

  /** A compiled function's secondary result in f0. */
  public double d0;

  /** A compiled function's secondary result in f2. */
  public double d2;

  /** The stack pointer at which a tail-call trampoline is waiting, or 0. */
  public int tailSp;

  /** The function that the trampoline is to call next, or 0. */
  public int tailTarget;

  /** Where the last non-local jump goes, or where {@link #resume} starts. */
  public int pc;

  /** Serves the calls that go to Java, or is null. Copies and children inherit it. */
  public Host host;

  final Code code;
  final Kernel kernel;
  final boolean bigEndian;
  final boolean nan2008;

  /** The real {@link #stackLimit}, which a pending poll hides. */
  int stackFloor = Integer.MIN_VALUE;

  /** This thread's {@link NonLocalJump}, once it has needed one. */
  RuntimeException jump;

  boolean jumpSwitchesContext;

  /** The last exception out of a host function: no crash of this guest, whatever its type. */
  Throwable foreign;

  /** The number of host functions on the Java stack. */
  int hostDepth;

  /** The address after the system call in progress if it is resumable, otherwise 0. */
  private int resumePc;

  private Faults faults;
  private InterpreterStatistics statistics;

  /** Creates the first thread of a program, with zeroed registers and no stack limit. */
  public Cpu(Code code, Kernel kernel, byte[] mem, boolean bigEndian, boolean nan2008) {
    this.code = code;
    this.kernel = kernel;
    this.mem = mem;
    this.bigEndian = bigEndian;
    this.nan2008 = nan2008;
    this.fcsr = nan2008 ? FCSR_2008 : 0;
  }

  /** Returns the code that this thread runs. */
  public Code code() {
    return code;
  }

  /** Returns the kernel that serves this thread. */
  public Kernel kernel() {
    return kernel;
  }

  /** Returns the interpreter's statistics, which threads and forked children share. */
  public InterpreterStatistics statistics() {
    if (statistics == null) {
      statistics = new InterpreterStatistics();
    }
    return statistics;
  }

  /** Counts this thread in the statistics of another, such as the one that execve replaces. */
  public void shareStatistics(Cpu other) {
    statistics = other.statistics();
  }

  /** Sets the lowest address of this thread's stack, with {@link #STACK_GUARD} bytes below it. */
  public void limitStack(int lowestAddress) {
    stackFloor = lowestAddress;
    stackLimit = lowestAddress;
    if (pending) {
      requestPoll();
    }
  }

  /** Makes this thread call {@link Kernel#poll} soon. Any thread may ask. */
  public void requestPoll() {
    pending = true;
    stackLimit = Integer.MAX_VALUE;
  }

  /** Returns an independent copy of a thread that is not running, for a snapshot or its clone. */
  public Cpu copy(Kernel newKernel, byte[] newMem) {
    Cpu copy = new Cpu(code, newKernel, newMem, bigEndian, nan2008);
    System.arraycopy(r, 0, copy.r, 0, r.length);
    System.arraycopy(f, 0, copy.f, 0, f.length);
    copy.fcsr = fcsr;
    copy.tls = tls;
    copy.pc = pc;
    copy.limitStack(stackFloor);
    copy.host = host;
    return copy;
  }

  /** Returns whether the system call in progress published its registers, as fork needs. */
  public boolean resumable() {
    return resumePc != 0;
  }

  /**
   * Returns the child of the {@link #resumable} fork or clone in progress, which {@link #resume}
   * returns from that call with 0. A child that stays on its parent's stack also needs {@link
   * Code#faithful}; for any other, set sp and the stack limit.
   */
  public Cpu fork(Kernel childKernel, byte[] childMem) {
    Cpu child = copy(childKernel, childMem);
    child.pc = resumePc;
    child.r[V0] = 0;
    child.r[A3] = 0;
    child.shareStatistics(this);
    return child;
  }

  /** Runs a program from its entry point. Only an exception ends it. */
  public void run(int entry) {
    call(entry);
    pc = RETURN_TO_HOST;
    resume();
  }

  /** Runs a thread from {@link #pc}, starting in the interpreter. Only an exception ends it. */
  public void resume() {
    Activation.runThread(this);
  }

  /**
   * Runs a program, in the interpreter alone, until it calls the function at {@code stop}. The
   * registers are then those at that function's entry, and {@link #pc} is {@code stop}.
   */
  public void runUntil(int entry, int stop) {
    Activation.runUntil(this, entry, stop);
  }

  /**
   * Calls a guest function from Java, on a thread at rest or from a {@link Host} function. Put sp
   * and the arguments in {@link #r}, {@link #f} and the stack first; the results come back in the
   * registers. It keeps sp and gp. A {@link NonLocalJump} comes out if the guest jumps past the
   * host function that made this call.
   */
  public void call(int address) {
    int[] registers = r;
    int sp = registers[SP];
    int gp = registers[GP];
    int outerTailSp = tailSp;
    int outerTailTarget = tailTarget;
    tailSp = 0;
    tailTarget = 0;
    boolean jumpsPast = false;
    try {
      enter(address);
    } catch (RuntimeException | StackOverflowError thrown) {
      if (thrown != jump && !isCrash(thrown)) {
        throw thrown;
      }
      RuntimeException escaping = Activation.recover(this, thrown, sp);
      if (escaping != null) {
        jumpsPast = escaping == jump;
        throw escaping;
      }
    } finally {
      if (!jumpsPast) {
        registers[SP] = sp;
        registers[GP] = gp;
        tailSp = outerTailSp;
        tailTarget = outerTailTarget;
      }
    }
  }

  /**
   * Runs a signal handler from within a {@link Kernel} method, and restores every register if it
   * returns. A handler that jumps away leaves by a {@link NonLocalJump}.
   *
   * @param sp the handler's stack pointer, with 16 free bytes above it
   */
  public void callHandler(int handler, int sp, int signal, int info, int context) {
    final int[] savedR = r.clone();
    final int[] savedF = f.clone();
    final int savedFcsr = fcsr;
    final int savedV1 = v1;
    final double savedD0 = d0;
    final double savedD2 = d2;
    final int savedTailSp = tailSp;
    final int savedTailTarget = tailTarget;
    final int savedResumePc = resumePc;
    tailSp = 0;
    tailTarget = 0;
    r[SP] = sp;
    r[A0] = signal;
    r[A0 + 1] = info;
    r[A0 + 2] = context;
    enter(handler);
    System.arraycopy(savedR, 0, r, 0, r.length);
    System.arraycopy(savedF, 0, f, 0, f.length);
    fcsr = savedFcsr;
    v1 = savedV1;
    d0 = savedD0;
    d2 = savedD2;
    tailSp = savedTailSp;
    tailTarget = savedTailTarget;
    resumePc = savedResumePc;
  }

  private void enter(int address) {
    r[T9] = address;
    r[RA] = RETURN_TO_HOST;
    if (!code.enter(this, address)) {
      callUntranslated(address);
    }
  }

  /**
   * Makes a system call for compiled code, whose registers stay in its locals.
   *
   * @return the result, or a negated errno
   */
  public int syscall(int number, int a0, int a1, int a2, int a3, int sp) {
    resumePc = 0;
    return kernel.syscall(this, number, a0, a1, a2, a3, sp);
  }

  /**
   * Makes the system call that {@link #r} describes, with all registers current, so that a child
   * can start from them at {@code nextPc}.
   *
   * @return the result, or a negated errno
   */
  public int resumableSyscall(int nextPc) {
    resumePc = nextPc;
    return kernel.syscall(this, r[V0], r[A0], r[A0 + 1], r[A0 + 2], r[A3], r[SP]);
  }

  /** Serves {@link #pending}. Compiled code calls it on the back edges of loops. */
  public void poll(int sp) {
    // Cleared first: a request that races with this is either seen below or polls again.
    stackLimit = stackFloor;
    pending = false;
    kernel.poll(this, sp);
  }

  /**
   * Called by a recursive or large function whose {@code sp} is below {@link #stackLimit}. It
   * throws if the stack has run out. It returns if the function is on some other stack, or if the
   * limit was raised only to get a poll, which it serves.
   */
  public void stackExceeded(int entrySp, int sp) {
    checkStack(entrySp, sp);
    if (stackLimit != stackFloor) {
      poll(sp);
    }
  }

  void checkStack(int entrySp, int sp) {
    if (sp < stackFloor && entrySp >= stackFloor - STACK_GUARD) {
      throw faults().stackOverflow();
    }
  }

  /**
   * Makes a call that no compiled function serves: to a host function, or in the interpreter. The
   * arguments, sp, gp, t7, t9 and ra (or 0) are in the registers, and the results go there.
   */
  public void callUntranslated(int address) {
    if (!callHost(address)) {
      Activation.call(this, address);
    }
  }

  boolean callHost(int address) {
    if (host == null) {
      return false;
    }
    hostDepth++;
    try {
      return host.call(this, address);
    } catch (RuntimeException thrown) {
      foreign = thrown;
      throw thrown;
    } finally {
      hostDepth--;
    }
  }

  /**
   * Takes over from a compiled function that met a jump it cannot resolve and published its
   * registers: interprets from {@code target} until the function has returned.
   */
  public void finishUntranslated(int target, int returnAddress, int entrySp) {
    Activation.finish(this, target, returnAddress, entrySp);
  }

  /**
   * Starts a {@code longjmp}, or the last step of a C++ throw, with the registers published. It
   * leaves the place to land in {@link #pc}.
   *
   * @return the exception for the caller to throw
   */
  public RuntimeException jump(int target) {
    return unwindTo(
        code.resumesThrough(target) ? Activation.findLanding(this, target) : target, false);
  }

  /**
   * Starts a switch of context, with the registers published and every live frame faithful. The
   * Java stack unwinds to the start of the thread or library call, which goes on interpreting.
   *
   * @return the exception for the caller to throw
   */
  public RuntimeException switchContext(int target) {
    return unwindTo(target, true);
  }

  private RuntimeException unwindTo(int target, boolean switchesContext) {
    if (jump == null) {
      jump = NonLocalJump.create();
    }
    pc = target;
    jumpSwitchesContext = switchesContext;
    return jump;
  }

  /**
   * Called by the catch block of a compiled frame that has a {@code setjmp} site or a landing pad.
   * It returns if {@code thrown} is a jump into that frame, between {@code lowPc} and {@code
   * highPc} inclusive, and otherwise throws. A crash first goes to the guest's signal handler,
   * which may turn it into such a jump.
   */
  public void land(RuntimeException thrown, int entrySp, int lowPc, int highPc) {
    RuntimeException outcome =
        thrown != jump && isCrash(thrown) ? faults().offer(thrown, entrySp) : thrown;
    if (outcome != jump || jumpSwitchesContext || pc < lowPc || pc > highPc || r[SP] >= entrySp) {
      throw outcome;
    }
    tailSp = 0;
    tailTarget = 0;
  }

  /** Returns the fault for a break or trap: SIGFPE for codes 6 and 7, otherwise SIGTRAP. */
  public RuntimeException trap(int address, int trapCode) {
    return faults().trap(address, trapCode);
  }

  /** Returns the fault for an illegal instruction. */
  public RuntimeException illegal(int address) {
    return faults().illegal(address);
  }

  /** Compiled code checks nothing: its crashes are mostly the JVM's own exceptions. */
  boolean isCrash(Throwable thrown) {
    return thrown != foreign
        && (thrown instanceof IndexOutOfBoundsException
            || thrown instanceof StackOverflowError
            || thrown instanceof GuestFault);
  }

  Faults faults() {
    if (faults == null) {
      faults = new Faults(this);
    }
    return faults;
  }
}
