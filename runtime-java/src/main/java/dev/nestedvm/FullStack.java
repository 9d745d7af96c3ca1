package dev.nestedvm;

import java.util.function.Supplier;

/** Runs code on a thread with a large stack, as if it ran on the caller's. */
final class FullStack<T> implements Runnable {
  private final Supplier<T> task;
  private T result;
  private Throwable thrown;

  private FullStack(Supplier<T> task) {
    this.task = task;
  }

  static <T> T run(long stackSize, Supplier<T> task) {
    FullStack<T> runner = new FullStack<>(task);
    Thread thread = new Thread(null, runner, "nestedvm-full-stack", stackSize);
    thread.start();
    boolean interrupted = false;
    while (thread.isAlive()) {
      try {
        thread.join();
      } catch (InterruptedException e) {
        interrupted = true;
        thread.interrupt();
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    if (runner.thrown != null) {
      throw CallbackFailure.rethrow(runner.thrown);
    }
    return runner.result;
  }

  @Override
  public void run() {
    try {
      result = task.get();
    } catch (Throwable e) {
      thrown = e;
    }
  }
}
