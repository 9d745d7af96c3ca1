package dev.nestedvm.kernel.signal;

import static dev.nestedvm.kernel.Errno.EAGAIN;
import static dev.nestedvm.kernel.Errno.EINTR;
import static dev.nestedvm.kernel.Errno.EINVAL;
import static dev.nestedvm.kernel.Errno.EPERM;
import static dev.nestedvm.kernel.Errno.ESRCH;
import static dev.nestedvm.kernel.signal.Signal.SIGKILL;
import static dev.nestedvm.kernel.signal.Signal.SIGRTMAX;
import static dev.nestedvm.kernel.signal.Signal.SIGRTMIN;
import static dev.nestedvm.kernel.signal.Signal.SIGSTOP;

import dev.nestedvm.kernel.Call;
import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.GuestProcess;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.system.Clocks;
import dev.nestedvm.machine.Memory;
import java.util.ArrayList;

/** The calls that send, handle, block and await signals. */
public final class SignalCalls {
  private static final int SIG_BLOCK = 1;
  private static final int SIG_UNBLOCK = 2;
  private static final int SIG_SETMASK = 3;

  private SignalCalls() {}

  public static int serve(Call call) {
    TaskSignals own = call.task.signals();
    switch (call.name) {
      case "rt_sigaction":
        return exchangeAction(call, call.a0);
      case "rt_sigprocmask":
        return exchangeMask(call, own);
      case "rt_sigpending":
        SignalSet all = own.pending.numbers().plus(call.process.signals().pending.numbers());
        all.minus(own.mask.complement()).write(call.memory, call.a0);
        return 0;
      case "rt_sigsuspend":
        own.maskForCall(SignalSet.read(call.memory, call.a0));
        call.task.sleepUntil(Task.FOREVER);
        return -EINTR;
      case "pause":
        call.task.sleepUntil(Task.FOREVER);
        return -EINTR;
      case "rt_sigtimedwait", "rt_sigtimedwait_time64":
        return await(call, own, awaited(call, call.a0), Clocks.deadline(call, call.a2));
      case "signalfd4":
        return SignalFile.open(call, awaited(call, call.a1));
      case "sigaltstack":
        return own.exchangeStack(call, call.a0, call.a1);
      case "kill":
        return kill(call, call.a0, info(call, call.a1, SignalInfo.USER));
      case "rt_sigqueueinfo":
        Errno.require(call.a0 > 0, ESRCH);
        return kill(call, call.a0, queued(call, call.a1, call.a2));
      case "tkill":
        return killTask(call, 0, call.a0, info(call, call.a1, SignalInfo.TKILL));
      case "tgkill":
        return killTask(call, call.a0, call.a1, info(call, call.a2, SignalInfo.TKILL));
      case "rt_tgsigqueueinfo":
        return killTask(call, call.a0, call.a1, queued(call, call.a2, call.a3));
      default:
        throw call.unserved();
    }
  }

  private static int exchangeAction(Call call, int signal) {
    Errno.require(signal > 0 && signal <= SIGRTMAX && call.a3 == SignalSet.SIZE, EINVAL);
    Memory memory = call.memory;
    Action old = call.process.signals().action(signal);
    if (call.a1 != 0) {
      Errno.require(signal != SIGKILL && signal != SIGSTOP, EINVAL);
      SignalSet mask = SignalSet.read(memory, call.a1 + 8);
      Action action = new Action(memory.getInt(call.a1), memory.getInt(call.a1 + 4), mask);
      call.process.signals().setAction(signal, action);
    }
    if (call.a2 != 0) {
      call.putInts(call.a2, old.flags, old.handler);
      old.mask.write(memory, call.a2 + 8);
    }
    return 0;
  }

  private static int exchangeMask(Call call, TaskSignals own) {
    Errno.require(call.a3 == SignalSet.SIZE, EINVAL);
    SignalSet old = own.mask;
    if (call.a1 != 0) {
      SignalSet given = SignalSet.read(call.memory, call.a1);
      own.setMask(
          switch (call.a0) {
            case SIG_BLOCK -> old.plus(given);
            case SIG_UNBLOCK -> old.minus(given);
            case SIG_SETMASK -> given;
            default -> throw new Errno(EINVAL);
          });
    }
    if (call.a2 != 0) {
      old.write(call.memory, call.a2);
    }
    return 0;
  }

  private static SignalSet awaited(Call call, int address) {
    SignalSet set = SignalSet.read(call.memory, address);
    for (int signal = 1; signal < SIGRTMIN; signal++) {
      if (set.contains(signal)) {
        call.task.instance.catchHostSignal(signal);
      }
    }
    return set;
  }

  private static int await(Call call, TaskSignals own, SignalSet set, long deadline) {
    SignalInfo info;
    while ((info = own.take(set)) == null) {
      call.process.signals().arrivals.add(call.task);
      Errno.require(call.task.sleep(deadline, EINTR), EAGAIN);
    }
    if (call.a1 != 0) {
      info.write(call.memory, call.a1);
    }
    return info.number;
  }

  private static SignalInfo info(Call call, int signal, int code) {
    Errno.require(signal >= 0 && signal <= SIGRTMAX, EINVAL);
    return new SignalInfo(signal, code, call.process);
  }

  private static SignalInfo queued(Call call, int signal, int siginfo) {
    SignalInfo info = info(call, signal, call.memory.getInt(siginfo + 4));
    info.fields[2] = call.memory.getInt(siginfo + 20);
    return info;
  }

  private static int kill(Call call, int id, SignalInfo info) {
    // Process 1 stands for whatever started the instance: it is there, but out of reach.
    int result = id != 1 ? -ESRCH : info.number == 0 ? 0 : -EPERM;
    for (GuestProcess process : new ArrayList<>(call.task.instance.processes)) {
      if (id == -1 ? process != call.process : process.isSelectedBy(id, call.process)) {
        result = info.number == 0 || process.signals().send(info) ? 0 : -EAGAIN;
      }
    }
    return result;
  }

  private static int killTask(Call call, int processId, int id, SignalInfo info) {
    Errno.require(id > 0 && processId >= 0, EINVAL);
    for (GuestProcess process : call.task.instance.processes) {
      Task task = process.task(id);
      if (task != null && (processId == 0 || processId == process.id)) {
        return info.number == 0 || task.signals().send(info) ? 0 : -EAGAIN;
      }
    }
    return -ESRCH;
  }
}
