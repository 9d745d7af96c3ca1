package dev.nestedvm;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * Notices time-outs and interrupts, so that calls need not read the clock. One daemon thread serves
 * the JVM, and only while some library is being called.
 */
final class Watchdog implements Runnable {
  private static final long TICK_NANOS = 10_000_000;
  private static final int IDLE_TICKS_BEFORE_EXIT = 20;

  /** Guards itself and {@link #running}. */
  private static final List<Watch> ARRIVALS = new ArrayList<>();

  private static boolean running;

  private Watchdog() {}

  static void watch(Instance instance) {
    synchronized (ARRIVALS) {
      if (!running) {
        Thread thread = new Thread(null, new Watchdog(), "nestedvm-watchdog", 0, false);
        thread.setDaemon(true);
        thread.setContextClassLoader(null);
        thread.start();
        running = true;
      }
      ARRIVALS.add(new Watch(instance));
    }
  }

  @Override
  public void run() {
    List<Watch> watches = new ArrayList<>();
    for (int idle = 0; ; idle = watches.isEmpty() ? idle + 1 : 0) {
      LockSupport.parkNanos(TICK_NANOS);
      Thread.interrupted();
      synchronized (ARRIVALS) {
        watches.addAll(ARRIVALS);
        ARRIVALS.clear();
        if (watches.isEmpty() && idle >= IDLE_TICKS_BEFORE_EXIT) {
          running = false;
          return;
        }
      }
      List<Watch> busy = new ArrayList<>();
      for (Watch watch : watches) {
        if (watch.tick()) {
          busy.add(watch);
        }
      }
      watches = busy;
    }
  }

  private static final class Watch {
    private final Instance instance;
    private long phase = -1;
    private long since;

    Watch(Instance instance) {
      this.instance = instance;
    }

    /** Returns whether to go on watching. A call is only stopped once it has lasted a tick. */
    boolean tick() {
      long current = instance.phase();
      if (current != phase) {
        phase = current;
        since = System.nanoTime();
      } else if (current % 2 == 1) {
        instance.stopIfDue(System.nanoTime() - since);
      } else {
        return !instance.stopWatching();
      }
      return true;
    }
  }
}
