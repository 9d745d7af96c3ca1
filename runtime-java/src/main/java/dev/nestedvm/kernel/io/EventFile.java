package dev.nestedvm.kernel.io;

import static dev.nestedvm.kernel.Errno.EAGAIN;
import static dev.nestedvm.kernel.Errno.EINVAL;
import static dev.nestedvm.kernel.io.OpenFlags.O_NONBLOCK;
import static dev.nestedvm.kernel.io.OpenFlags.O_RDWR;
import static dev.nestedvm.kernel.io.PollEvents.POLLIN;
import static dev.nestedvm.kernel.io.PollEvents.POLLOUT;

import dev.nestedvm.kernel.Call;
import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.WaitQueue;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A 64-bit counter that can be polled: eventfd(2), and the reading half of timerfd_create(2). */
public class EventFile extends OpenFile {
  /** Linux counts to twice this. */
  private static final long MAXIMUM = Long.MAX_VALUE;

  protected long count;
  protected final WaitQueue queue = new WaitQueue();
  private final ByteOrder order;
  private boolean semaphore;

  protected EventFile(Call call, int flags) {
    super(O_RDWR | flags & O_NONBLOCK);
    order = call.memory.bigEndian() ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
  }

  static OpenFile counter(Call call, boolean semaphore) {
    EventFile file = new EventFile(call, call.a1);
    file.count = Integer.toUnsignedLong(call.a0);
    file.semaphore = semaphore;
    return file;
  }

  @Override
  public int read(Task task, byte[] buffer, int offset, int length) {
    Errno.require(length >= Long.BYTES, EINVAL);
    if (count == 0) {
      return -EAGAIN;
    }
    long taken = semaphore ? 1 : count;
    ByteBuffer.wrap(buffer).order(order).putLong(offset, taken);
    count -= taken;
    queue.wakeAll();
    return Long.BYTES;
  }

  @Override
  public int write(Task task, byte[] buffer, int offset, int length) {
    Errno.require(length == Long.BYTES, EINVAL);
    long added = ByteBuffer.wrap(buffer).order(order).getLong(offset);
    Errno.require(added >= 0 && added <= MAXIMUM - count, EINVAL);
    count += added;
    queue.wakeAll();
    return Long.BYTES;
  }

  @Override
  public int poll(Task waiter, int wanted) {
    queue.add(waiter);
    return (count > 0 ? POLLIN : 0) | POLLOUT;
  }
}
