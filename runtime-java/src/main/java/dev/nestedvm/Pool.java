package dev.nestedvm;

import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Lends instances of a library to threads, so that they call it in parallel. Instances are cloned
 * from a {@link Snapshot} as they are needed. One that fails or is closed is replaced; any other
 * keeps its state from one task to the next.
 *
 * <pre>{@code
 * try (Pool<Codec> pool = Snapshot.of(codec).pool(8)) {
 *   long sum = pool.apply(instance -> instance.checksum("hello", 5));
 * }
 * }</pre>
 *
 * @param <L> the generated class
 */
public final class Pool<L extends Library> implements AutoCloseable {
  private final Snapshot<L> snapshot;
  private final Semaphore permits;
  private final Deque<L> idle = new ConcurrentLinkedDeque<>();
  private volatile boolean closed;

  Pool(Snapshot<L> snapshot, int size) {
    if (size < 1) {
      throw new IllegalArgumentException("a pool needs at least one instance, not " + size);
    }
    this.snapshot = snapshot;
    this.permits = new Semaphore(size);
  }

  /**
   * Runs a task on an instance that no other task is using, and waits for one if need be. The task
   * must not keep the instance, or pointers into it.
   *
   * @param <R> the type of the result
   * @param task what to do
   * @return the task's result
   * @throws GuestInterruptedException if the thread is interrupted while it waits
   * @throws IllegalStateException if the pool has been closed
   */
  public <R> R apply(Function<? super L, ? extends R> task) {
    awaitPermit();
    try {
      L library = take();
      try {
        return task.apply(library);
      } finally {
        giveBack(library);
      }
    } finally {
      permits.release();
    }
  }

  /**
   * Runs a task that has no result, as {@link #apply} does.
   *
   * @param task what to do
   */
  public void accept(Consumer<? super L> task) {
    apply(
        library -> {
          task.accept(library);
          return null;
        });
  }

  /** Closes the idle instances now, and the others when their tasks end. */
  @Override
  public void close() {
    closed = true;
    for (L library = idle.poll(); library != null; library = idle.poll()) {
      library.close();
    }
  }

  private void awaitPermit() {
    try {
      if (!permits.tryAcquire()) {
        permits.acquire();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new GuestInterruptedException();
    }
  }

  private L take() {
    if (closed) {
      throw new IllegalStateException("the pool has been closed");
    }
    for (L library = idle.poll(); library != null; library = idle.poll()) {
      if (library.isOpen()) {
        return library;
      }
      library.close();
    }
    return snapshot.newInstance();
  }

  private void giveBack(L library) {
    if (library.isOpen()) {
      idle.push(library);
    } else {
      library.close();
    }
    if (closed) {
      close();
    }
  }
}
