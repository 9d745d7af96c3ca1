package dev.nestedvm.kernel.memory;

import dev.nestedvm.kernel.Instance;
import dev.nestedvm.kernel.fs.RegularFile;
import dev.nestedvm.machine.Memory;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;

/**
 * One process's copy of part of a {@link SharedFile}. Its stores are found by comparing it with a
 * twin, which holds what it last had in common with the file. The file's monitor guards it.
 */
final class Mapping {
  private static final int PAGE = AddressSpace.PAGE;

  final Instance instance;
  final Memory memory;
  final RegularFile file;
  final int start;
  final int size;
  final long offset;

  /** The pages that others have changed in the file. */
  final BitSet stale = new BitSet();

  SharedFile shared;

  /** Null while the mapping is read-only. */
  byte[] twin;

  /** The last failure to read or write the file, which msync(2) reports. */
  IOException error;

  Mapping(Instance instance, Memory memory, RegularFile file, int start, int size, long offset) {
    this.instance = instance;
    this.memory = memory;
    this.file = file;
    this.start = start;
    this.size = size;
    this.offset = offset;
  }

  int end() {
    return start + size;
  }

  /** The first of the mapping's pages that a range of the file from {@code position} touches. */
  private int pageFrom(long position) {
    return (int) (Math.min(Math.max(position - offset, 0), size) / PAGE);
  }

  private int pageUpTo(long position) {
    return pageFrom(Math.min(position, offset + size) + PAGE - 1);
  }

  void invalidate(long from, long to) {
    stale.set(pageFrom(from), Math.max(pageFrom(from), pageUpTo(to)));
  }

  /** Writes the stores in a range of the file to it. The process may be running meanwhile. */
  void publish(long from, long to) {
    int end = twin == null ? 0 : pageUpTo(to) * PAGE;
    int index = start - memory.base();
    for (int at = pageFrom(from) * PAGE; at < end; at += PAGE) {
      int same = Arrays.mismatch(memory.bytes(), index + at, index + end, twin, at, end);
      if (same < 0) {
        break;
      }
      at += same / PAGE * PAGE;
      try {
        publishPage(at);
      } catch (IOException e) {
        error = e;
      }
    }
  }

  private void publishPage(int at) throws IOException {
    byte[] mine = memory.getBytes(start + at, PAGE);
    byte[] merged = mine;
    if (stale.get(at / PAGE)) {
      merged = loadPage(at);
      for (int i = 0; i < PAGE; i++) {
        merged[i] = mine[i] != twin[at + i] ? mine[i] : merged[i];
      }
    }
    // Stores past the end of the file go nowhere.
    int length = (int) Math.max(0, Math.min(PAGE, file.size() - offset - at));
    int done = 0;
    while (done < length) {
      done += file.store(offset + at + done, merged, done, length - done);
    }
    System.arraycopy(mine, 0, twin, at, PAGE);
    shared.changed(this, offset + at, offset + at + PAGE);
  }

  private byte[] loadPage(int at) throws IOException {
    byte[] page = new byte[PAGE];
    file.load(offset + at, page, 0, PAGE);
    return page;
  }

  /** Takes in what others have changed. Only the process's own running task may call this. */
  void refresh() {
    for (int page = stale.nextSetBit(0); page >= 0; page = stale.nextSetBit(page + 1)) {
      int at = page * PAGE;
      publish(offset + at, offset + at + PAGE);
      try {
        byte[] current = loadPage(at);
        memory.put(start + at, current);
        if (twin != null) {
          System.arraycopy(current, 0, twin, at, PAGE);
        }
      } catch (IOException e) {
        error = e;
      }
    }
    stale.clear();
  }
}
