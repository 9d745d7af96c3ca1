package dev.nestedvm.kernel;

import static dev.nestedvm.kernel.Errno.EFAULT;
import static dev.nestedvm.kernel.Errno.ENOMEM;
import static dev.nestedvm.kernel.Errno.ENOSYS;
import static dev.nestedvm.kernel.Errno.EOPNOTSUPP;

import dev.nestedvm.kernel.fs.MetadataCalls;
import dev.nestedvm.kernel.fs.PathCalls;
import dev.nestedvm.kernel.io.DescriptorCalls;
import dev.nestedvm.kernel.io.IoCalls;
import dev.nestedvm.kernel.io.PollCalls;
import dev.nestedvm.kernel.memory.MemoryCalls;
import dev.nestedvm.kernel.net.SocketCalls;
import dev.nestedvm.kernel.process.ProcessCalls;
import dev.nestedvm.kernel.process.TaskCalls;
import dev.nestedvm.kernel.signal.SignalCalls;
import dev.nestedvm.kernel.signal.TimerCalls;
import dev.nestedvm.kernel.system.ClockCalls;
import dev.nestedvm.kernel.system.SystemCalls;
import java.io.IOException;

/** A row of the {@link SyscallTable}. */
final class Syscall {
  // Numbers rather than an enum or lambdas, so that a handler's class loads on its first call.
  static final int NONE = 0;
  static final int MEMORY = 1;
  static final int IO = 2;
  static final int POLL = 3;
  static final int PATH = 4;
  static final int METADATA = 5;
  static final int SIGNAL = 6;
  static final int TIMER = 7;
  static final int TASK = 8;
  static final int PROCESS = 9;
  static final int SOCKET = 10;
  static final int CLOCK = 11;
  static final int SYSTEM = 12;
  static final int DESCRIPTOR = 13;

  final String name;
  final int subject;

  /** A letter for each argument: d decimal, x hexadecimal, o octal, s string. */
  final String arguments;

  /** What differs from Linux; empty if nothing does. */
  final String note;

  Syscall(String name, int subject, String arguments, String note) {
    this.name = name;
    this.subject = subject;
    this.arguments = arguments;
    this.note = note;
  }

  String support() {
    return subject == NONE ? "none" : note.isEmpty() ? "full" : "partial";
  }

  /** Runs the handler, and returns its result or a negated error number. */
  int serve(Call call) {
    try {
      return switch (subject) {
        case MEMORY -> MemoryCalls.serve(call);
        case IO -> IoCalls.serve(call);
        case DESCRIPTOR -> DescriptorCalls.serve(call);
        case POLL -> PollCalls.serve(call);
        case PATH -> PathCalls.serve(call);
        case METADATA -> MetadataCalls.serve(call);
        case SIGNAL -> SignalCalls.serve(call);
        case TIMER -> TimerCalls.serve(call);
        case TASK -> TaskCalls.serve(call);
        case PROCESS -> ProcessCalls.serve(call);
        case SOCKET -> SocketCalls.serve(call);
        case CLOCK -> ClockCalls.serve(call);
        case SYSTEM -> SystemCalls.serve(call);
        default -> -ENOSYS;
      };
    } catch (Errno e) {
      return -e.number;
    } catch (IndexOutOfBoundsException e) {
      return -EFAULT;
    } catch (IOException e) {
      return -HostErrors.errno(e);
    } catch (UnsupportedOperationException e) {
      return -EOPNOTSUPP;
    } catch (OutOfMemoryError e) {
      return -ENOMEM;
    }
  }
}
