package dev.nestedvm;

/** The guest ran into a word that is not a user-mode MIPS32r2 instruction (SIGILL). */
public final class IllegalInstructionFault extends GuestFault {
  private static final long serialVersionUID = 1;

  /**
   * Creates the fault.
   *
   * @param pc the address of the word
   */
  public IllegalInstructionFault(int pc) {
    super(4, String.format("illegal instruction at 0x%08x", pc));
  }
}
