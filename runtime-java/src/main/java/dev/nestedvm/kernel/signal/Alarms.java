package dev.nestedvm.kernel.signal;

import dev.nestedvm.kernel.Instance;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.system.Clocks;
import java.io.Closeable;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/** The thread that makes an instance's timers expire. */
public final class Alarms implements Runnable, Closeable {
  private final Instance instance;
  private final Set<Timer> armed = new LinkedHashSet<>();
  private final Thread thread = new Thread(this, "nestedvm-alarms");
  private volatile boolean closed;
  private volatile long next = Task.FOREVER;

  private Alarms(Instance instance) {
    this.instance = instance;
  }

  public static Alarms start(Instance instance) {
    Alarms alarms = new Alarms(instance);
    alarms.thread.setDaemon(true);
    alarms.thread.start();
    return alarms;
  }

  void add(Timer timer) {
    armed.add(timer);
    if (timer.deadline < next) {
      next = timer.deadline;
      LockSupport.unpark(thread);
    }
  }

  void remove(Timer timer) {
    armed.remove(timer);
  }

  @Override
  public void run() {
    while (!closed) {
      long wait = Clocks.until(next);
      if (wait > 0) {
        LockSupport.parkNanos(this, wait);
        continue;
      }
      instance.lock();
      try {
        expire(Clocks.monotonic());
      } finally {
        instance.unlock();
      }
    }
  }

  private void expire(long now) {
    long soonest = Task.FOREVER;
    for (Timer timer : new ArrayList<>(armed)) {
      if (timer.deadline <= now) {
        long late = now - timer.deadline;
        if (timer.interval == 0) {
          timer.disarm();
          timer.expire(1);
        } else {
          timer.deadline = now + Math.min(timer.interval - late % timer.interval, Task.FOREVER / 2);
          timer.expire(1 + late / timer.interval);
        }
      }
      soonest = Math.min(soonest, timer.deadline);
    }
    next = soonest;
  }

  @Override
  public void close() {
    closed = true;
    LockSupport.unpark(thread);
  }
}
