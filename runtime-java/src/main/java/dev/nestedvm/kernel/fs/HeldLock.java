package dev.nestedvm.kernel.fs;

import dev.nestedvm.kernel.io.OpenFile;

/** A lock on a range of a file, held or wanted. */
final class HeldLock {
  /** The end of a lock that runs to the end of the file, however it grows. */
  static final long FILE_END = Long.MAX_VALUE - 2;

  /** A process, an open file or a mapping. */
  final Object owner;

  final long start;
  final long end;
  final boolean exclusive;

  /** Guests in this JVM ignore it: it only keeps other processes from a mapped file. */
  boolean forMapping;

  /** Through what to take the host's lock, or null if none is needed. */
  Contents contents;

  /** It differs from {@link #exclusive} where the file is not open in the mode that Java needs. */
  boolean exclusiveOnHost;

  HeldLock(Object owner, long start, long end, boolean exclusive) {
    this.owner = owner;
    this.start = start;
    this.end = end;
    this.exclusive = exclusive;
  }

  /** Has the lock shown to the host's other processes, if they can see the file. */
  HeldLock through(OpenFile open) {
    if (open instanceof RegularFile file && file.contents.lockable()) {
      Contents writable = exclusive || !file.readable() ? file.writableContents() : null;
      exclusiveOnHost = writable != null;
      contents = exclusiveOnHost ? writable : file.contents;
    }
    return this;
  }

  /** The same lock on another range. */
  HeldLock on(long newStart, long newEnd) {
    HeldLock other = new HeldLock(owner, newStart, newEnd, exclusive);
    other.forMapping = forMapping;
    other.contents = contents;
    other.exclusiveOnHost = exclusiveOnHost;
    return other;
  }

  boolean overlaps(long from, long to) {
    return start < to && from < end;
  }

  boolean isOnHost(long from, long to) {
    return contents != null && overlaps(from, to);
  }

  boolean conflictsWith(HeldLock other) {
    return owner != other.owner
        && !forMapping
        && !other.forMapping
        && (exclusive || other.exclusive)
        && overlaps(other.start, other.end);
  }
}
