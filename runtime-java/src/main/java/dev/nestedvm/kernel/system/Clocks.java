package dev.nestedvm.kernel.system;

import static dev.nestedvm.kernel.Errno.EINVAL;

import dev.nestedvm.kernel.Call;
import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.Task;
import java.time.Instant;

/** The clocks, in nanoseconds, and the layouts of times in guest memory. */
public final class Clocks {
  public static final long SECOND = 1_000_000_000;
  public static final int REALTIME = 0;
  public static final int MONOTONIC = 1;

  private static final int PROCESS_CPUTIME = 2;
  private static final int THREAD_CPUTIME = 3;
  private static final int MONOTONIC_RAW = 4;
  private static final int REALTIME_COARSE = 5;
  private static final int MONOTONIC_COARSE = 6;
  private static final int BOOTTIME = 7;

  /** Java's own origin may lie in the future, and programs expect a positive time. */
  private static final long ORIGIN = Math.min(0, System.nanoTime() - SECOND);

  private Clocks() {}

  public static long monotonic() {
    return System.nanoTime() - ORIGIN;
  }

  public static long realtime() {
    Instant now = Instant.now();
    return now.getEpochSecond() * SECOND + now.getNano();
  }

  /** The time on a clock of clock_gettime(2). */
  public static long read(Task task, int clock) {
    return switch (clock) {
      case REALTIME, REALTIME_COARSE -> realtime();
      case MONOTONIC, MONOTONIC_RAW, MONOTONIC_COARSE, BOOTTIME -> monotonic();
      case PROCESS_CPUTIME -> task.process.runTime();
      case THREAD_CPUTIME -> task.runTime();
      default -> readEncoded(task, clock);
    };
  }

  /** The clocks of clock_getcpuclockid(3) and pthread_getcpuclockid(3). */
  private static long readEncoded(Task task, int clock) {
    int id = ~(clock >> 3);
    boolean ofThread = (clock & 4) != 0;
    if (clock < 0 && !ofThread && (id == 0 || id == task.process.id)) {
      return task.process.runTime();
    }
    for (Task other : task.process.tasks) {
      if (clock < 0 && ofThread && other.id == (id == 0 ? task.id : id)) {
        return other.runTime();
      }
    }
    throw new Errno(EINVAL);
  }

  /** The deadline that is {@code nanos} from now. */
  public static long after(long nanos) {
    long now = monotonic();
    return nanos >= Task.FOREVER - now ? Task.FOREVER : now + nanos;
  }

  /** The deadline at which a clock will show {@code time}. */
  public static long at(Task task, int clock, long time) {
    return after(Math.max(0, time - read(task, clock)));
  }

  /** The time left before a deadline. */
  public static long until(long deadline) {
    return Math.max(0, deadline - monotonic());
  }

  /** The deadline that a relative struct timespec gives; none if its address is null. */
  public static long deadline(Call call, int address) {
    return address == 0 ? Task.FOREVER : after(getTimespec(call, address));
  }

  public static int timespecSize(Call call) {
    return call.time64() ? 16 : 8;
  }

  /** A struct timespec that must not be negative. */
  public static long getTimespec(Call call, int address) {
    return checked(seconds(call, address), nanoseconds(call, address));
  }

  public static long seconds(Call call, int timespec) {
    return call.time64() ? call.memory.getLong(timespec) : call.memory.getInt(timespec);
  }

  /** The upper half of a 64-bit field is padding. */
  public static int nanoseconds(Call call, int timespec) {
    return call.time64()
        ? (int) call.memory.getLong(timespec + 8)
        : call.memory.getInt(timespec + 4);
  }

  public static long getTimeval(Call call, int address) {
    int micros = call.memory.getInt(address + 4);
    Errno.require(micros >= 0, EINVAL);
    return checked(call.memory.getInt(address), 0) + micros * 1000L;
  }

  private static long checked(long seconds, long nanos) {
    Errno.require(seconds >= 0 && nanos >= 0 && nanos < SECOND, EINVAL);
    return seconds >= Long.MAX_VALUE / SECOND ? Long.MAX_VALUE : seconds * SECOND + nanos;
  }

  public static void putTimespec(Call call, int address, long time) {
    if (call.time64()) {
      call.memory.putLong(address, time / SECOND);
      call.memory.putLong(address + 8, time % SECOND);
    } else {
      call.putInts(address, (int) (time / SECOND), (int) (time % SECOND));
    }
  }

  public static void putTimeval(Call call, int address, long time) {
    call.putInts(address, (int) (time / SECOND), (int) (time % SECOND / 1000));
  }

  /** Stores a struct rusage in which all the time is the user's. */
  public static void putUsage(Call call, int address, long time) {
    call.clear(address, 72);
    putTimeval(call, address, time);
  }
}
