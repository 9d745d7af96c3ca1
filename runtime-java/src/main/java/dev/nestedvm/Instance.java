package dev.nestedvm;

import dev.nestedvm.kernel.LibraryProcess;
import dev.nestedvm.machine.Cpu;
import dev.nestedvm.machine.NonLocalJump;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** The state behind a {@link Library}: who may use its process, and whether anybody still can. */
@SuppressWarnings("try") // A context is held for its lock.
final class Instance {
  final Binding binding;
  final ByteOrder order;
  final Callbacks callbacks;
  final Heap heap = new Heap(this);

  /** The guest thread that Java's calls run on. */
  final Context main;

  private final Upcalls upcalls;
  private final CallLock lock = new CallLock();

  /** Of each outermost call; null for none. */
  private final Duration timeout;

  /** Counts the starts and ends of outermost calls, so it is odd during one. */
  private final AtomicLong phase = new AtomicLong();

  /** Null once released. */
  private volatile LibraryProcess process;

  private volatile Throwable failure;
  private volatile boolean closing;
  private volatile boolean exiting;
  private boolean releasing;
  private boolean watched;

  Instance(Library owner, Binding binding, GuestConfig config, Object imports) {
    this(
        owner,
        binding,
        LibraryProcess.load(binding.code, config.settings),
        config.timeout().orElse(null),
        new Callbacks(),
        imports);
  }

  private Instance(
      Library owner,
      Binding binding,
      LibraryProcess process,
      Duration timeout,
      Callbacks callbacks,
      Object imports) {
    this.binding = binding;
    this.process = process;
    this.timeout = timeout;
    this.callbacks = callbacks;
    order = process.memory().bigEndian() ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
    main = new Context(this, process.cpu());
    upcalls = new Upcalls(this, owner, imports);
    main.cpu.host = upcalls;
  }

  /** Runs the C library's start-up and the constructors, and stops before {@code main}. */
  void start() {
    Downcall call = beginCall();
    try {
      main.cpu.runUntil(process.link(), binding.main);
    } catch (RuntimeException | Error thrown) {
      RuntimeException escaping =
          fail(thrown instanceof CallbackFailure ? thrown.getCause() : thrown);
      close(false);
      throw escaping;
    } finally {
      call.end();
    }
    main.sp = main.registers[Cpu.SP];
  }

  Instance copyFor(Library owner) {
    try (Context context = enter()) {
      requireOutermost(context, "take a snapshot");
      Callbacks copied = new Callbacks(callbacks);
      return new Instance(owner, binding, process.copy(), timeout, copied, upcalls.imports);
    }
  }

  long javaStackSize() {
    try (Context context = enter()) {
      requireOutermost(context, "move to another thread");
      return process.javaStackSize();
    }
  }

  private void requireOutermost(Context context, String action) {
    if (context != main || context.depth > 0) {
      throw new IllegalStateException("cannot " + action + " from a callback");
    }
  }

  boolean isOpen() {
    LibraryProcess current = process;
    return failure == null && !closing && current != null && current.isAlive();
  }

  /** Takes this thread's turn with the guest, which must be usable. */
  Context enter() {
    Context context = acquire();
    if (failure != null || (closing && context == main && context.holds == 1)) {
      leave(context);
      throw unusable();
    }
    return context;
  }

  /** Takes this thread's turn, in whatever state the guest is. */
  Context acquire() {
    Context context = upcalls.contextOfGuestThread();
    if (context == null) {
      context = main;
      if (lock.lock() && process != null) {
        process.enter();
      }
    }
    context.holds++;
    return context;
  }

  void leave(Context context) {
    if (--context.holds == 0 && context == main) {
      try {
        if (process != null) {
          process.leave();
        }
      } finally {
        if (releasing) {
          process = null;
          main.cpu = null;
        }
        lock.unlock();
      }
    }
  }

  Downcall beginCall() {
    Context context = enter();
    if (context.depth == 0 && context == main) {
      phase.setRelease(phase.getPlain() + 1 | 1);
      if (!watched || callbacks.isWorthCollecting(context.cpu.mem)) {
        doChores();
      }
    }
    return context.nextCall().begin();
  }

  /** Kept apart so that the usual call is small enough to inline. */
  private void doChores() {
    try {
      if (!watched) {
        Watchdog.watch(this);
        watched = true;
      }
      // Another guest thread may have a function's address in nothing but a register.
      if (callbacks.isWorthCollecting(main.cpu.mem) && !process.hasOtherThreads()) {
        callbacks.collect(main);
      }
    } catch (RuntimeException | Error thrown) {
      endCall(main);
      throw thrown;
    }
  }

  void endCall(Context context) {
    if (context.depth == 0 && context == main) {
      phase.setRelease(phase.getPlain() + 1);
    }
    leave(context);
  }

  /** Decides what an exception out of C means for the instance, and throws what the caller gets. */
  RuntimeException escaping(Context context, Throwable thrown) {
    if (thrown instanceof NonLocalJump jump) {
      context.suspendJump();
      return jump;
    }
    return thrown instanceof CallbackFailure
        ? CallbackFailure.rethrow(thrown.getCause())
        : fail(thrown);
  }

  /** Ends the instance, and returns the exception for the caller to throw. */
  RuntimeException fail(Throwable cause) {
    stop(cause);
    return CallbackFailure.rethrow(cause);
  }

  /** Ends the instance from any thread. A call in progress throws {@code cause} soon. */
  void stop(Throwable cause) {
    if (failure == null) {
      failure = cause;
    }
    LibraryProcess current = process;
    if (current != null) {
      current.stop(cause instanceof RuntimeException unchecked ? unchecked : unusable());
    }
  }

  /** Returns what ended the instance, or null. */
  Throwable failure() {
    return failure;
  }

  private IllegalStateException unusable() {
    return closing
        ? new IllegalStateException("the instance has been closed")
        : new IllegalStateException("the instance has ended: " + failure, failure);
  }

  void close(boolean runExitHandlers) {
    closing = true;
    if (upcalls.contextOfGuestThread() != null) {
      // Closing waits for the guest's threads to end, so one of them cannot do it.
      stop(unusable());
      new Thread(() -> close(false), "nestedvm-close").start();
      return;
    }
    try (Context context = acquire()) {
      if (process != null && !releasing) {
        if (runExitHandlers && failure == null && context.depth == 0 && binding.exit != 0) {
          exit();
        }
        stop(unusable());
        releasing = true;
        process.close();
      }
    }
  }

  private void exit() {
    exiting = true;
    try {
      Downcall call = beginCall();
      try {
        call.argumentInt(0).run(binding.exit);
      } finally {
        call.end();
      }
    } catch (RuntimeException expected) {
      // exit always ends in an exception, and close never throws.
    }
  }

  long phase() {
    return phase.get();
  }

  /** For the watchdog: the call in progress has lasted at least this long. */
  void stopIfDue(long nanos) {
    if (failure != null) {
      return;
    } else if (closing && !exiting) {
      stop(unusable());
    } else if (lock.lastHolder().isInterrupted()) {
      stop(new GuestInterruptedException());
    } else if (timeout != null && Duration.ofNanos(nanos).compareTo(timeout) >= 0) {
      stop(new GuestTimeoutException(timeout));
    }
  }

  /** For the watchdog: returns true if no call is in progress, and the next will ask again. */
  boolean stopWatching() {
    if (!lock.tryLock()) {
      return false;
    }
    watched = false;
    lock.unlock();
    return true;
  }
}
