package dev.nestedvm.kernel.memory;

import static dev.nestedvm.kernel.Errno.ENOMEM;

import dev.nestedvm.kernel.Errno;
import dev.nestedvm.machine.Cpu;
import dev.nestedvm.machine.MappedCode;
import dev.nestedvm.machine.Memory;
import java.util.Arrays;
import java.util.List;

/**
 * Who has which part of a process's {@link Memory}. From the bottom up there are the program, a
 * guard zone, the stack, the break, and mappings.
 */
public final class AddressSpace {
  public static final int PAGE = 4096;

  /** Addresses stay positive, and a little clear of overflow. */
  static final int END = 0x7ff00000;

  private static final int GUARD = Cpu.STACK_GUARD;

  /** Kept free above the break, which cannot grow through a mapping. */
  private static final int BREAK_ROOM = 256 << 10;

  /** A copy keeps this much below the stack pointer, for stacks that are local arrays. */
  private static final int STACK_MARGIN = 128 << 10;

  public final Memory memory;
  public final int stackBottom;
  public final int stackTop;

  /** Null unless a loader has translated some of the mappings. */
  public MappedCode mappedCode;

  /** Pages that are PROT_NONE. They are not enforced, but show where a thread's stack ends. */
  final Ranges guards = new Ranges();

  /** Pages that were filled from a file. */
  final Ranges fromFiles = new Ranges();

  private final MemoryPool pool;
  private final Ranges free = new Ranges();
  private SharedMappings shared;
  private int programBreak;
  private int breakLimit;

  /** The end of the highest page in use. All below it counts against the limit. */
  private int top;

  /** Memory from here up has never been used, so is still zero. */
  private int untouched;

  private int users;

  /** Makes room for a program that spans {@code base} to {@code imageEnd}; all of that is zero. */
  public static AddressSpace create(
      MemoryPool pool, int base, int imageEnd, int stackSize, boolean bigEndian) {
    long stackBottom = pageUp(imageEnd) + GUARD;
    long stackTop = stackBottom + pageUp(stackSize);
    Errno.require(stackTop < END - BREAK_ROOM, ENOMEM);
    AddressSpace space =
        new AddressSpace(pool, base, (int) stackBottom, (int) stackTop, (int) stackTop, bigEndian);
    space.free.add(space.stackTop, END);
    space.zero(base, (int) stackBottom - GUARD);
    space.zero((int) Math.max(stackBottom, stackTop - GUARD), (int) stackTop);
    space.untouched = Math.max(space.untouched, space.top);
    space.moveBreakLimit(space.stackTop + BREAK_ROOM);
    return space;
  }

  private AddressSpace(
      MemoryPool pool, int base, int stackBottom, int stackTop, int top, boolean bigEndian) {
    this.pool = pool;
    this.stackBottom = stackBottom;
    this.stackTop = stackTop;
    this.top = top;
    programBreak = stackTop;
    breakLimit = stackTop;
    Errno.require(pool.charge(top - base), ENOMEM);
    byte[] array = pool.reuse(top - base);
    untouched = array == null ? base : base + array.length;
    if (array == null) {
      try {
        int room = top == stackTop ? 2 * BREAK_ROOM : BREAK_ROOM;
        array = new byte[(int) Math.min(Math.min((long) top + room, END) - base, pool.limit)];
      } catch (OutOfMemoryError e) {
        pool.charge(base - top);
        throw new Errno(ENOMEM);
      }
    }
    memory = Memory.ofGuest(base, array, bigEndian);
  }

  /** The address space of a child whose only thread has the stack pointer {@code sp}. */
  public AddressSpace copy(MemoryPool into, int sp) {
    int base = memory.base();
    AddressSpace copy =
        new AddressSpace(into, base, stackBottom, stackTop, top, memory.bigEndian());
    boolean onStack = sp >= stackBottom && sp <= stackTop;
    int live = onStack ? Math.max(stackBottom, sp - STACK_MARGIN) : stackBottom;
    copy.memory.put(base, memory.bytes(), 0, stackBottom - GUARD - base);
    copy.memory.put(live, memory.bytes(), live - base, top - live);
    copy.untouched = Math.max(copy.untouched, top);
    copy.programBreak = programBreak;
    copy.breakLimit = breakLimit;
    copy.mappedCode = mappedCode;
    copy.free.addAll(free);
    copy.guards.addAll(guards);
    copy.fromFiles.addAll(fromFiles);
    if (shared != null) {
      copy.shared().inherit(shared);
    }
    return copy;
  }

  /** The bytes up to the end of the highest page in use. Another thread may see an old value. */
  public int used() {
    return top - memory.base();
  }

  /** The largest array that it could use. */
  public int largestArray() {
    return (int) Math.min(END - memory.base(), pool.limit);
  }

  /** See {@link Memory#pin}. The caller must be where memory could grow. */
  public void pin(byte[] array) {
    memory.pin(array, used());
  }

  public static long pageUp(int size) {
    return (Integer.toUnsignedLong(size) + PAGE - 1) & -PAGE;
  }

  /** The bytes that count against the memory limit. */
  public int size() {
    return top - memory.base();
  }

