package dev.nestedvm.kernel;

import static dev.nestedvm.kernel.signal.Signal.SIGCHLD;
import static dev.nestedvm.kernel.signal.Signal.SIGCONT;
import static dev.nestedvm.kernel.signal.Signal.SIGHUP;

import dev.nestedvm.GuestExitException;
import dev.nestedvm.GuestFault;
import dev.nestedvm.kernel.exec.Executable;
import dev.nestedvm.kernel.io.Descriptors;
import dev.nestedvm.kernel.memory.AddressSpace;
import dev.nestedvm.kernel.signal.ProcessSignals;
import dev.nestedvm.kernel.signal.Signal;
import dev.nestedvm.kernel.signal.SignalInfo;
import java.util.ArrayList;
import java.util.List;

/** A guest process: an address space, descriptors and tasks, and its place in the family tree. */
public final class GuestProcess {
  public final Instance instance;
  public final int id;
  public final long started = System.nanoTime();
  public final List<Task> tasks = new ArrayList<>();
  public final List<GuestProcess> children = new ArrayList<>();
  public Descriptors descriptors;
  public AddressSpace space;
  public Executable executable;
  public List<String> arguments;

  /** Null for the first process and for orphans. */
  public GuestProcess parent;

  public int group;
  public int session;
  public int exitSignal = SIGCHLD;

  /** Null until the process changes it from the instance's. */
  public String workingDirectory;

  /** Negative until the process changes it from the host's. */
  public int umask = -1;

  /** The soft RLIMIT_STACK, by which glibc sizes the stacks of threads; zero until it is set. */
  public int stackLimit;

  /** The dynamic linker is loading the libraries that the program was translated with. */
  public boolean linking;

  /** The bytes that it has mapped for itself meanwhile. */
  public int linkerMemory;

  public boolean stopped;
  public boolean ended;

  /** The wait status of the last change of state, if {@link #changed}. */
  public int status;

  /** The parent has yet to learn of the last change of state. */
  public boolean changed;

  /** The parent sleeps in vfork until this process execs or ends. */
  public boolean holdsParent;

  /** The run time of the children that have been reaped. */
  public long childTime;

  long endedTaskTime;

  private ProcessSignals signals;
  private RuntimeException fault;

  /** Makes a process that has no program and no task yet. */
  public GuestProcess(Instance instance, Descriptors descriptors) {
    this.instance = instance;
    this.descriptors = descriptors;
    id = instance.nextId();
    instance.begun();
    group = id;
    session = 1;
  }

  public boolean hasSignals() {
    return signals != null;
  }

  public ProcessSignals signals() {
    if (signals == null) {
      signals = new ProcessSignals(this);
    }
    return signals;
  }

  /** Takes over what a copy of a process keeps besides its memory and descriptors. */
  public void inherit(GuestProcess source) {
    executable = source.executable;
    arguments = source.arguments;
    workingDirectory = source.workingDirectory;
    umask = source.umask;
    stackLimit = source.stackLimit;
    if (source.signals != null) {
      signals().inherit(source.signals);
    }
  }

  /** Ends the process as exit(2) does. */
  public void exit(int code) {
    end((code & 0xff) << 8);
  }

  /** The number of tasks that have not been ended. */
  public int liveTasks() {
    int count = 0;
    for (Task task : tasks) {
      count += task.isDoomed() ? 0 : 1;
    }
    return count;
  }

  /** The live task with an id, or null. */
  public Task task(int taskId) {
    for (Task task : tasks) {
      if (task.id == taskId && !task.isDoomed()) {
        return task;
      }
    }
    return null;
  }

  /** Whether kill(2) or wait(2) means this process by an id, a negated group, or zero. */
  public boolean isSelectedBy(int selector, GuestProcess caller) {
    return selector > 0 ? id == selector : group == (selector == 0 ? caller.group : -selector);
  }

  public long runTime() {
    long time = endedTaskTime;
    for (Task task : tasks) {
      time += task.runTime();
    }
    return time;
  }

  /** The exit status that a shell would report. */
  static int shellStatus(int waitStatus) {
    int signal = waitStatus & 0x7f;
    return signal == 0 ? waitStatus >> 8 : 128 + Signal.usualNumber(signal);
  }

  /** Ends the process because of a fault that no handler took. */
  void crash(GuestFault cause) {
    if (!ended) {
      fault = cause;
      end(cause.signal());
    }
  }

  /**
   * Frees what the process holds, dooms its tasks and tells its parent.
   *
   * @param waitStatus an exit status shifted left by eight, or the number of a signal
   */
  public void end(int waitStatus) {
    if (ended) {
      return;
    }
    ended = true;
    stopped = false;
    for (Task task : tasks) {
      if (space.sharesMemory() && !task.isDoomed()) {
        instance.futexes().taskEnds(task);
      }
      task.doom(task.borrowsThread ? libraryEnd(waitStatus) : new Unwind());
      task.letAllGo();
    }
    if (signals != null) {
      signals.deleteTimers(Integer.MIN_VALUE);
    }
    space.publish();
    descriptors.closeAll(this);
    releaseParent();
    for (GuestProcess child : children) {
      child.parent = null;
      if (child.ended) {
        instance.processes.remove(child);
      }
    }
    hangUpStoppedJobs();
    children.clear();
    report(waitStatus);
    instance.ended(this, fault);
  }

  /**
   * Nobody is left to continue a stopped job of this process, so its group is told, as in _exit(2).
   */
  private void hangUpStoppedJobs() {
    for (GuestProcess child : children) {
      if (child.stopped && child.group != group && child.session == session) {
        for (GuestProcess member : new ArrayList<>(instance.processes)) {
          if (member.group == child.group) {
            member.signals().send(new SignalInfo(SIGHUP, SignalInfo.KERNEL));
            member.signals().send(new SignalInfo(SIGCONT, SignalInfo.KERNEL));
          }
        }
      }
    }
  }

  private RuntimeException libraryEnd(int waitStatus) {
    return fault != null ? fault : new GuestExitException(shellStatus(waitStatus));
  }

  /** Records that the process has ended, stopped or continued, and tells its parent. */
  public void report(int waitStatus) {
    status = waitStatus;
    changed = true;
    if (parent != null) {
      parent.signals().childChanged(this);
    } else if (ended) {
      reap();
    }
  }

  /** Forgets a process that has ended. */
  public void reap() {
    instance.processes.remove(this);
    if (parent != null) {
      parent.children.remove(this);
    }
  }

  /** Lets a parent that sleeps in vfork go on. */
  public void releaseParent() {
    if (holdsParent && parent != null) {
      parent.signals().childChanges.wakeAll();
    }
    holdsParent = false;
  }
}
