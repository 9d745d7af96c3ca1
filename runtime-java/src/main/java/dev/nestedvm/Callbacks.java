package dev.nestedvm;

import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/**
 * The Java functions that C has been given pointers to, at addresses above all guest memory.
 *
 * <p>C never says when it has finished with one, so they are collected conservatively: between
 * calls, a function whose address appears nowhere in guest memory cannot be called again.
 */
final class Callbacks {
  private static final int FIRST_ADDRESS = 0xca000000;

  /** So that all addresses have the same top byte. */
  private static final int CAPACITY = 1 << 22;

  /** A collection is put off until the new functions pay for scanning this much each. */
  private static final int BYTES_PER_FUNCTION = 256;

  private final Map<Entry, Integer> slots = new HashMap<>();
  private Entry[] entries = new Entry[0];
  private int firstFree;
  private int survivors;

  /** How many were added since the last collection. */
  private int added;

  Callbacks() {}

  Callbacks(Callbacks original) {
    slots.putAll(original.slots);
    entries = original.entries.clone();
  }

  /** Returns the function at an address, or null. */
  Entry find(int address) {
    // Rotating puts a misaligned address far out of range.
    int slot = Integer.rotateRight(address - FIRST_ADDRESS, 2);
    Entry[] table = entries;
    return slot >= 0 && slot < table.length ? table[slot] : null;
  }

  /** Returns what Java passed, if that is what a pointer is to, or else a stub that calls C. */
  Object functionAt(Pointer<?> pointer) {
    Entry entry = find(pointer.address);
    View prototype = pointer.type().prototype;
    return entry != null && entry.stub == prototype ? entry.target : prototype.viewAt(pointer);
  }

  /** One object has one address, so that C can compare it with an earlier one. */
  int addressOf(CType<?> type, Object target) {
    Entry entry = new Entry((Stub) type.prototype, target);
    Integer slot = slots.get(entry);
    if (slot == null) {
      while (firstFree < entries.length && entries[firstFree] != null) {
        firstFree++;
      }
      if (firstFree == CAPACITY) {
        throw new IllegalStateException(
            "C has been given " + CAPACITY + " Java functions that it may still call; reuse them");
      } else if (firstFree == entries.length) {
        entries = Arrays.copyOf(entries, Math.max(16, 2 * firstFree));
      }
      slot = firstFree;
      entries[slot] = entry;
      slots.put(entry, slot);
      added++;
    }
    return FIRST_ADDRESS + 4 * slot;
  }

  boolean isWorthCollecting(byte[] memory) {
    return added > 0
        && added > Math.min(memory.length / BYTES_PER_FUNCTION + survivors, CAPACITY / 4);
  }

  /** No guest code may be running, or an address could be only in a register. */
  void collect(Context context) {
    byte[] memory = context.cpu.mem;
    BitSet found = new BitSet();
    int step = context.bigEndian ? 1 : -1;
    // Packed structs put pointers at any offset.
    for (int top = 3; top < memory.length - 3; top++) {
      if (memory[top] == FIRST_ADDRESS >> 24) {
        int offset = 0;
        for (int i = 1; i <= 3; i++) {
          offset = offset << 8 | memory[top + i * step] & 0xff;
        }
        found.set(offset / 4);
      }
    }
    for (int slot = 0; slot < entries.length; slot++) {
      if (entries[slot] != null && !found.get(slot)) {
        slots.remove(entries[slot]);
        entries[slot] = null;
      }
    }
    firstFree = 0;
    added = 0;
    survivors = slots.size();
  }

  /** A Java object, and the stub of the interface through which C calls it. */
  static final class Entry {
    final Stub stub;
    final Object target;

    Entry(Stub stub, Object target) {
      this.stub = stub;
      this.target = target;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Entry that && stub == that.stub && target == that.target;
    }

    @Override
    public int hashCode() {
      return System.identityHashCode(target);
    }
  }
}
