package dev.nestedvm.kernel.signal;

import static dev.nestedvm.kernel.Errno.EINVAL;
import static dev.nestedvm.kernel.Errno.ENOMEM;
import static dev.nestedvm.kernel.Errno.EPERM;
import static dev.nestedvm.kernel.signal.Signal.SIGABRT;
import static dev.nestedvm.kernel.signal.Signal.SIGSEGV;

import dev.nestedvm.AbortFault;
import dev.nestedvm.kernel.Call;
import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.machine.Memory;

/**
 * A thread's half of signal(7): its mask and alternate stack, and delivery. A handler runs as a
 * call nested in whatever it interrupts, so there is no sigreturn.
 */
public final class TaskSignals {
  private static final int SS_ONSTACK = 1;
  private static final int SS_DISABLE = 2;
  private static final int MINSIGSTKSZ = 2048;
  private static final int MUSL_SIGCANCEL = 33;
  private static final int ARGUMENT_AREA = 32;
  private static final int UCONTEXT_STACK = 8;
  private static final int UCONTEXT_SP = 24 + 16 + 8 * 29;
  private static final int UCONTEXT_MASK = 616;
  private static final int UCONTEXT_SIZE = UCONTEXT_MASK + SignalSet.SIZE;

  /** SEGV_MAPERR, FPE_INTDIV, ILL_ILLOPC, BUS_ADRALN or TRAP_BRKPT. */
  private static final int FAULT_CODE = 1;

  final PendingSignals pending = new PendingSignals();
  SignalSet mask = SignalSet.EMPTY;

  private final Task task;
  private final ProcessSignals shared;

  /** The mask to go back to when the current call, which has one of its own, is over. */
  private SignalSet suspended;

  private int stackStart;
  private int stackSize;

  public TaskSignals(Task task) {
    this.task = task;
    this.shared = task.process.signals();
  }

  public void inherit(TaskSignals parent, boolean alternateStack) {
    mask = parent.mask;
    if (alternateStack) {
      stackStart = parent.stackStart;
      stackSize = parent.stackSize;
    }
  }

  public void resetForExec() {
    stackStart = 0;
    stackSize = 0;
  }

  /** Sends this thread a signal. Returns false if too many like it are queued. */
  public boolean send(SignalInfo info) {
    return shared.send(info, task);
  }

  void setMask(SignalSet newMask) {
    mask = newMask;
    if (review() || task.process.tasks.size() > 1) {
      shared.findReceivers();
    }
  }

  /** Alerts the thread if it has a signal to take. */
  boolean review() {
    boolean due = peek(mask.complement()) != null;
    if (due) {
      task.signalled = true;
      task.alert();
    }
    return due;
  }

  /** Replaces the mask until the current system call ends, as sigsuspend(2) does. */
  public void maskForCall(SignalSet temporary) {
    suspended = mask;
    setMask(temporary);
    task.signalled = true;
  }

  SignalInfo peek(SignalSet among) {
    SignalInfo own = pending.peek(among);
    return own != null ? own : shared.pending.peek(among);
  }

  SignalInfo take(SignalSet among) {
    SignalInfo info = peek(among);
    if (info != null && !pending.remove(info)) {
      shared.pending.remove(info);
    }
    return info;
  }

  /** Carries out default actions, and says whether a handler is waiting to run. */
  public boolean interrupts() {
    SignalInfo info;
    while ((info = peek(mask.complement())) != null) {
      Action action = shared.action(info.number);
      if (action.hasHandler()) {
        return true;
      }
      take(mask.complement());
      if (action.ignores(info.number)) {
        continue;
      } else if (Signal.stopsByDefault(info.number)) {
        shared.stop(info.number);
        task.giveWay();
      } else if (info.number == SIGABRT && info.code == SignalInfo.TKILL) {
        // As a fault it gathers the C stack trace on its way out.
        throw new AbortFault();
      } else {
        task.process.end(info.number);
        task.checkAlive();
      }
    }
    return false;
  }

