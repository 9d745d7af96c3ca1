package dev.nestedvm.kernel.signal;

import static dev.nestedvm.kernel.signal.Signal.SIGCHLD;
import static dev.nestedvm.kernel.signal.Signal.SIGCONT;
import static dev.nestedvm.kernel.signal.Signal.SIGKILL;
import static dev.nestedvm.kernel.signal.Signal.SIGRTMAX;
import static dev.nestedvm.kernel.signal.Signal.SIGRTMIN;

import dev.nestedvm.kernel.GuestProcess;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.WaitQueue;
import java.util.Arrays;
import java.util.TreeMap;

/** What the threads of a process share of signal(7): actions, pending signals and timers. */
public final class ProcessSignals {
  private static final int CONTINUED = 0xffff;

  /** Woken when a child changes state. */
  public final WaitQueue childChanges = new WaitQueue();

  /** Woken by every signal, blocked or not. */
  final WaitQueue arrivals = new WaitQueue();

  final PendingSignals pending = new PendingSignals();

  /** Those of timer_create(2) from zero up, and those of setitimer(2) from -1 down. */
  final TreeMap<Integer, Timer> timers = new TreeMap<>();

  private final GuestProcess process;
  private final Action[] actions = new Action[SIGRTMAX + 1];

  public ProcessSignals(GuestProcess process) {
    this.process = process;
    Arrays.fill(actions, Action.INITIAL);
  }

  public void inherit(ProcessSignals parent) {
    System.arraycopy(parent.actions, 0, actions, 0, actions.length);
  }

  /** Handlers and POSIX timers go with the old program; what was ignored stays so. */
  public void resetForExec() {
    for (int signal = 1; signal <= SIGRTMAX; signal++) {
      boolean ignored = actions[signal].handler == Action.IGNORE;
      actions[signal] = ignored ? new Action(0, Action.IGNORE, SignalSet.EMPTY) : Action.INITIAL;
    }
    deleteTimers(0);
  }

  /** Deletes the timers from an id up. */
  public void deleteTimers(int lowest) {
    while (!timers.isEmpty() && timers.lastKey() >= lowest) {
      timers.pollLastEntry().getValue().disarm();
    }
  }

  Action action(int signal) {
    return actions[signal];
  }

  void setAction(int signal, Action action) {
    actions[signal] = action;
    if (action.ignores(signal)) {
      discard(signal);
    }
    if (action.handler != Action.DEFAULT) {
      process.instance.catchHostSignal(signal);
    }
  }

  private void discard(int signal) {
    pending.discard(signal);
    for (Task task : process.tasks) {
      task.signals().pending.discard(signal);
    }
  }

  /** Sends the process a signal. Returns false if too many like it are queued. */
  public boolean send(SignalInfo info) {
    return send(info, null);
  }

  /** Sends a signal to one thread, or if that is null to any that will take it. */
  boolean send(SignalInfo info, Task target) {
    int signal = info.number;
    if (process.ended || process.tasks.isEmpty()) {
      return true;
    } else if (signal == SIGKILL) {
      process.end(SIGKILL);
      return true;
    } else if (signal == SIGCONT) {
      resume();
    } else if (Signal.stopsByDefault(signal)) {
      discard(SIGCONT);
    }
    Task receiver = target != null ? target : process.tasks.get(0);
    if (actions[signal].ignores(signal) && !receiver.signals().mask.contains(signal)) {
      return true;
    }
    if (target == null && isFatal(signal)) {
      // At once, because the thread that would take it may be stuck in a stream of the host's.
      process.end(signal);
      return true;
    }
    boolean queued = (target != null ? target.signals().pending : pending).add(info);
    arrivals.wakeAll();
    if (target != null) {
      target.signals().review();
    } else {
      findReceivers();
    }
    return queued;
  }

  private boolean isFatal(int signal) {
    boolean ends =
        actions[signal].handler == Action.DEFAULT
            && !Signal.ignoredByDefault(signal)
            && !Signal.stopsByDefault(signal);
    for (Task task : process.tasks) {
      if (ends && !process.stopped && !task.isDoomed() && !task.signals().mask.contains(signal)) {
        return true;
      }
    }
    return false;
  }

  /** Alerts, for each signal that waits for the process, the first thread that can take it. */
  public void findReceivers() {
    SignalSet unclaimed = pending.numbers();
    for (Task task : process.tasks) {
      SignalSet takes = unclaimed.minus(task.signals().mask);
      if (!task.isDoomed() && pending.peek(takes) != null) {
        task.signalled = true;
        task.alert();
        unclaimed = unclaimed.minus(takes);
      }
    }
  }

  void stop(int signal) {
    process.stopped = true;
    process.report(signal << 8 | 0x7f);
  }

  private void resume() {
    for (int signal = 1; signal < SIGRTMIN; signal++) {
      if (Signal.stopsByDefault(signal)) {
        discard(signal);
      }
    }
    if (process.stopped) {
      process.stopped = false;
      process.report(CONTINUED);
      for (Task task : process.tasks) {
        task.wake();
      }
    }
  }

  /** Hears that a child has ended, stopped or continued. */
  public void childChanged(GuestProcess child) {
    Action action = actions[SIGCHLD];
    if (child.ended && (action.handler == Action.IGNORE || action.has(Action.SA_NOCLDWAIT))) {
      child.reap();
    }
    int signal = child.ended ? child.exitSignal : action.has(Action.SA_NOCLDSTOP) ? 0 : SIGCHLD;
    if (signal != 0) {
      send(SignalInfo.ofChild(signal, child));
    }
    childChanges.wakeAll();
  }
}
