package dev.nestedvm;

/** A guest was stopped, or ended when it should have returned. A crash is a {@link GuestFault}. */
public class GuestException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /**
   * Creates the exception.
   *
   * @param message what became of the guest
   */
  public GuestException(String message) {
    super(message);
  }
}
