package dev.nestedvm;

/** The guest ran out of its own stack, or of the Java stack that it runs on (SIGSEGV). */
public final class StackOverflowFault extends GuestFault {
  private static final long serialVersionUID = 1;

  /**
   * Creates the fault.
   *
   * @param message which stack ran out
   */
  public StackOverflowFault(String message) {
    super(11, message);
  }
}