  /** Runs every handler that is due. Returns whether an interrupted call may restart. */
  public boolean deliver(int sp) {
    boolean restart = true;
    while (true) {
      if (interrupts()) {
        SignalInfo info = take(mask.complement());
        restart &= shared.action(info.number).has(Action.SA_RESTART);
        runHandler(info, sp);
        // musl cancels a blocked thread by moving its pc, or failing that by leaving the signal
        // blocked. It then acts on the cancellation when the call gives EINTR.
        restart &= info.number != MUSL_SIGCANCEL || !mask.contains(MUSL_SIGCANCEL);
      } else if (suspended != null) {
        mask = suspended;
        suspended = null;
      } else {
        task.signalled = false;
        return restart;
      }
    }
  }

  /** Runs the handler for a fault, if there is one and it has a stack to run on. */
  public void offerFault(int signal, int address, int sp) {
    Action action = shared.action(signal);
    boolean hasRoom = switchesStack(action, sp) || !task.process.space.isExhaustedStack(sp);
    if (action.hasHandler() && !mask.contains(signal) && hasRoom) {
      SignalInfo info = new SignalInfo(signal, FAULT_CODE);
      info.fields[0] = address;
      runHandler(info, sp);
    }
  }

  private boolean onAlternateStack(int sp) {
    return sp > stackStart && sp - stackStart <= stackSize;
  }

  private boolean switchesStack(Action action, int sp) {
    return action.has(Action.SA_ONSTACK) && stackSize != 0 && !onAlternateStack(sp);
  }

  private void runHandler(SignalInfo info, int sp) {
    Memory memory = task.process.space.memory;
    Action action = shared.action(info.number);
    int top = switchesStack(action, sp) ? stackStart + stackSize : sp - ARGUMENT_AREA;
    int context = (top - UCONTEXT_SIZE) & -16;
    int siginfo = context - SignalInfo.SIZE;
    try {
      memory.fill(context, UCONTEXT_SIZE, (byte) 0);
      info.write(memory, siginfo);
    } catch (IndexOutOfBoundsException e) {
      task.process.end(SIGSEGV);
      task.checkAlive();
    }
    putStack(memory, context + UCONTEXT_STACK, sp);
    memory.putLong(context + UCONTEXT_SP, sp);
    (suspended != null ? suspended : mask).write(memory, context + UCONTEXT_MASK);
    suspended = null;
    if (action.has(Action.SA_RESETHAND)) {
      shared.setAction(info.number, Action.INITIAL);
    }
    SignalSet during = mask.plus(action.mask);
    setMask(action.has(Action.SA_NODEFER) ? during : during.plus(SignalSet.of(info.number)));
    task.cpu.callHandler(action.handler, siginfo - ARGUMENT_AREA, info.number, siginfo, context);
    setMask(SignalSet.read(memory, context + UCONTEXT_MASK));
  }

  private void putStack(Memory memory, int address, int sp) {
    memory.putInt(address, stackStart);
    memory.putInt(address + 4, stackSize);
    memory.putInt(address + 8, stackSize == 0 ? SS_DISABLE : onAlternateStack(sp) ? SS_ONSTACK : 0);
  }

  /** sigaltstack(2). */
  int exchangeStack(Call call, int wanted, int old) {
    int start = stackStart;
    int size = stackSize;
    if (wanted != 0) {
      int flags = call.memory.getInt(wanted + 8);
      Errno.require(!onAlternateStack(call.sp), EPERM);
      Errno.require(flags >= 0 && flags <= SS_DISABLE, EINVAL);
      start = flags == SS_DISABLE ? 0 : call.memory.getInt(wanted);
      size = flags == SS_DISABLE ? 0 : call.memory.getInt(wanted + 4);
      Errno.require(flags == SS_DISABLE || size >= MINSIGSTKSZ, ENOMEM);
    }
    if (old != 0) {
      putStack(call.memory, old, call.sp);
    }
    stackStart = start;
    stackSize = size;
    return 0;
  }
}
