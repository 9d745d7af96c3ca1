package dev.nestedvm.kernel.signal;

import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.system.Clocks;

/** Something that is due at a time, once or at intervals. */
abstract class Timer {
  final int clock;
  long deadline = Task.FOREVER;
  long interval;
  private Alarms alarms;

  Timer(int clock) {
    this.clock = clock;
  }

  /** Called under the instance's lock, with how often the timer has been due since last time. */
  abstract void expire(long count);

  /** What timer_getoverrun(2) reports. */
  int overruns() {
    return 0;
  }

  /** Nanoseconds until it is due; zero only if it is disarmed. */
  final long remaining() {
    return deadline == Task.FOREVER ? 0 : Math.max(1000, Clocks.until(deadline));
  }

  /** Sets the timer to be due in {@code delay} nanoseconds; zero disarms it. */
  final void arm(Task task, long delay, long period) {
    disarm();
    interval = period;
    if (delay != 0) {
      deadline = Math.min(Clocks.after(delay), Task.FOREVER - 1);
      alarms = task.instance.alarms(task);
      alarms.add(this);
    }
  }

  final void disarm() {
    deadline = Task.FOREVER;
    if (alarms != null) {
      alarms.remove(this);
    }
  }
}
