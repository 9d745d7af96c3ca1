package dev.nestedvm.machine;

/**
 * An immutable list of the files that were translated when a dynamic linker mapped them. The empty
 * list is null.
 *
 * <p>Each was translated alone, so it cannot know which calls return twice. Its frames are
 * faithful, and run only under an {@link Activation}, which takes any jump that they do not catch
 * and goes on interpreting there.
 */
public final class MappedCode {
  private final int start;
  private final int end;
  private final Code code;
  private final MappedCode next;

  /** Puts the code for the addresses from {@code start} to {@code end} before a list. */
  public MappedCode(int start, int end, Code code, MappedCode next) {
    this.start = start;
    this.end = end;
    this.code = code;
    this.next = next;
  }

  /** Returns the list without the files that have code in a range. */
  public MappedCode without(int from, int to) {
    MappedCode rest = next == null ? null : next.without(from, to);
    if (start < to && from < end) {
      return rest;
    }
    return rest == next ? this : new MappedCode(start, end, code, rest);
  }

  /** Returns null if the address is in none of the files. */
  Code at(int address) {
    for (MappedCode file = this; file != null; file = file.next) {
      if (address >= file.start && address < file.end) {
        return file.code;
      }
    }
    return null;
  }

  /** Like {@link Code#enter}, for a function of any of these files or of the program. */
  boolean enter(Cpu cpu, int address) {
    Code mapped = at(address);
    // A trampoline can call only the code that it was translated with.
    int tailSp = cpu.tailSp;
    cpu.tailSp = 0;
    boolean entered = (mapped != null ? mapped : cpu.code).enter(cpu, address);
    cpu.tailSp = tailSp;
    return entered;
  }
}
