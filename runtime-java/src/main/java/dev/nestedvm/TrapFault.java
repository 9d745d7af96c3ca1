package dev.nestedvm;

/** The guest executed a trap or break instruction, as {@code __builtin_trap} does (SIGTRAP). */
public final class TrapFault extends GuestFault {
  private static final long serialVersionUID = 1;

  /**
   * Creates the fault.
   *
   * @param pc the address of the instruction
   * @param code the code in the instruction
   */
  public TrapFault(int pc, int code) {
    super(5, String.format("trap with code %d at 0x%08x", code, pc));
  }
}
