package dev.nestedvm.kernel;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The lock under which an instance's guest code and kernel run, one thread at a time. Threads get
 * it in order of arrival, and the first in line asks the holder to give way after a time slice.
 */
final class Turns {
  private static final long SLICE_MICROSECONDS = 2000;

  private final ReentrantLock lock = new ReentrantLock();
  private final ReentrantLock line = new ReentrantLock(true);
  private volatile Task holder;
  private volatile boolean wanted;

  /** A library has one thread until it starts another, and skips the lock until then. */
  private boolean enabled;

  boolean enabled() {
    return enabled;
  }

  /** Starts locking, with the calling thread as the holder. */
  void enable(Task current) {
    if (!enabled) {
      enabled = true;
      take(current);
    }
  }

  /** Whether the holder's slice is over. */
  boolean wanted() {
    return wanted;
  }

  /** Waits for the lock. {@code task} is null for a thread that runs no guest code. */
  void take(Task task) {
    if (enabled) {
      if (line.isLocked() || !lock.tryLock()) {
        queue();
      }
      holder = task;
    }
  }

  void give() {
    if (enabled && lock.isHeldByCurrentThread()) {
      holder = null;
      lock.unlock();
    }
  }

  private void queue() {
    boolean interrupted = false;
    line.lock();
    try {
      while (true) {
        try {
          if (lock.tryLock(SLICE_MICROSECONDS, TimeUnit.MICROSECONDS)) {
            return;
          }
        } catch (InterruptedException e) {
          interrupted = true;
        }
        wanted = true;
        Task running = holder;
        if (running != null) {
          running.cpu.requestPoll();
        }
      }
    } finally {
      wanted = false;
      line.unlock();
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
