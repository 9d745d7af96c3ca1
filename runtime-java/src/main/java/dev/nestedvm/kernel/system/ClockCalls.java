package dev.nestedvm.kernel.system;

import static dev.nestedvm.kernel.Errno.EINVAL;

import dev.nestedvm.kernel.Call;
import dev.nestedvm.kernel.Errno;

/** The calls that tell the time, and those that let it pass. */
public final class ClockCalls {
  public static final long TICK = Clocks.SECOND / 100;

  private static final int TIMER_ABSTIME = 1;
  private static final int RUSAGE_CHILDREN = -1;
  private static final int RUSAGE_THREAD = 1;

  private ClockCalls() {}

  public static int serve(Call call) {
    switch (call.name) {
      case "clock_gettime", "clock_gettime64":
        Clocks.putTimespec(call, call.a1, Clocks.read(call.task, call.a0));
        return 0;
      case "clock_getres", "clock_getres_time64":
        Clocks.read(call.task, call.a0);
        if (call.a1 != 0) {
          Clocks.putTimespec(call, call.a1, 1);
        }
        return 0;
      case "gettimeofday":
        if (call.a0 != 0) {
          Clocks.putTimeval(call, call.a0, Clocks.realtime());
        }
        if (call.a1 != 0) {
          call.clear(call.a1, 8);
        }
        return 0;
      case "time":
        int seconds = (int) (System.currentTimeMillis() / 1000);
        if (call.a0 != 0) {
          call.memory.putInt(call.a0, seconds);
        }
        return seconds;
      case "times":
        if (call.a0 != 0) {
          int own = (int) (call.process.runTime() / TICK);
          call.putInts(call.a0, own, 0, (int) (call.process.childTime / TICK), 0);
        }
        return (int) (Clocks.monotonic() / TICK) & Integer.MAX_VALUE;
      case "getrusage":
        Errno.require(call.a0 >= RUSAGE_CHILDREN && call.a0 <= RUSAGE_THREAD, EINVAL);
        long time = call.a0 == RUSAGE_THREAD ? call.task.runTime() : call.process.runTime();
        Clocks.putUsage(call, call.a1, call.a0 == RUSAGE_CHILDREN ? call.process.childTime : time);
        return 0;
      case "nanosleep":
        return sleep(call, Clocks.after(Clocks.getTimespec(call, call.a0)), call.a1);
      case "clock_nanosleep", "clock_nanosleep_time64":
        long request = Clocks.getTimespec(call, call.a2);
        long absolute = Clocks.at(call.task, call.a0, request);
        return (call.a1 & TIMER_ABSTIME) != 0
            ? sleep(call, absolute, 0)
            : sleep(call, Clocks.after(request), call.a3);
      default:
        throw call.unserved();
    }
  }

  private static int sleep(Call call, long deadline, int remainder) {
    try {
      call.task.sleepUntil(deadline);
      return 0;
    } catch (Errno e) {
      if (remainder != 0) {
        Clocks.putTimespec(call, remainder, Clocks.until(deadline));
      }
      throw e;
    }
  }
}
