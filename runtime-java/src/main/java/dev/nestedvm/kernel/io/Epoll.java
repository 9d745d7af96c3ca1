package dev.nestedvm.kernel.io;

import static dev.nestedvm.kernel.Errno.EEXIST;
import static dev.nestedvm.kernel.Errno.EINVAL;
import static dev.nestedvm.kernel.Errno.ELOOP;
import static dev.nestedvm.kernel.Errno.ENOENT;
import static dev.nestedvm.kernel.Errno.EPERM;
import static dev.nestedvm.kernel.io.OpenFlags.O_RDWR;
import static dev.nestedvm.kernel.io.PollEvents.POLLIN;

import dev.nestedvm.kernel.Call;
import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.WaitQueue;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** epoll(7). A wait looks at every file in the set. */
final class Epoll extends OpenFile {
  private static final int ADD = 1;
  private static final int DELETE = 2;
  private static final int MODIFY = 3;
  private static final int EPOLLONESHOT = 1 << 30;
  private static final int EPOLLET = 1 << 31;
  private static final int EVENT_SIZE = 16;
  private static final int DEEPEST_NESTING = 4;

  private final Map<Integer, Interest> interests = new LinkedHashMap<>();
  private final WaitQueue changes = new WaitQueue();

  private static final class Interest {
    OpenFile file;
    int events;
    long data;
    boolean spent;

    /** What an edge-triggered watcher has been told, and the file's activity then. */
    int reported;

    long activity;

    int pending(Task waiter) throws IOException {
      if (spent || !file.isOpen()) {
        return 0;
      }
      boolean edge = (events & EPOLLET) != 0;
      if (edge && activity != file.activity()) {
        activity = file.activity();
        reported = 0;
      }
      int ready = PollCalls.events(file, waiter, events);
      reported &= ready;
      return edge && ready == reported ? 0 : ready;
    }
  }

  Epoll() {
    super(O_RDWR);
  }

  int control(Call call, int operation, int descriptor, int event) throws IOException {
    OpenFile file = call.file(descriptor);
    int type = file.stat().type();
    Errno.require(type != Stat.REGULAR && type != Stat.DIRECTORY, EPERM);
    Errno.require(file != this && operation >= ADD && operation <= MODIFY, EINVAL);
    Interest old = interests.get(descriptor);
    boolean present = old != null && old.file == file;
    Errno.require(present != (operation == ADD), present ? EEXIST : ENOENT);
    if (operation == DELETE) {
      interests.remove(descriptor);
      return 0;
    }
    Errno.require(!(file instanceof Epoll inner && inner.reaches(this, 1)), ELOOP);
    Interest interest = new Interest();
    interest.file = file;
    interest.events = call.memory.getInt(event);
    interest.data = call.memory.getLong(event + 8);
    interests.put(descriptor, interest);
    changes.wakeAll();
    return 0;
  }

  private boolean reaches(Epoll target, int depth) {
    for (Interest interest : interests.values()) {
      if (interest.file instanceof Epoll inner
          && (inner == target || depth == DEEPEST_NESTING || inner.reaches(target, depth + 1))) {
        return true;
      }
    }
    return false;
  }

  /** Stores up to {@code room} events, and returns how many. */
  int collect(Call call, int address, int room) throws IOException {
    changes.add(call.task);
    List<Integer> served = new ArrayList<>();
    for (Map.Entry<Integer, Interest> entry : interests.entrySet()) {
      Interest interest = entry.getValue();
      int ready = served.size() < room ? interest.pending(call.task) : 0;
      if (ready != 0) {
        int event = address + EVENT_SIZE * served.size();
        call.memory.putInt(event, ready);
        call.memory.putLong(event + 8, interest.data);
        interest.reported = ready;
        interest.spent = (interest.events & EPOLLONESHOT) != 0;
        served.add(entry.getKey());
      }
    }
    // Those served go last, so that none starves when there are more events than room.
    for (Integer descriptor : served) {
      interests.put(descriptor, interests.remove(descriptor));
    }
    return served.size();
  }

  @Override
  public int poll(Task waiter, int wanted) throws IOException {
    changes.add(waiter);
    for (Interest interest : interests.values()) {
      if (interest.pending(waiter) != 0) {
        return POLLIN;
      }
    }
    return 0;
  }
}
