package dev.nestedvm.kernel.signal;

import static dev.nestedvm.kernel.Errno.EAGAIN;
import static dev.nestedvm.kernel.Errno.EINVAL;
import static dev.nestedvm.kernel.io.OpenFlags.O_ACCMODE;
import static dev.nestedvm.kernel.io.OpenFlags.O_CLOEXEC;
import static dev.nestedvm.kernel.io.OpenFlags.O_NONBLOCK;
import static dev.nestedvm.kernel.io.PollEvents.POLLIN;
import static dev.nestedvm.kernel.signal.Signal.SIGALRM;
import static dev.nestedvm.kernel.signal.Signal.SIGPROF;
import static dev.nestedvm.kernel.signal.Signal.SIGRTMAX;
import static dev.nestedvm.kernel.signal.Signal.SIGVTALRM;

import dev.nestedvm.kernel.Call;
import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.io.EventFile;
import dev.nestedvm.kernel.system.Clocks;

/** alarm(2), setitimer(2), timer_create(2) and timerfd_create(2). */
public final class TimerCalls {
  private static final int[] INTERVAL_SIGNALS = {SIGALRM, SIGVTALRM, SIGPROF};
  private static final int SIGEV_SIGNAL = 0;
  private static final int SIGEV_NONE = 1;
  private static final int SIGEV_THREAD_ID = 4;
  private static final int TIMER_ABSTIME = 1;
  private static final int MOST_TIMERS = 4096;

  private TimerCalls() {}

  /** A timer that sends a signal, and counts overruns while that is pending. */
  private static final class SignalTimer extends Timer {
    private final ProcessSignals signals;
    private final SignalInfo info;
    private final Task target;

    SignalTimer(int clock, ProcessSignals signals, SignalInfo info, Task target) {
      super(clock);
      this.signals = signals;
      this.info = info;
      this.target = target;
    }

    @Override
    void expire(long count) {
      if (info.number == 0) {
        return;
      }
      boolean queued = (target != null ? target.signals().pending : signals.pending).contains(info);
      if (info.code == SignalInfo.TIMER) {
        info.fields[1] = (int) Math.min(Integer.MAX_VALUE, count + (queued ? overruns() : -1));
      }
      if (!queued) {
        signals.send(info, target);
      }
    }

    @Override
    int overruns() {
      return info.fields[1];
    }
  }

  private static final class TimerFile extends EventFile {
    final Timer timer;

    TimerFile(Call call, int clock) {
      super(call, call.a1);
      flags &= ~O_ACCMODE;
      timer =
          new Timer(clock) {
            @Override
            void expire(long times) {
              count += times;
              noteActivity();
              queue.wakeAll();
            }
          };
    }

    Timer reset() {
      count = 0;
      return timer;
    }

    @Override
    public int poll(Task waiter, int wanted) {
      return super.poll(waiter, wanted) & POLLIN;
    }

    @Override
    protected void close() {
      timer.disarm();
    }
  }

  public static int serve(Call call) {
    switch (call.name) {
      case "alarm":
        Timer alarm = intervalTimer(call, 0);
        long left = alarm.remaining();
        alarm.arm(call.task, Integer.toUnsignedLong(call.a0) * Clocks.SECOND, 0);
        return left == 0 ? 0 : (int) Math.max(1, (left + Clocks.SECOND / 2) / Clocks.SECOND);
      case "getitimer":
        return putIntervalTimer(call, call.a1);
      case "setitimer":
        long period = call.a1 == 0 ? 0 : Clocks.getTimeval(call, call.a1);
        long delay = call.a1 == 0 ? 0 : Clocks.getTimeval(call, call.a1 + 8);
        if (call.a2 != 0) {
          putIntervalTimer(call, call.a2);
        }
        intervalTimer(call, call.a0).arm(call.task, delay, period);
        return 0;
      case "timer_create":
        return create(call, call.process.signals());
      case "timer_delete":
        timer(call).disarm();
        call.process.signals().timers.remove(call.a0);
        return 0;
      case "timer_getoverrun":
        return timer(call).overruns();
      case "timer_gettime", "timer_gettime64":
        return put(call, timer(call), call.a1);
      case "timer_settime", "timer_settime64":
        return set(call, timer(call));
      case "timerfd_create":
        Errno.requireFlags(call.a1, O_CLOEXEC | O_NONBLOCK);
        Clocks.read(call.task, call.a0);
        return call.process.descriptors.add(new TimerFile(call, call.a0), call.a1);
      case "timerfd_gettime", "timerfd_gettime64":
        return put(call, timerFile(call).timer, call.a1);
      case "timerfd_settime", "timerfd_settime64":
        return set(call, timerFile(call).reset());
      default:
        throw call.unserved();
    }
  }