  /** Adds a task's processor. */
  public void join(Cpu cpu) {
    users++;
    memory.attach(cpu);
  }

  /** Removes a task's processor, and frees the memory after the last. */
  public void leave(Cpu cpu) {
    if (--users == 0) {
      discard();
    }
    memory.detach(cpu);
  }

  /** Frees memory that no task uses. */
  public void discard() {
    if (shared != null) {
      shared.unmap(0, END);
    }
    pool.charge(memory.base() - top);
    pool.recycle(memory.release());
  }

  SharedMappings shared() {
    if (shared == null) {
      shared = new SharedMappings(memory);
    }
    return shared;
  }

  public boolean sharesMemory() {
    return shared != null && !shared.isEmpty();
  }

  /**
   * Exchanges stores with the other users of shared mappings.
   *
   * @param handingOver whether other processes of the instance are about to run
   */
  public void exchange(boolean handingOver) {
    if (shared != null) {
      shared.exchange(handingOver);
    }
  }

  /** Writes every store to a shared mapping to its file. */
  public void publish() {
    if (shared != null) {
      shared.publish();
    }
  }

  /** Takes in what others have stored to shared mappings. */
  public void refresh() {
    if (shared != null) {
      shared.refresh();
    }
  }

  /** What identifies the word at an address to every process that can see it. */
  public Object identify(int address) {
    Object inFile = shared == null ? null : shared.identify(address);
    return inFile != null ? inFile : List.of(this, address);
  }

  /** The lowest address of the thread stack that {@code sp} is in, or zero if that is unknown. */
  public int stackBottom(int sp) {
    return sp >= stackBottom && sp <= stackTop ? stackBottom : guards.endBefore(sp);
  }

  /** Whether {@code sp} is at or past the end of the stack that it belongs to. */
  public boolean isExhaustedStack(int sp) {
    return (sp >= stackBottom - GUARD && sp < stackBottom + PAGE) || guards.overlaps(sp - PAGE, sp);
  }

  /** Moves the break if it can, and returns where it is. */
  int moveBreak(int wanted) {
    if (wanted < stackTop || wanted > END - BREAK_ROOM) {
      return programBreak;
    }
    int needed = (int) pageUp(wanted);
    if (needed > breakLimit) {
      if (!moveBreakLimit(needed + BREAK_ROOM) && !moveBreakLimit(needed)) {
        return programBreak;
      }
    } else if (wanted < programBreak) {
      memory.fill(needed, (int) pageUp(programBreak) - needed, (byte) 0);
      moveBreakLimit(Math.min(breakLimit, needed + BREAK_ROOM));
    }
    programBreak = wanted;
    return wanted;
  }

  private boolean moveBreakLimit(int limit) {
    if (limit < breakLimit) {
      unmap(limit, breakLimit);
    } else if (limit > breakLimit && !(isFree(breakLimit, limit) && claim(breakLimit, limit))) {
      return false;
    }
    breakLimit = limit;
    return true;
  }

  /** Finds and claims zeroed pages; ENOMEM if there are none. */
  public int allocate(int size) {
    int start = free.bestFit(size);
    Errno.require(start >= 0 && claim(start, start + size), ENOMEM);
    return start;
  }

  /** Claims and zeroes the given pages, whatever was there. False if there is no room. */
  boolean claim(int start, int end) {
    if (end > top) {
      int base = memory.base();
      if (!pool.charge(end - top)) {
        return false;
      } else if (!memory.grow(end - base, largestArray(), top - base)) {
        pool.charge(top - end);
        return false;
      }
      top = end;
    }
    forget(start, end);
    free.remove(start, end);
    zero(start, end);
    untouched = Math.max(untouched, end);
    return true;
  }

  void unmap(int start, int end) {
    forget(start, end);
    if (end > stackTop) {
      free.add(Math.max(start, stackTop), end);
      int lowered = free.startOfRangeEndingAt(END);
      pool.charge(lowered - top);
      top = lowered;
    }
  }

  private void forget(int start, int end) {
    if (shared != null) {
      shared.unmap(start, end);
    }
    guards.remove(start, end);
    fromFiles.remove(start, end);
    forgetCode(start, end);
  }

  void forgetCode(int start, int end) {
    if (mappedCode != null) {
      mappedCode = mappedCode.without(start, end);
    }
  }

  /** Whether a part of a file is mapped at an address, and unchanged. */
  public boolean holds(int address, byte[] file, int offset, int length) {
    int at = address - memory.base();
    return isMapped(address, address + length)
        && Arrays.equals(memory.bytes(), at, at + length, file, offset, offset + length);
  }

  private void zero(int start, int end) {
    if (start < untouched) {
      memory.fill(start, Math.min(end, untouched) - start, (byte) 0);
    }
  }

  /** Whether the page at an address was filled from a file, and is still mapped. */
  public boolean holdsFile(int address) {
    return fromFiles.overlaps(address, address + PAGE);
  }

  boolean isFree(int start, int end) {
    return free.contains(start, end);
  }

  boolean isMapped(int start, int end) {
    boolean inGuard = start < stackBottom && end > stackBottom - GUARD;
    return start >= memory.base() && !inGuard && !free.overlaps(start, end);
  }
}
