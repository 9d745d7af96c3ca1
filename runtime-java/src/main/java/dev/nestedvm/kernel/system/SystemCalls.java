package dev.nestedvm.kernel.system;

import static dev.nestedvm.kernel.Errno.EACCES;
import static dev.nestedvm.kernel.Errno.EINVAL;
import static dev.nestedvm.kernel.Errno.EPERM;

import dev.nestedvm.kernel.Call;
import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.Instance;
import dev.nestedvm.kernel.fs.MetadataCalls;
import dev.nestedvm.kernel.fs.PathCalls;
import java.io.IOException;

/** Facts about the machine, limits, credentials and scheduling. */
public final class SystemCalls {
  private static final String[] UTSNAME = {"Linux", "nestedvm", "6.1.0", "#1", "mips", "(none)"};
  private static final int UTSNAME_FIELD = 65;
  private static final int RLIMIT_STACK = 3;
  private static final int RLIMIT_CORE = 4;
  private static final int RLIMIT_NOFILE = 5;
  private static final int RLIMIT_AS = 6;
  private static final int RLIMIT_NPROC = 8;
  private static final int RLIMIT_COUNT = 16;
  private static final int PR_SET_NAME = 15;
  private static final int PR_GET_NAME = 16;
  private static final int AT_EMPTY_PATH = 0x1000;

  private SystemCalls() {}

  public static int serve(Call call) throws IOException {
    switch (call.name) {
      case "uname":
        call.clear(call.a0, UTSNAME.length * UTSNAME_FIELD);
        for (int i = 0; i < UTSNAME.length; i++) {
          call.putString(call.a0 + i * UTSNAME_FIELD, UTSNAME[i]);
        }
        return 0;
      case "sysinfo":
        return describeSystem(call);
      case "getrandom":
        Errno.requireFlags(call.a2, 7);
        return call.a1 == 0
            ? 0
            : Entropy.fill(call.memory.bytes(), call.memory.index(call.a0, call.a1), call.a1);
      case "getrlimit":
        call.putInts(
            call.a1, narrow(limit(call, call.a0, false)), narrow(limit(call, call.a0, true)));
        return 0;
      case "setrlimit":
        return setLimit(call, call.a0, widen(call, call.a1), widen(call, call.a1 + 4));
      case "prlimit64":
        return exchangeLimit(call);
      case "getuid", "geteuid":
        return HostUser.UID;
      case "getgid", "getegid":
        return HostUser.GID;
      case "getresuid", "getresgid":
        for (int i = 0; i < 3; i++) {
          call.memory.putInt(call.arg(i), ownId(call));
        }
        return 0;
      case "setuid", "setgid":
        return keepIds(call, 1);
      case "setreuid", "setregid":
        return keepIds(call, 2);
      case "setresuid", "setresgid":
        return keepIds(call, 3);
      case "getgroups", "sched_getscheduler", "sched_get_priority_max", "sched_get_priority_min":
        return 0;
      case "sched_getparam":
        call.memory.putInt(call.a1, 0);
        return 0;
      case "sched_setscheduler":
        return call.a1 == 0 && call.memory.getInt(call.a2) == 0 ? 0 : -EPERM;
      case "sched_getaffinity":
        Errno.require(call.a1 >= 4, EINVAL);
        call.memory.putInt(call.a2, 1);
        return 4;
      case "sched_setaffinity":
        return call.a1 >= 4 && (call.memory.getInt(call.a2) & 1) != 0 ? 0 : -EINVAL;
      case "getcpu":
        for (int i = 0; i < 2; i++) {
          if (call.arg(i) != 0) {
            call.memory.putInt(call.arg(i), 0);
          }
        }
        return 0;
      case "getpriority":
        return 20;
      case "setpriority":
        return call.a2 >= 0 ? 0 : -EACCES;
      case "prctl":
        return controlProcess(call);
      case "readlink":
        // glibc's start-up makes this call and the next, which must not cost it the file tree.
        return call.task.instance.settings.hostFiles
                && call.string(call.a0).equals("/proc/self/exe")
            ? call.putTruncated(call.a1, call.a2, call.process.executable.path)
            : PathCalls.serve(call);
      case "statx":
        if (call.a0 < 0 || (call.a2 & AT_EMPTY_PATH) == 0 || call.memory.getByte(call.a1) != 0) {
          return MetadataCalls.serve(call);
        }
        call.file(call.a0).stat().putStatx(call, call.arg(4));
        return 0;
      default:
        throw call.unserved();
    }
  }

