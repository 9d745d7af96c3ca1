package dev.nestedvm;

/** The guest divided an integer by zero (SIGFPE). */
public final class DivisionByZeroFault extends ArithmeticFault {
  private static final long serialVersionUID = 1;

  /**
   * Creates the fault.
   *
   * @param pc the address of the instruction that noticed
   */
  public DivisionByZeroFault(int pc) {
    super(String.format("integer division by zero at 0x%08x", pc));
  }
}