  private static Timer intervalTimer(Call call, int which) {
    Errno.require(which >= 0 && which < INTERVAL_SIGNALS.length, EINVAL);
    ProcessSignals signals = call.process.signals();
    if (!signals.timers.containsKey(~which)) {
      SignalInfo info = new SignalInfo(INTERVAL_SIGNALS[which], SignalInfo.KERNEL);
      signals.timers.put(~which, new SignalTimer(Clocks.MONOTONIC, signals, info, null));
    }
    return signals.timers.get(~which);
  }

  private static int putIntervalTimer(Call call, int address) {
    Timer timer = intervalTimer(call, call.a0);
    Clocks.putTimeval(call, address, timer.interval);
    Clocks.putTimeval(call, address + 8, timer.remaining());
    return 0;
  }

  private static Timer timer(Call call) {
    Timer timer = call.process.signals().timers.get(call.a0);
    Errno.require(call.a0 >= 0 && timer != null, EINVAL);
    return timer;
  }

  private static TimerFile timerFile(Call call) {
    Errno.require(call.file(call.a0) instanceof TimerFile, EINVAL);
    return (TimerFile) call.file(call.a0);
  }

  private static int create(Call call, ProcessSignals signals) {
    Clocks.read(call.task, call.a0);
    Errno.require(signals.timers.size() < MOST_TIMERS, EAGAIN);
    int id = signals.timers.isEmpty() ? 0 : Math.max(0, signals.timers.lastKey() + 1);
    int event = call.a1;
    int notify = event == 0 ? SIGEV_SIGNAL : call.memory.getInt(event + 8);
    int signal = event == 0 ? SIGALRM : notify == SIGEV_NONE ? 0 : call.memory.getInt(event + 4);
    Task target =
        notify == SIGEV_THREAD_ID ? call.process.task(call.memory.getInt(event + 12)) : null;
    boolean sends = (notify == SIGEV_SIGNAL || target != null) && signal > 0 && signal <= SIGRTMAX;
    Errno.require(sends || notify == SIGEV_NONE, EINVAL);
    SignalInfo info = new SignalInfo(signal, SignalInfo.TIMER);
    info.fields[0] = id;
    info.fields[2] = event == 0 ? id : call.memory.getInt(event);
    call.memory.putInt(call.a2, id);
    signals.timers.put(id, new SignalTimer(call.a0, signals, info, target));
    return 0;
  }

  private static int put(Call call, Timer timer, int address) {
    Clocks.putTimespec(call, address, timer.interval);
    Clocks.putTimespec(call, address + Clocks.timespecSize(call), timer.remaining());
    return 0;
  }

  private static int set(Call call, Timer timer) {
    long period = Clocks.getTimespec(call, call.a2);
    long delay = Clocks.getTimespec(call, call.a2 + Clocks.timespecSize(call));
    if (delay != 0 && (call.a1 & TIMER_ABSTIME) != 0) {
      delay = Math.max(1, delay - Clocks.read(call.task, timer.clock));
    }
    if (call.a3 != 0) {
      put(call, timer, call.a3);
    }
    timer.arm(call.task, delay, period);
    return 0;
  }
}
