package dev.nestedvm.kernel.process;

import static dev.nestedvm.kernel.Errno.ECHILD;
import static dev.nestedvm.kernel.Errno.EINVAL;
import static dev.nestedvm.kernel.Errno.EPERM;
import static dev.nestedvm.kernel.Errno.ESRCH;
import static dev.nestedvm.kernel.signal.Signal.SIGCHLD;

import dev.nestedvm.kernel.Call;
import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.GuestProcess;
import dev.nestedvm.kernel.exec.Exec;
import dev.nestedvm.kernel.fs.Lookup;
import dev.nestedvm.kernel.signal.SignalInfo;
import dev.nestedvm.kernel.system.Clocks;
import java.io.IOException;

/** The calls that make, replace, group and await processes. */
public final class ProcessCalls {
  private static final int WNOHANG = 1;
  private static final int WSTOPPED = 2;
  private static final int WEXITED = 4;
  private static final int WCONTINUED = 8;
  private static final int WNOWAIT = 0x1000000;

  /** __WNOTHREAD, __WALL and __WCLONE, which change nothing here. */
  private static final int CHILD_KINDS = 0xe0000000;

  private static final int P_ALL = 0;
  private static final int P_PID = 1;
  private static final int P_PGID = 2;

  private ProcessCalls() {}

  public static int serve(Call call) throws IOException {
    GuestProcess self = call.process;
    return switch (call.name) {
      case "fork" -> new Cloner(call, SIGCHLD, 0).run();
      case "clone" -> new Cloner(call, call.a0, call.a1).run();
      case "execve" -> Exec.run(call, Lookup.AT_FDCWD, 0, 0);
      case "execveat" -> Exec.run(call, call.a0, 1, call.arg(4));
      case "waitpid" -> waitForStatus(call, 0);
      case "wait4" -> waitForStatus(call, call.a3);
      case "waitid" -> waitForInfo(call);
      case "getppid" -> self.parent == null ? 1 : self.parent.id;
      case "getpgrp" -> self.group;
      case "getpgid" -> find(call, call.a0).group;
      case "getsid" -> find(call, call.a0).session;
      case "setpgid" -> setGroup(call, find(call, call.a0), call.a1);
      case "setsid" -> {
        Errno.require(self.group != self.id, EPERM);
        self.group = self.id;
        self.session = self.id;
        yield self.id;
      }
      default -> throw call.unserved();
    };
  }

  private static GuestProcess find(Call call, int id) {
    for (GuestProcess process : call.task.instance.processes) {
      if (process.id == (id == 0 ? call.process.id : id)) {
        return process;
      }
    }
    throw new Errno(ESRCH);
  }

  private static int setGroup(Call call, GuestProcess target, int wanted) {
    Errno.require(wanted >= 0, EINVAL);
    Errno.require(target == call.process || target.parent == call.process, ESRCH);
    Errno.require(target.session == call.process.session && target.session != target.id, EPERM);
    int group = wanted == 0 ? target.id : wanted;
    boolean exists = group == target.id;
    for (GuestProcess process : call.task.instance.processes) {
      exists |= process.group == group && process.session == target.session;
    }
    Errno.require(exists, EPERM);
    target.group = group;
    return 0;
  }

  private static int waitForStatus(Call call, int usage) {
    Errno.requireFlags(call.a2, WNOHANG | WSTOPPED | WCONTINUED | CHILD_KINDS);
    GuestProcess child = await(call, call.a0, call.a2 | WEXITED, usage);
    if (child != null && call.a1 != 0) {
      call.memory.putInt(call.a1, child.status);
    }
    return child == null ? 0 : child.id;
  }

  private static int waitForInfo(Call call) {
    int states = WSTOPPED | WEXITED | WCONTINUED;
    Errno.requireFlags(call.a3, states | WNOHANG | WNOWAIT | CHILD_KINDS);
    Errno.require((call.a3 & states) != 0, EINVAL);
    Errno.require(call.a0 == P_ALL || call.a0 == P_PGID || call.a0 == P_PID && call.a1 > 0, EINVAL);
    int selector = call.a0 == P_ALL ? -1 : call.a0 == P_PID ? call.a1 : -call.a1;
    GuestProcess child = await(call, selector, call.a3, call.arg(4));
    if (call.a2 != 0) {
      SignalInfo info = child == null ? new SignalInfo(0, 0) : SignalInfo.ofChild(SIGCHLD, child);
      info.write(call.memory, call.a2);
    }
    return 0;
  }

  /** The first chosen child to change state, or null if there is none yet and WNOHANG is set. */
  private static GuestProcess await(Call call, int selector, int options, int usage) {
    while (true) {
      boolean any = false;
      for (GuestProcess child : call.process.children) {
        if (selector == -1 || child.isSelectedBy(selector, call.process)) {
          any = true;
          int state = child.ended ? WEXITED : child.stopped ? WSTOPPED : WCONTINUED;
          if (child.changed && (options & state) != 0) {
            collect(call, child, (options & WNOWAIT) != 0, usage);
            return child;
          }
        }
      }
      Errno.require(any, ECHILD);
      if ((options & WNOHANG) != 0) {
        return null;
      }
      call.process.signals().childChanges.add(call.task);
      call.task.sleep();
    }
  }

  private static void collect(Call call, GuestProcess child, boolean keep, int usage) {
    long time = child.runTime() + child.childTime;
    if (usage != 0) {
      Clocks.putUsage(call, usage, time);
    }
    child.changed = keep;
    if (child.ended && !keep) {
      call.process.childTime += time;
      child.reap();
    }
  }
}
