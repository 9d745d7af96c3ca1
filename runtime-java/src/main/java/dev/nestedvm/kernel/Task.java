package dev.nestedvm.kernel;

import static dev.nestedvm.kernel.Errno.EAGAIN;
import static dev.nestedvm.kernel.Errno.EINTR;
import static dev.nestedvm.kernel.Errno.ERESTARTSYS;

import dev.nestedvm.GuestFault;
import dev.nestedvm.GuestInterruptedException;
import dev.nestedvm.kernel.exec.Linking;
import dev.nestedvm.kernel.io.OpenFile;
import dev.nestedvm.kernel.memory.AddressSpace;
import dev.nestedvm.kernel.signal.TaskSignals;
import dev.nestedvm.kernel.system.Clocks;
import dev.nestedvm.machine.Cpu;
import dev.nestedvm.machine.Kernel;
import dev.nestedvm.machine.MappedCode;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * A guest thread. It has a Java thread of its own, except for the first task of a library, which
 * borrows its caller's.
 */
public final class Task implements Kernel, Runnable {
  /** The deadline of a wait that has none. */
  public static final long FOREVER = Long.MAX_VALUE;

  private static final int LONGEST_NAME = 15;

  public final Instance instance;
  public final GuestProcess process;
  public int id;
  public volatile Cpu cpu;

  /** The word to clear, and to wake as a futex, when the task ends. */
  public int clearOnExit;

  /** The head of the list of robust mutexes that the task holds. */
  public int robustList;

  /** A signal may be deliverable. */
  public boolean signalled;

  public String name = "";

  /** Lets go of what a sleeping task holds, before anyone can see that it has ended. */
  public volatile Runnable onDoom;

  final List<WaitQueue> queues = new ArrayList<>();
  volatile Thread thread;
  boolean borrowsThread;
  private final List<OpenFile> held = new ArrayList<>();
  private final Turns turns;
  private AddressSpace space;
  private int startAddress;
  private TaskSignals signals;
  private final long born = System.nanoTime();
  private long waited;
  private boolean waiting;
  private long waitingSince;
  private volatile boolean woken;
  private volatile boolean inHost;
  private volatile RuntimeException doom;

  /** Adds a task to a process. It needs a {@link Cpu} before it can start. */
  public Task(GuestProcess process, int id) {
    this.instance = process.instance;
    this.turns = instance.turns;
    this.process = process;
    this.id = id;
  }

  /**
   * Gives the task a processor in its process's address space, and an entry point, or zero to
   * resume it.
   */
  public void attach(Cpu newCpu, int address) {
    AddressSpace next = process.space;
    next.join(newCpu);
    detach();
    space = next;
    cpu = newCpu;
    startAddress = address;
  }

  void detach() {
    if (space != null) {
      space.leave(cpu);
      space = null;
    }
  }

  int startAddress() {
    return startAddress;
  }

  /** Runs the task on a new Java thread; EAGAIN if the host has none to give. */
  public void start(int guestStackSize) {
    Thread own = new Thread(null, this, "nestedvm-" + id, Instance.javaStackSize(guestStackSize));
    own.setDaemon(true);
    thread = own;
    instance.add(this);
    try {
      own.start();
    } catch (OutOfMemoryError e) {
      leave();
      throw new Errno(EAGAIN);
    }
  }

  @Override
  public void run() {
    try {
      takeTurn();
      while (doom == null) {
        runProgram();
      }
    } catch (RuntimeException | Error e) {
      if (e != doom) {
        instance.stop(e);
      }
    } finally {
      leave();
      turns.give();
    }
  }

  /** Returns when the task has ended or has another program to run. */
  private void runProgram() {
    try {
      // The flag outlives execve, but the request to poll went with the old processor.
      if (signalled) {
        cpu.requestPoll();
      }
      if (startAddress == 0) {
        cpu.resume();
      } else if (process.executable.libraries != null) {
        Linking.run(this, startAddress);
        cpu.resume();
      } else {
        cpu.run(startAddress);
      }
    } catch (Unwind e) {
      leaveQueues();
    } catch (GuestFault fault) {
      process.crash(fault);
    }
  }

  void leave() {
    process.endedTaskTime += runTime();
    leaveQueues();
    detach();
    instance.remove(this);
  }

  @Override
  public int syscall(Cpu caller, int number, int a0, int a1, int a2, int a3, int sp) {
    Syscall syscall = SyscallTable.find(number);
    Call call = new Call(this, syscall.name, a0, a1, a2, a3, sp);
    while (true) {
      checkAlive();
      takeOfferedArray();
      instance.moment++;
      space.exchange(false);
      int result =
          instance.settings.trace == null
              ? syscall.serve(call)
              : Trace.serve(number, syscall, call);
      leaveQueues();
      checkAlive();
      space.refresh();
      boolean restart = !signalled || signals().deliver(sp);
      if (result != -ERESTARTSYS) {
        return result;
      } else if (!restart) {
        return -EINTR;
      }
    }
  }

  @Override
  public MappedCode mappedCode() {
    return process.space.mappedCode;
  }

  @Override
  public void poll(Cpu caller, int sp) {
    if (turns.wanted() || mustHold()) {
      giveWay();
    }
    checkAlive();
    takeOfferedArray();
    if (signalled) {
      signals().deliver(sp);
    }
  }

