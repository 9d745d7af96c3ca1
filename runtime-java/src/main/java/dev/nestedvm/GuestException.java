package dev.nestedvm;

/** Guest code ended before it had finished: it crashed, exited or was stopped. */
public abstract class GuestException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /**
   * Creates the exception.
   *
   * @param message what happened to the guest
   */
  protected GuestException(String message) {
    super(message);
  }
}
