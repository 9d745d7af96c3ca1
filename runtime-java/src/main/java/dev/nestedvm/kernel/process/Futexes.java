package dev.nestedvm.kernel.process;

import static dev.nestedvm.kernel.Errno.EAGAIN;
import static dev.nestedvm.kernel.Errno.EINTR;
import static dev.nestedvm.kernel.Errno.EINVAL;
import static dev.nestedvm.kernel.Errno.ENOSYS;
import static dev.nestedvm.kernel.Errno.ERESTARTSYS;
import static dev.nestedvm.kernel.Errno.ETIMEDOUT;

import dev.nestedvm.kernel.Call;
import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.memory.AddressSpace;
import dev.nestedvm.kernel.system.Clocks;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** futex(2), less priority inheritance. */
public final class Futexes {
  private static final int WAIT = 0;
  private static final int WAKE = 1;
  private static final int REQUEUE = 3;
  private static final int CMP_REQUEUE = 4;
  private static final int WAIT_BITSET = 9;
  private static final int WAKE_BITSET = 10;
  private static final int PRIVATE = 128;
  private static final int CLOCK_REALTIME = 256;
  private static final int ANY = -1;
  private static final int WAITERS = 0x80000000;
  private static final int OWNER_DIED = 0x40000000;
  private static final int ROBUST_LIST_LIMIT = 2048;

  private final Map<Object, LinkedHashSet<Waiter>> queues = new HashMap<>();

  private static final class Waiter {
    Task task;
    int bits;

    /** Null once it has been woken. */
    Object key;
  }

  int serve(Call call) {
    Errno.require(call.a0 % 4 == 0, EINVAL);
    AddressSpace space = call.process.space;
    Object key = space.identify(call.a0);
    int operation = call.a1 & ~(PRIVATE | CLOCK_REALTIME);
    switch (operation) {
      case WAIT:
        return await(call, key, ANY, Clocks.deadline(call, call.a3));
      case WAIT_BITSET:
        int clock = (call.a1 & CLOCK_REALTIME) != 0 ? Clocks.REALTIME : Clocks.MONOTONIC;
        long deadline =
            call.a3 == 0
                ? Task.FOREVER
                : Clocks.at(call.task, clock, Clocks.getTimespec(call, call.a3));
        return await(call, key, call.arg(5), deadline);
      case WAKE, WAKE_BITSET:
        return wake(key, Math.max(1, call.a2), operation == WAKE ? ANY : call.arg(5));
      case REQUEUE, CMP_REQUEUE:
        if (operation == CMP_REQUEUE && call.memory.getInt(call.a0) != call.arg(5)) {
          return -EAGAIN;
        }
        return wake(key, call.a2, ANY) + requeue(key, space.identify(call.arg(4)), call.a3);
      default:
        return -ENOSYS;
    }
  }

  private int await(Call call, Object key, int bits, long deadline) {
    Errno.require(bits != 0, EINVAL);
    if (call.memory.getInt(call.a0) != call.a2) {
      return -EAGAIN;
    }
    Waiter waiter = new Waiter();
    waiter.task = call.task;
    waiter.bits = bits;
    enqueue(waiter, key);
    try {
      while (waiter.key != null) {
        if (!call.task.sleep(deadline, deadline == Task.FOREVER ? ERESTARTSYS : EINTR)) {
          return -ETIMEDOUT;
        }
      }
      return 0;
    } finally {
      dequeue(waiter);
    }
  }

  private void enqueue(Waiter waiter, Object key) {
    waiter.key = key;
    if (!queues.containsKey(key)) {
      queues.put(key, new LinkedHashSet<>());
    }
    queues.get(key).add(waiter);
  }

  private void dequeue(Waiter waiter) {
    if (waiter.key != null) {
      Set<Waiter> queue = queues.get(waiter.key);
      queue.remove(waiter);
      if (queue.isEmpty()) {
        queues.remove(waiter.key);
      }
      waiter.key = null;
    }
  }

  /** Takes the first waiters off a queue. */
  private List<Waiter> take(Object key, int most, int bits) {
    List<Waiter> taken = new ArrayList<>();
    if (queues.containsKey(key)) {
      for (Iterator<Waiter> all = queues.get(key).iterator();
          all.hasNext() && taken.size() < most; ) {
        Waiter waiter = all.next();
        if ((waiter.bits & bits) != 0 && !waiter.task.isDoomed()) {
          taken.add(waiter);
        }
      }
    }
    for (Waiter waiter : taken) {
      dequeue(waiter);
    }
    return taken;
  }

  private int wake(Object key, int most, int bits) {
    List<Waiter> woken = take(key, most, bits);
    for (Waiter waiter : woken) {
      waiter.task.wake();
    }
    return woken.size();
  }

  private int requeue(Object from, Object to, int most) {
    List<Waiter> moved = take(from, most, ANY);
    for (Waiter waiter : moved) {
      enqueue(waiter, to);
    }
    return moved.size();
  }

  /** Releases the robust mutexes of a task that is ending, and wakes whoever joins it. */
  public void taskEnds(Task task) {
    AddressSpace space = task.process.space;
    try {
      if (task.clearOnExit != 0) {
        space.memory.putInt(task.clearOnExit, 0);
        wake(space.identify(task.clearOnExit), 1, ANY);
      }
      int head = task.robustList;
      int entry = head == 0 ? 0 : space.memory.getInt(head) & ~1;
      for (int i = 0; entry != head && i < ROBUST_LIST_LIMIT; i++) {
        int address = entry + space.memory.getInt(head + 4);
        int word = space.memory.getInt(address);
        if ((word & ~(WAITERS | OWNER_DIED)) == task.id) {
          space.memory.putInt(address, word & WAITERS | OWNER_DIED);
          wake(space.identify(address), 1, ANY);
        }
        entry = space.memory.getInt(entry) & ~1;
      }
    } catch (IndexOutOfBoundsException e) {
      // As on Linux, a bad pointer here has nobody to be reported to.
    }
  }
}