  private static int describeSystem(Call call) {
    long bytes = Math.min(call.task.instance.memory.limit, Runtime.getRuntime().maxMemory());
    int total = (int) Math.min(bytes, Integer.MAX_VALUE);
    int free = Math.max(0, total - call.memory.bytes().length);
    call.clear(call.a0, 64);
    call.putInts(call.a0, (int) (Clocks.monotonic() / Clocks.SECOND), 0, 0, 0, total, free);
    call.memory.putShort(call.a0 + 40, (short) call.task.instance.processes.size());
    call.memory.putInt(call.a0 + 52, 1);
    return 0;
  }

  private static int ownId(Call call) {
    return call.name.endsWith("uid") ? HostUser.UID : HostUser.GID;
  }

  private static int keepIds(Call call, int count) {
    for (int i = 0; i < count; i++) {
      Errno.require(call.arg(i) == -1 || call.arg(i) == ownId(call), EPERM);
    }
    return 0;
  }

  private static int controlProcess(Call call) {
    if (call.a0 == PR_SET_NAME) {
      call.task.rename(call.string(call.a1));
    } else {
      Errno.require(call.a0 == PR_GET_NAME, EINVAL);
      call.clear(call.a1, 16);
      call.putTruncated(call.a1, 15, call.task.name);
    }
    return 0;
  }

  /** A resource limit; Long.MAX_VALUE is infinity. */
  private static long limit(Call call, int resource, boolean hard) {
    Errno.require(resource >= 0 && resource < RLIMIT_COUNT, EINVAL);
    Instance instance = call.task.instance;
    return switch (resource) {
      case RLIMIT_STACK ->
          hard || call.process.stackLimit == 0 ? instance.stackSize : call.process.stackLimit;
      case RLIMIT_CORE -> 0;
      case RLIMIT_NOFILE ->
          hard ? call.process.descriptors.hardLimit : call.process.descriptors.limit;
      case RLIMIT_AS -> instance.settings.memoryLimit;
      case RLIMIT_NPROC -> instance.settings.maxProcesses;
      default -> Long.MAX_VALUE;
    };
  }

  private static int narrow(long limit) {
    return (int) Math.min(limit, Integer.MAX_VALUE);
  }

  private static long widen(Call call, int address) {
    int limit = call.memory.getInt(address);
    return limit < 0 || limit == Integer.MAX_VALUE ? Long.MAX_VALUE : limit;
  }

  private static int setLimit(Call call, int resource, long soft, long hard) {
    Errno.require(soft <= hard, EINVAL);
    Errno.require(hard <= limit(call, resource, true), EPERM);
    if (resource == RLIMIT_NOFILE) {
      call.process.descriptors.limit = (int) soft;
      call.process.descriptors.hardLimit = (int) hard;
      return 0;
    } else if (resource == RLIMIT_STACK) {
      call.process.stackLimit = (int) Math.max(1, soft);
      return 0;
    }
    // No other limit could be enforced.
    return soft == limit(call, resource, false) ? 0 : -EPERM;
  }

  private static int exchangeLimit(Call call) {
    Errno.require(call.a0 == 0 || call.a0 == call.process.id, EPERM);
    long[] old = {limit(call, call.a1, false), limit(call, call.a1, true)};
    int result = 0;
    if (call.a2 != 0) {
      long soft = call.memory.getLong(call.a2) & Long.MAX_VALUE;
      result = setLimit(call, call.a1, soft, call.memory.getLong(call.a2 + 8) & Long.MAX_VALUE);
    }
    for (int i = 0; i < 2 && call.a3 != 0; i++) {
      call.memory.putLong(call.a3 + 8 * i, old[i] == Long.MAX_VALUE ? -1 : old[i]);
    }
    return result;
  }
}
