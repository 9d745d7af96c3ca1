package dev.nestedvm.kernel;

import static dev.nestedvm.kernel.signal.Signal.SIGKILL;

import dev.nestedvm.kernel.exec.Exec;
import dev.nestedvm.kernel.exec.Executable;
import dev.nestedvm.kernel.exec.Loader;
import dev.nestedvm.kernel.exec.Translations;
import dev.nestedvm.kernel.fs.FileTree;
import dev.nestedvm.kernel.io.Descriptors;
import dev.nestedvm.kernel.io.Pipe;
import dev.nestedvm.kernel.memory.MemoryPool;
import dev.nestedvm.kernel.net.Network;
import dev.nestedvm.kernel.process.Futexes;
import dev.nestedvm.kernel.signal.Alarms;
import dev.nestedvm.kernel.signal.HostSignals;
import dev.nestedvm.kernel.signal.SignalInfo;
import dev.nestedvm.machine.Code;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * One guest machine: a first process, whatever that starts, and what they share. Instances have
 * nothing in common but compiled code and the host's files.
 *
 * <p>Kernel state is guarded by the instance's {@link Turns} unless a method says otherwise.
 */
public final class Instance {
  private static final int PROGRAM_STACK = 8 << 20;
  private static final int LIBRARY_STACK = 1 << 20;

  // What there is to wait for. An enum would be one more class to load at start-up.
  private static final int FIRST_PROCESS = 0;
  private static final int EVERY_PROCESS = 1;
  private static final int EVERY_TASK = 2;

  /** A JVM frame that is not yet compiled can be this many times the size of the guest's. */
  private static final long JAVA_STACK_FACTOR = 64;

  public final Settings settings;
  public final int stackSize;
  public final MemoryPool memory;

  /** Those that run and those that wait to be reaped. */
  public final List<GuestProcess> processes = new ArrayList<>();

  public final GuestProcess first;

  /** What the first process was started with. */
  public Executable program;

  /** The file last read for execve(2), which shells run again and again, and what identifies it. */
  public Executable lastExecuted;

  public Object lastExecutedVersion;

  /** Set by the launcher alone: the JVM's signals are meant for this instance. */
  public boolean ownsJvm;

  /** The Java ends of piped standard streams, by descriptor. */
  public final Pipe[] pipes = new Pipe[3];

  /** Changes with each system call and after each wait. What the host said holds until then. */
  public long moment;

  final Turns turns = new Turns();
  volatile boolean paused;

  /** Guarded by this object's monitor, as is {@link #failure}. */
  private final List<Task> tasks = new ArrayList<>();

  private final List<Closeable> resources = new ArrayList<>();
  private Throwable failure;
  private volatile int exitStatus = -1;
  private CompletableFuture<Void> completion;
  private int liveProcesses;
  private boolean stopping;
  private int lastId = 1;
  private FileTree files;
  private Network network;
  private Futexes futexes;
  private Translations translations;

  /** The array that the next task to poll or make a system call is to pin its memory in. */
  volatile byte[] offeredArray;

  private Alarms alarms;
  private HostSignals hostSignals;

  Instance(Settings settings, boolean library) {
    this.settings = settings;
    int usual = library ? LIBRARY_STACK : PROGRAM_STACK;
    stackSize = settings.stackSize == 0 ? usual : settings.stackSize;
    memory = new MemoryPool(settings.memoryLimit);
    first = new GuestProcess(this, Descriptors.standard(this));
    processes.add(first);
  }

  /** Loads a program, ready for {@link #start}. */
  public static Instance load(Code code, Settings settings, String[] arguments) {
    Instance instance = new Instance(settings, false);
    instance.loadFirst(code, arguments);
    return instance;
  }

  Task loadFirst(Code code, String[] arguments) {
    Executable executable = Executable.of(code);
    program = executable;
    List<String> argv = new ArrayList<>();
    argv.add(Call.encode(settings.programName != null ? settings.programName : executable.name()));
    for (String argument : arguments) {
      if (argument.indexOf(0) >= 0) {
        throw new IllegalArgumentException("an argument cannot hold a NUL character");
      }
      argv.add(Call.encode(argument));
    }
    List<String> environment = new ArrayList<>();
    for (Map.Entry<String, String> variable : settings.environment.entrySet()) {
      environment.add(Call.encode(variable.getKey() + "=" + variable.getValue()));
    }
    Task task = new Task(first, first.id);
    Executable linker = code.interpretedFile() == null ? null : Exec.firstLinker(task, executable);
    try {
      new Loader(this, executable, linker, argv, environment).install(task);
    } catch (Errno e) {
      throw Loader.explain(this, executable, e);
    }
    first.tasks.add(task);
    if (settings.pinnedMemory > 0) {
      Pinning.offer(this, first.space, settings.pinnedMemory);
    }
    return task;
  }

  /** Runs a loaded program on a thread of its own. */
  public void start() {
    turns.enable(null);
    try {
      first.tasks.get(0).start(stackSize);
    } finally {
      turns.give();
    }
  }

  /** The Java stack that holds any recursion that fits a guest stack. It is only reserved. */
  public static long javaStackSize(int guestStackSize) {
    return Math.min(Math.max(guestStackSize * JAVA_STACK_FACTOR, 16L << 20), 1L << 30);
  }

  /** A process or thread id. Process 1 is left to stand for whatever started the instance. */
  public int nextId() {
    return ++lastId;
  }

  /** Must precede the start of any other thread that takes the lock. */
  public void shareWithThreads(Task current) {
    turns.enable(current);
  }

  /** Takes the lock for a Java thread that is not a task. */
  public void lock() {
    turns.take(null);
  }

