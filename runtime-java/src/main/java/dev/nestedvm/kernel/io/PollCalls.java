package dev.nestedvm.kernel.io;

import static dev.nestedvm.kernel.Errno.EINTR;
import static dev.nestedvm.kernel.Errno.EINVAL;
import static dev.nestedvm.kernel.io.OpenFlags.O_CLOEXEC;
import static dev.nestedvm.kernel.io.PollEvents.POLLERR;
import static dev.nestedvm.kernel.io.PollEvents.POLLHUP;
import static dev.nestedvm.kernel.io.PollEvents.POLLIN;
import static dev.nestedvm.kernel.io.PollEvents.POLLNVAL;
import static dev.nestedvm.kernel.io.PollEvents.POLLOUT;
import static dev.nestedvm.kernel.io.PollEvents.POLLPRI;
import static dev.nestedvm.kernel.io.PollEvents.POLLRDNORM;

import dev.nestedvm.kernel.Call;
import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.signal.SignalSet;
import dev.nestedvm.kernel.system.Clocks;
import java.io.IOException;

/** poll(2), select(2) and epoll(7). */
public final class PollCalls {
  /** What sets a bit in each of select's three sets. */
  private static final int[] SELECTED = {POLLIN | POLLHUP | POLLERR, POLLOUT | POLLERR, POLLPRI};

  private PollCalls() {}

  /** One look at every file, which returns the call's result so far. */
  private interface Scan {
    int run() throws IOException;
  }

  public static int serve(Call call) throws IOException {
    switch (call.name) {
      case "poll":
        return repeat(call, () -> poll(call), milliseconds(call.a2));
      case "ppoll", "ppoll_time64":
        mask(call, call.a3);
        return repeat(call, () -> poll(call), Clocks.deadline(call, call.a2));
      case "_newselect":
        return selectAndUpdate(call, call.arg(4));
      case "pselect6", "pselect6_time64":
        mask(call, call.arg(5) == 0 ? 0 : call.memory.getInt(call.arg(5)));
        long deadline = Clocks.deadline(call, call.arg(4));
        try {
          return select(call, deadline);
        } finally {
          if (call.arg(4) != 0) {
            Clocks.putTimespec(call, call.arg(4), Clocks.until(deadline));
          }
        }
      case "epoll_create":
        Errno.require(call.a0 > 0, EINVAL);
        return call.process.descriptors.add(new Epoll(), 0);
      case "epoll_create1":
        Errno.requireFlags(call.a0, O_CLOEXEC);
        return call.process.descriptors.add(new Epoll(), call.a0);
      case "epoll_ctl":
        return epoll(call).control(call, call.a1, call.a2, call.a3);
      case "epoll_wait", "epoll_pwait":
        Epoll epoll = epoll(call);
        Errno.require(call.a2 > 0, EINVAL);
        mask(call, call.name.equals("epoll_wait") ? 0 : call.arg(4));
        return repeat(call, () -> epoll.collect(call, call.a1, call.a2), milliseconds(call.a3));
      default:
        throw call.unserved();
    }
  }

  private static Epoll epoll(Call call) {
    Errno.require(call.file(call.a0) instanceof Epoll, EINVAL);
    return (Epoll) call.file(call.a0);
  }

  private static long milliseconds(int timeout) {
    return timeout < 0 ? Task.FOREVER : Clocks.after(timeout * 1_000_000L);
  }

  private static void mask(Call call, int address) {
    if (address != 0) {
      call.task.signals().maskForCall(SignalSet.read(call.memory, address));
    }
  }

  private static int repeat(Call call, Scan scan, long deadline) throws IOException {
    int ready;
    do {
      ready = scan.run();
    } while (ready == 0 && call.task.sleep(deadline, EINTR));
    return ready;
  }

  /** Those of the wanted events that hold, and errors and hang-ups, which are always reported. */
  static int events(OpenFile file, Task waiter, int wanted) throws IOException {
    int ready = file.poll(waiter, (wanted & POLLRDNORM) != 0 ? wanted | POLLIN : wanted);
    return ((ready & POLLIN) != 0 ? ready | POLLRDNORM : ready) & (wanted | POLLERR | POLLHUP);
  }

  private static int poll(Call call) throws IOException {
    Errno.require(call.a1 >= 0 && call.a1 <= call.process.descriptors.limit, EINVAL);
    int ready = 0;
    for (int i = 0; i < call.a1; i++) {
      int entry = call.a0 + 8 * i;
      int descriptor = call.memory.getInt(entry);
      OpenFile file = call.process.descriptors.find(descriptor);
      int events = descriptor < 0 ? 0 : POLLNVAL;
      if (file != null) {
        events = events(file, call.task, call.memory.getShort(entry + 4));
      }
      call.memory.putShort(entry + 6, (short) events);
      ready += events != 0 ? 1 : 0;
    }
    return ready;
  }

  private static int selectAndUpdate(Call call, int timeout) throws IOException {
    if (timeout == 0) {
      return select(call, Task.FOREVER);
    }
    long deadline = Clocks.after(Clocks.getTimeval(call, timeout));
    try {
      return select(call, deadline);
    } finally {
      Clocks.putTimeval(call, timeout, Clocks.until(deadline));
    }
  }

  private static int select(Call call, long deadline) throws IOException {
    Errno.require(call.a0 >= 0, EINVAL);
    int count = Math.min(call.a0, Math.max(1024, call.process.descriptors.end()));
    int[][] found = new int[SELECTED.length][(count + 31) / 32];
    int ready = repeat(call, () -> scanSets(call, count, found), deadline);
    for (int set = 0; set < SELECTED.length; set++) {
      if (call.arg(1 + set) != 0) {
        call.putInts(call.arg(1 + set), found[set]);
      }
    }
    return ready;
  }

  private static int scanSets(Call call, int count, int[][] found) throws IOException {
    int ready = 0;
    for (int set = 0; set < SELECTED.length; set++) {
      int address = call.arg(1 + set);
      for (int descriptor = 0; address != 0 && descriptor < count; descriptor++) {
        int bit = 1 << descriptor;
        if ((call.memory.getInt(address + descriptor / 32 * 4) & bit) != 0
            && (call.file(descriptor).poll(call.task, SELECTED[set]) & SELECTED[set]) != 0) {
          found[set][descriptor / 32] |= bit;
          ready++;
        }
      }
    }
    return ready;
  }
}
