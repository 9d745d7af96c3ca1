package dev.nestedvm.kernel;

import java.util.ArrayList;
import java.util.List;

/**
 * The tasks that wait for something to change. A task joins, tests its condition and then sleeps;
 * any thread may wake it, with or without the instance's lock.
 */
public final class WaitQueue {
  private final List<Task> tasks = new ArrayList<>(2);

  /** Adds a task until its next sleep or its system call ends. Null adds nothing. */
  public synchronized void add(Task task) {
    if (task != null && !tasks.contains(task)) {
      tasks.add(task);
      task.queues.add(this);
    }
  }

  synchronized void remove(Task task) {
    tasks.remove(task);
  }

  public synchronized void wakeAll() {
    for (int i = 0; i < tasks.size(); i++) {
      tasks.get(i).wake();
    }
  }
}
