package dev.nestedvm;

/** Trapping integer overflow, division by zero or an enabled floating-point exception (SIGFPE). */
public class ArithmeticFault extends GuestFault {
  private static final long serialVersionUID = 1;

  /**
   * Creates the fault.
   *
   * @param message what the operation ran into
   */
  public ArithmeticFault(String message) {
    super(8, message);
  }
}
