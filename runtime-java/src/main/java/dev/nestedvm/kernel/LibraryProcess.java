package dev.nestedvm.kernel;

import static dev.nestedvm.kernel.signal.Signal.SIGKILL;

import dev.nestedvm.kernel.exec.Linking;
import dev.nestedvm.kernel.exec.Loader;
import dev.nestedvm.machine.Code;
import dev.nestedvm.machine.Cpu;
import dev.nestedvm.machine.Memory;

/**
 * A process whose first task runs on the threads of its Java callers. They must take turns: only
 * {@link #stop} may be called at any time, and {@link #copy} by many threads while nothing else is.
 */
public final class LibraryProcess {
  private final Instance instance;
  private final Task task;
  private final Turns turns;
  private int depth;
  private boolean closed;

  private LibraryProcess(Task task) {
    this.instance = task.instance;
    this.turns = instance.turns;
    this.task = task;
    task.borrowsThread = true;
    instance.add(task);
  }

  /** Loads a program and builds its start-up stack, but runs none of it. */
  public static LibraryProcess load(Code code, Settings settings) {
    return new LibraryProcess(new Instance(settings, true).loadFirst(code, new String[0]));
  }

  /** Loads the jar's shared libraries, if any. Returns where the C library's start-up begins. */
  public int link() {
    if (task.process.executable.libraries == null) {
      return task.startAddress();
    }
    Linking.run(task, task.startAddress());
    return task.cpu.pc;
  }

  public Cpu cpu() {
    return task.cpu;
  }

  public Memory memory() {
    return task.process.space.memory;
  }

  /** The size of Java stack that holds any recursion that fits the guest's. */
  public long javaStackSize() {
    return Instance.javaStackSize(instance.stackSize);
  }

  /** Precedes any use of the processor or of memory, and keeps other guest threads out. Nests. */
  public void enter() {
    if (depth++ == 0) {
      Thread current = Thread.currentThread();
      if (task.thread != current) {
        task.thread = current;
      }
      if (turns.enabled()) {
        task.takeTurn();
      }
    }
  }

  /** Pairs with {@link #enter}, in a finally block. */
  public void leave() {
    if (--depth == 0) {
      if (closed) {
        release();
      } else if (turns.enabled()) {
        task.giveTurn();
      }
    }
  }

  /** False once the instance has been stopped, has crashed or has exited. Any thread may ask. */
  public boolean isAlive() {
    return !task.isDoomed();
  }

  /** Whether the guest has threads or children besides its caller. Any thread may ask. */
  public boolean hasOtherThreads() {
    return instance.taskCount() > 1;
  }

  /** Ends the instance. A call that is running or blocked throws {@code cause}. */
  public void stop(RuntimeException cause) {
    instance.stop(cause);
  }

  /**
   * Makes an independent instance in the same state, with its own standard streams.
   *
   * @throws IllegalStateException if this one has threads, children or open files
   */
  public LibraryProcess copy() {
    GuestProcess source = task.process;
    if (closed || task.isDoomed()) {
      throw new IllegalStateException("cannot copy an instance that has ended");
    } else if (hasOtherThreads()) {
      throw new IllegalStateException("cannot copy an instance that has threads or children");
    } else if (!source.descriptors.areStandard() || source.space.sharesMemory()) {
      throw new IllegalStateException(
          "cannot copy an instance that has open files or shared mappings; close them first");
    }
    Instance other = new Instance(instance.settings, true);
    other.program = instance.program;
    GuestProcess process = other.first;
    process.inherit(source);
    try {
      process.space = source.space.copy(other.memory, task.cpu.r[Cpu.SP]);
    } catch (Errno e) {
      throw Loader.explain(other, source.executable, e);
    }
    Task twin = new Task(process, process.id);
    twin.inherit(task, true);
    twin.clearOnExit = task.clearOnExit;
    twin.robustList = task.robustList;
    twin.attach(task.cpu.copy(twin, process.space.memory.bytes()), task.startAddress());
    process.tasks.add(twin);
    return new LibraryProcess(twin);
  }

  /** Frees everything: at once, or from inside a call when that has unwound. */
  public void close() {
    if (!closed) {
      enter();
      closed = true;
      instance.stop(new IllegalStateException("the instance has been closed"));
      leave();
    }
  }

  private void release() {
    if (!task.process.tasks.isEmpty()) {
      task.process.end(SIGKILL);
      task.leave();
      turns.give();
      instance.close();
    } else {
      turns.give();
    }
  }
}
