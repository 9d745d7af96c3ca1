package dev.nestedvm.kernel.memory;

import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;

/** A set of addresses, kept as disjoint half-open ranges. Every operation is logarithmic. */
final class Ranges {
  private final TreeMap<Integer, Integer> endByStart = new TreeMap<>();

  /** Each range as its size above its start. */
  private final TreeSet<Long> bySize = new TreeSet<>();

  void addAll(Ranges other) {
    for (Map.Entry<Integer, Integer> range : other.endByStart.entrySet()) {
      add(range.getKey(), range.getValue());
    }
  }

  void add(int start, int end) {
    Map.Entry<Integer, Integer> touching;
    while ((touching = endByStart.floorEntry(end)) != null && touching.getValue() >= start) {
      start = Math.min(start, touching.getKey());
      end = Math.max(end, touching.getValue());
      delete(touching);
    }
    insert(start, end);
  }

  void remove(int start, int end) {
    Map.Entry<Integer, Integer> last;
    while ((last = endByStart.lowerEntry(end)) != null && last.getValue() > start) {
      delete(last);
      insert(last.getKey(), start);
      insert(end, last.getValue());
    }
  }

  boolean contains(int start, int end) {
    return endBefore(start + 1) >= end;
  }

  boolean overlaps(int start, int end) {
    return endBefore(end) > start;
  }

  /** The end of the last range that starts below {@code address}, or zero. */
  int endBefore(int address) {
    Map.Entry<Integer, Integer> range = endByStart.lowerEntry(address);
    return range == null ? 0 : range.getValue();
  }

  /** The start of the range that ends at {@code end}, or {@code end} if none does. */
  int startOfRangeEndingAt(int end) {
    return endBefore(end) == end ? endByStart.lowerKey(end) : end;
  }

  /** The start of the smallest range that has {@code size} addresses, or -1. */
  int bestFit(int size) {
    Long found = bySize.ceiling((long) size << 32);
    return found == null ? -1 : found.intValue();
  }

  private void insert(int start, int end) {
    if (start < end) {
      endByStart.put(start, end);
      bySize.add((long) (end - start) << 32 | start);
    }
  }

  private void delete(Map.Entry<Integer, Integer> range) {
    endByStart.remove(range.getKey());
    bySize.remove((long) (range.getValue() - range.getKey()) << 32 | range.getKey());
  }
}
