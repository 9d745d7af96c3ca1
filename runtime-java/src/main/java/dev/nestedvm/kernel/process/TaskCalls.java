package dev.nestedvm.kernel.process;

import static dev.nestedvm.kernel.Errno.EPERM;

import dev.nestedvm.kernel.Call;
import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.Unwind;

/** The calls with which a thread sets itself up, waits for others and ends. */
public final class TaskCalls {
  private TaskCalls() {}

  public static int serve(Call call) {
    Task task = call.task;
    switch (call.name) {
      case "getpid":
        return call.process.id;
      case "gettid":
        return task.id;
      case "set_thread_area":
        task.cpu.tls = call.a0;
        return 0;
      case "set_tid_address":
        task.clearOnExit = call.a0;
        return task.id;
      case "set_robust_list":
        task.robustList = call.a0;
        return 0;
      case "get_robust_list":
        Errno.require(call.a0 == 0 || call.a0 == task.id, EPERM);
        call.memory.putInt(call.a1, task.robustList);
        call.memory.putInt(call.a2, 12);
        return 0;
      case "futex", "futex_time64":
        return task.instance.futexes().serve(call);
      case "sched_yield":
        task.giveWay();
        return 0;
      case "exit":
        exitThread(task, call.a0);
        return 0;
      case "exit_group":
        call.process.exit(call.a0);
        return 0;
      default:
        throw call.unserved();
    }
  }

  private static void exitThread(Task task, int status) {
    if (task.process.liveTasks() == 1 || task.borrowsThread()) {
      task.process.exit(status);
    } else {
      task.instance.futexes().taskEnds(task);
      task.doom(new Unwind());
      task.process.signals().findReceivers();
    }
  }
}
