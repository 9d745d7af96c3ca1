package dev.nestedvm;

/**
 * The guest called {@code abort}, as a failed {@code assert} or an uncaught C++ exception does
 * (SIGABRT).
 */
public final class AbortFault extends GuestFault {
  private static final long serialVersionUID = 1;

  /** Creates the fault. */
  public AbortFault() {
    super(6, "the guest called abort");
  }
}
