package dev.nestedvm.kernel.signal;

import static dev.nestedvm.kernel.Errno.EAGAIN;
import static dev.nestedvm.kernel.Errno.EINVAL;
import static dev.nestedvm.kernel.io.OpenFlags.O_CLOEXEC;
import static dev.nestedvm.kernel.io.OpenFlags.O_NONBLOCK;
import static dev.nestedvm.kernel.io.OpenFlags.O_RDONLY;
import static dev.nestedvm.kernel.io.PollEvents.POLLIN;
import static dev.nestedvm.kernel.signal.Signal.SIGCHLD;

import dev.nestedvm.kernel.Call;
import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.io.OpenFile;
import dev.nestedvm.machine.Memory;

/** signalfd(2). */
final class SignalFile extends OpenFile {
  private SignalSet set;

  private SignalFile(int flags) {
    super(O_RDONLY | flags);
  }

  static int open(Call call, SignalSet set) {
    Errno.requireFlags(call.a3, O_CLOEXEC | O_NONBLOCK);
    OpenFile file = call.a0 == -1 ? new SignalFile(call.a3) : call.file(call.a0);
    Errno.require(file instanceof SignalFile, EINVAL);
    ((SignalFile) file).set = set;
    return call.a0 == -1 ? call.process.descriptors.add(file, call.a3) : call.a0;
  }

  @Override
  public int read(Task task, byte[] buffer, int offset, int length) {
    Errno.require(length >= SignalInfo.SIZE, EINVAL);
    Memory out = new Memory(0, buffer, task.process.space.memory.bigEndian());
    int done = 0;
    SignalInfo info;
    while (length - done >= SignalInfo.SIZE && (info = task.signals().take(set)) != null) {
      int at = offset + done;
      boolean timer = info.code == SignalInfo.TIMER;
      out.fill(at, SignalInfo.SIZE, (byte) 0);
      out.putInt(at, info.number);
      out.putInt(at + 8, info.code);
      out.putInt(at + (timer ? 24 : 12), info.fields[0]);
      out.putInt(at + (timer ? 32 : 16), info.fields[1]);
      out.putInt(at + (info.number == SIGCHLD ? 40 : 44), info.fields[2]);
      done += SignalInfo.SIZE;
    }
    return done > 0 ? done : -EAGAIN;
  }

  @Override
  public int poll(Task waiter, int wanted) {
    waiter.process.signals().arrivals.add(waiter);
    return waiter.signals().peek(set) != null ? POLLIN : 0;
  }
}
