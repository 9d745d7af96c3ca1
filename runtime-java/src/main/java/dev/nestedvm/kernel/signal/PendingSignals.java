package dev.nestedvm.kernel.signal;

import static dev.nestedvm.kernel.signal.Signal.SIGRTMIN;

import java.util.ArrayDeque;
import java.util.TreeMap;

/** The signals that wait for a thread or a process. */
final class PendingSignals {
  private static final int LONGEST_QUEUE = 4096;

  private final TreeMap<Integer, ArrayDeque<SignalInfo>> byNumber = new TreeMap<>();

  /** Real-time signals queue up to a limit, past which this returns false. The others merge. */
  boolean add(SignalInfo info) {
    ArrayDeque<SignalInfo> queue = byNumber.get(info.number);
    if (queue == null) {
      queue = new ArrayDeque<>();
      byNumber.put(info.number, queue);
    } else if (info.number < SIGRTMIN) {
      return true;
    }
    return queue.size() < LONGEST_QUEUE && queue.add(info);
  }

  /** The lowest pending signal in a set, or null. */
  SignalInfo peek(SignalSet among) {
    for (ArrayDeque<SignalInfo> queue : byNumber.values()) {
      if (among.contains(queue.peek().number)) {
        return queue.peek();
      }
    }
    return null;
  }

  boolean contains(SignalInfo info) {
    return byNumber.containsKey(info.number) && byNumber.get(info.number).contains(info);
  }

  boolean remove(SignalInfo info) {
    ArrayDeque<SignalInfo> queue = byNumber.get(info.number);
    boolean removed = queue != null && queue.remove(info);
    if (removed && queue.isEmpty()) {
      discard(info.number);
    }
    return removed;
  }

  void discard(int signal) {
    byNumber.remove(signal);
  }

  SignalSet numbers() {
    SignalSet set = SignalSet.EMPTY;
    for (int signal : byNumber.keySet()) {
      set = set.plus(SignalSet.of(signal));
    }
    return set;
  }
}