  /** Only a task can move its memory, since a system call may be reading straight into it. */
  private void takeOfferedArray() {
    byte[] array = instance.offeredArray;
    if (array != null) {
      instance.offeredArray = null;
      space.pin(array);
    }
  }

  @Override
  public void fault(Cpu caller, int signal, int address, int sp) {
    if (doom == null && process.hasSignals()) {
      signals().offerFault(signal, address, sp);
    }
  }

  public TaskSignals signals() {
    if (signals == null) {
      signals = new TaskSignals(this);
    }
    return signals;
  }

  /** Takes over the signal mask of the task that this one is a copy of. */
  public void inherit(Task parent, boolean alternateStack) {
    name = parent.name;
    if (parent.signals != null) {
      signals().inherit(parent.signals, alternateStack);
    }
  }

  /** Lets every thread that is waiting for its turn run first. */
  public void giveWay() {
    beginWait();
    endWait();
  }

  private void beginWait() {
    waiting = true;
    waitingSince = System.nanoTime();
    giveTurn();
  }

  private void endWait() {
    takeTurn();
    instance.moment++;
    waiting = false;
    waited += System.nanoTime() - waitingSince;
    checkAlive();
  }

  /** The nanoseconds that the task has not spent waiting, which stand in for its CPU time. */
  public long runTime() {
    return (waiting ? waitingSince : System.nanoTime()) - born - waited;
  }

  /** Sets {@link #name} to as much as Linux keeps. */
  public void rename(String text) {
    name = text.substring(0, Math.min(text.length(), LONGEST_NAME));
  }

  public boolean borrowsThread() {
    return borrowsThread;
  }

  /** Waits for a deadline. Fails with EINTR on a signal. */
  public void sleepUntil(long deadline) {
    boolean early;
    do {
      early = sleep(deadline, EINTR);
    } while (early);
  }

  /** Waits for {@link #wake}, which may come for no reason. Fails with ERESTARTSYS on a signal. */
  public void sleep() {
    sleep(FOREVER, ERESTARTSYS);
  }

  /**
   * Waits for {@link #wake}, which may come for no reason, while other tasks run.
   *
   * @param deadline on the scale of {@link Clocks#monotonic}
   * @param onSignal the error to fail with if a signal needs handling, or zero to sleep on
   * @return false if the deadline had passed already
   */
  public boolean sleep(long deadline, int onSignal) {
    if (onSignal != 0 && signalled && signals().interrupts()) {
      throw new Errno(onSignal);
    }
    if (deadline != FOREVER && deadline <= Clocks.monotonic()) {
      return false;
    }
    beginWait();
    park(deadline);
    endWait();
    leaveQueues();
    return true;
  }

  private void park(long deadline) {
    while (!woken && doom == null) {
      if (borrowsThread && Thread.currentThread().isInterrupted()) {
        instance.stop(new GuestInterruptedException());
      } else if (deadline == FOREVER) {
        LockSupport.park(this);
      } else if (deadline > Clocks.monotonic()) {
        LockSupport.parkNanos(this, deadline - Clocks.monotonic());
      } else {
        break;
      }
    }
    woken = false;
  }

  /** Ends the current or next sleep. Any thread may call this. */
  public void wake() {
    woken = true;
    LockSupport.unpark(thread);
  }

  /** Makes the task look at its state soon, whether it runs or sleeps. */
  public void alert() {
    cpu.requestPoll();
    wake();
  }

  /** Lets other tasks run during a Java call that may block. It must not touch kernel state. */
  public void enterHost() {
    inHost = true;
    if (doom != null) {
      inHost = false;
      throw doom;
    }
    giveTurn();
  }

  boolean isInHost() {
    return inHost;
  }

  /** Pairs with {@link #enterHost}, in a finally block. */
  public void leaveHost() {
    inHost = false;
    takeTurn();
    checkAlive();
  }

  /** Makes the task throw {@code cause} as soon as it can. Any thread may call this. */
  public void doom(RuntimeException cause) {
    if (doom == null) {
      doom = cause;
    }
    Runnable release = onDoom;
    if (release != null) {
      release.run();
    }
    alert();
    if (inHost && !borrowsThread) {
      thread.interrupt();
    }
  }

  /** Keeps a file open for a system call, since another thread may close it while this waits. */
  public void hold(OpenFile file) {
    held.add(file.retain());
  }

  /** Undoes the last {@link #hold}, unless the end of the process has. */
  public void letGo() {
    if (!held.isEmpty()) {
      held.remove(held.size() - 1).abandon();
    }
  }

  /** Its parent may learn of a process's end before the tasks have had a turn to unwind. */
  void letAllGo() {
    while (!inHost && !held.isEmpty()) {
      letGo();
    }
  }

  public boolean isDoomed() {
    return doom != null;
  }

  /** Throws if the task has been ended. */
  public void checkAlive() {
    if (doom != null) {
      throw doom;
    }
  }

  void giveTurn() {
    if (space != null) {
      space.exchange(true);
    }
    turns.give();
  }

  void takeTurn() {
    turns.take(this);
    while (mustHold()) {
      turns.give();
      park(FOREVER);
      turns.take(this);
      // That park may have used up a wake that was meant for a sleep.
      woken = !mustHold();
    }
    if (space != null) {
      space.refresh();
    }
  }

  private boolean mustHold() {
    return (instance.paused || process.stopped) && doom == null;
  }

  private void leaveQueues() {
    while (!queues.isEmpty()) {
      queues.remove(queues.size() - 1).remove(this);
    }
  }
}