  public void unlock() {
    turns.give();
  }

  public FileTree files() {
    if (files == null) {
      files = new FileTree(this);
    }
    return files;
  }

  public Network network() {
    if (network == null) {
      network = new Network(this);
      own(network);
    }
    return network;
  }

  public Futexes futexes() {
    if (futexes == null) {
      futexes = new Futexes();
    }
    return futexes;
  }

  public Translations translations() {
    if (translations == null) {
      translations = new Translations();
    }
    return translations;
  }

  public Alarms alarms(Task current) {
    if (alarms == null) {
      shareWithThreads(current);
      alarms = Alarms.start(this);
      own(alarms);
    }
    return alarms;
  }

  /** Asks for one of the JVM's signals, if this instance may have them. */
  public void catchHostSignal(int signal) {
    if (ownsJvm) {
      if (hostSignals == null) {
        hostSignals = new HostSignals(this);
      }
      hostSignals.forward(signal);
    }
  }

  /** Closes {@code resource} when the last task has gone. */
  public void own(Closeable resource) {
    resources.add(resource);
  }

  public synchronized int taskCount() {
    return tasks.size();
  }

  synchronized void add(Task task) {
    tasks.add(task);
    if (stopping) {
      task.doom(new Unwind());
    }
  }

  /** The last thing that a task does. */
  void remove(Task task) {
    task.process.tasks.remove(task);
    if (task.process.tasks.isEmpty()) {
      task.process.end(SIGKILL);
    }
    if (taskCount() == 1) {
      closeResources();
    }
    synchronized (this) {
      tasks.remove(task);
      notifyAll();
    }
  }

  private void closeResources() {
    for (Closeable resource : resources) {
      try {
        resource.close();
      } catch (IOException e) {
        record(e);
      }
    }
    resources.clear();
    memory.clear();
  }

  synchronized void begun() {
    liveProcesses++;
  }

  synchronized void ended(GuestProcess process, RuntimeException fault) {
    liveProcesses--;
    if (process == first) {
      record(fault);
      settle(process.status);
    }
    notifyAll();
  }

  private void settle(int waitStatus) {
    if (exitStatus < 0) {
      exitStatus = GuestProcess.shellStatus(waitStatus);
      notifyAll();
      if (completion != null) {
        completion.complete(null);
      }
    }
  }

  private synchronized void record(Throwable cause) {
    if (failure == null && exitStatus < 0) {
      failure = cause;
    }
  }

  /**
   * Ends every process. Any thread may call this, and it does not wait.
   *
   * @param cause what a library's caller is to get, and {@link #failure} to report; may be null
   */
  public synchronized void stop(Throwable cause) {
    record(cause);
    stopping = true;
    for (Task task : tasks) {
      if (!task.borrowsThread) {
        task.doom(new Unwind());
      } else if (cause instanceof RuntimeException unchecked) {
        task.doom(unchecked);
      } else {
        task.doom(new IllegalStateException("the instance has been stopped", cause));
      }
      if (task.process == first && task.isInHost()) {
        // It may never come back, and nobody should wait for that.
        settle(SIGKILL);
      }
    }
  }

  /** Holds or releases every task. After holding, no guest code runs. Not for use by a task. */
  public void setPaused(boolean hold) {
    paused = hold;
    synchronized (this) {
      for (Task task : tasks) {
        task.alert();
      }
    }
    lock();
    unlock();
  }

  synchronized void offerArray(byte[] array) {
    offeredArray = array;
    for (Task task : tasks) {
      // Not requestPoll: a stack check that has once failed is compiled with a call everywhere.
      task.cpu.pending = true;
    }
  }

  /** Sends the first process a signal, from a thread that is not a task. */
  public void signal(int signal) {
    lock();
    try {
      first.signals().send(new SignalInfo(signal, SignalInfo.KERNEL));
    } finally {
      unlock();
    }
  }

  /** The first process's exit status as a shell would give it, or -1 while it runs. */
  public int exitStatus() {
    return exitStatus;
  }

  /** Completes when the first process ends, on a thread that holds the instance's lock. */
  public synchronized CompletableFuture<Void> whenEnded() {
    if (completion == null) {
      completion =
          exitStatus < 0 ? new CompletableFuture<>() : CompletableFuture.completedFuture(null);
    }
    return completion;
  }

  /** The fault, time-out or internal error that ended the first process, or null. */
  public synchronized Throwable failure() {
    return failure;
  }

  /** Waits for the first process to end. Returns false if the time ran out. */
  public boolean awaitExit(long nanos) throws InterruptedException {
    return await(FIRST_PROCESS, nanos);
  }

  /** Waits for every process to end. Returns false if the time ran out. */
  public boolean awaitProcesses(long nanos) throws InterruptedException {
    return await(EVERY_PROCESS, nanos);
  }

  private synchronized boolean await(int what, long nanos) throws InterruptedException {
    long start = System.nanoTime();
    while (what == FIRST_PROCESS
        ? exitStatus < 0
        : (what == EVERY_PROCESS ? liveProcesses : tasks.size()) > 0) {
      long left = nanos - (System.nanoTime() - start);
      if (left <= 0) {
        return false;
      }
      wait(left / 1_000_000 + 1);
    }
    return true;
  }

  /** Stops the instance and gives its threads a while to unwind and close what they hold. */
  public void close() {
    stop(null);
    boolean interrupted = Thread.interrupted();
    try {
      // Only a thread stuck in a stream that ignores interrupts takes this long.
      await(EVERY_TASK, TimeUnit.SECONDS.toNanos(5));
    } catch (InterruptedException e) {
      interrupted = true;
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
