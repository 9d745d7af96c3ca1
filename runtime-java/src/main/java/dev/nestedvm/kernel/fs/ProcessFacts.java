package dev.nestedvm.kernel.fs;

import dev.nestedvm.kernel.Call;
import dev.nestedvm.kernel.GuestProcess;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.memory.AddressSpace;
import dev.nestedvm.kernel.system.ClockCalls;
import dev.nestedvm.kernel.system.Clocks;
import dev.nestedvm.kernel.system.HostUser;
import java.util.Locale;

/** The texts of proc(5) from which ps(1) and its like learn about a process. */
final class ProcessFacts {
  private static final int STAT_FIELDS_AFTER_RSS = 28;

  private final GuestProcess process;
  private final String name;
  private final String state;
  private final int parent;
  private final int bytes;

  ProcessFacts(GuestProcess process, Task viewer) {
    this.process = process;
    name =
        process.tasks.isEmpty()
            ? Call.encode(process.executable.name())
            : process.tasks.get(0).name;
    if (process.ended) {
      state = "Z (zombie)";
    } else if (process.stopped) {
      state = "T (stopped)";
    } else {
      state = process == viewer.process ? "R (running)" : "S (sleeping)";
    }
    parent = process.parent == null ? 1 : process.parent.id;
    bytes = process.ended ? 0 : process.space.size();
  }

  String stat() {
    return String.format(
        Locale.ROOT,
        "%d (%s) %c %d %d %d 0 -1 0 0 0 0 0 %d 0 %d 0 20 0 %d 0 %d %d %d%s\n",
        process.id,
        name,
        state.charAt(0),
        parent,
        process.group,
        process.session,
        process.runTime() / ClockCalls.TICK,
        process.childTime / ClockCalls.TICK,
        process.liveTasks(),
        (Clocks.monotonic() - (System.nanoTime() - process.started)) / ClockCalls.TICK,
        bytes,
        bytes / AddressSpace.PAGE,
        " 0".repeat(STAT_FIELDS_AFTER_RSS));
  }

  String status() {
    return String.format(
        Locale.ROOT,
        "Name:\t%s\nState:\t%s\nTgid:\t%d\nPid:\t%<d\nPPid:\t%d\nTracerPid:\t0\nUid:%s\nGid:%s\n"
            + "VmSize:\t%8d kB\nVmRSS:\t%<8d kB\nThreads:\t%d\n",
        name,
        state,
        process.id,
        parent,
        ("\t" + HostUser.UID).repeat(4),
        ("\t" + HostUser.GID).repeat(4),
        bytes >> 10,
        process.liveTasks());
  }

  /** glibc reads this to find the main thread's stack. */
  String maps() {
    AddressSpace space = process.space;
    return String.format(
        "%08x-%08x rwxp 00000000 00:00 0\n%<08x-%08x rwxp 00000000 00:00 0 [stack]\n",
        space.memory.base(), space.stackBottom, space.stackTop);
  }
}
