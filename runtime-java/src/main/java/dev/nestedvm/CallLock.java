package dev.nestedvm;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Makes an instance's Java callers take turns, for one atomic instruction a call. Unlocking has no
 * fence, so it can miss a thread that has just begun to wait; that thread looks again by itself.
 */
final class CallLock {
  private static final long LOOK_AGAIN_NANOS = 1_000_000;

  /** The holder's id, or zero. */
  private final AtomicLong holderId = new AtomicLong();

  /** All waiting threads but the first queue here. */
  private final ReentrantLock line = new ReentrantLock();

  private volatile Thread firstWaiting;
  private Thread lastHolder;

  /** Returns false, and does nothing, if this thread holds the lock already. */
  boolean lock() {
    Thread current = Thread.currentThread();
    long id = current.getId();
    if (holderId.get() == id) {
      return false;
    }
    if (!holderId.compareAndSet(0, id)) {
      await(current);
    }
    if (lastHolder != current) {
      lastHolder = current;
    }
    return true;
  }

  boolean tryLock() {
    return holderId.compareAndSet(0, Thread.currentThread().getId());
  }

  void unlock() {
    holderId.setRelease(0);
    if (firstWaiting != null) {
      wake();
    }
  }

  /** Returns the thread that holds the lock or last did. */
  Thread lastHolder() {
    return lastHolder;
  }

  private void wake() {
    Thread waiting = firstWaiting;
    firstWaiting = null;
    LockSupport.unpark(waiting);
  }

  private void await(Thread current) {
    boolean interrupted = false;
    line.lock();
    try {
      for (firstWaiting = current; !tryLock(); firstWaiting = current) {
        LockSupport.parkNanos(this, LOOK_AGAIN_NANOS);
        interrupted |= Thread.interrupted();
      }
    } finally {
      firstWaiting = null;
      line.unlock();
    }
    if (interrupted) {
      current.interrupt();
    }
  }
}
