package dev.nestedvm;

/** A library called {@code exit}, or was killed by a signal. */
public final class GuestExitException extends GuestException {
  private static final long serialVersionUID = 1;

  /** The exit status. */
  private final int status;

  /**
   * Creates the exception.
   *
   * @param status the argument of {@code exit}, or 128 plus the signal
   */
  public GuestExitException(int status) {
    super("the guest ended with status " + status);
    this.status = status;
  }

  /** {@return the argument of {@code exit}, or 128 plus the signal} */
  public int status() {
    return status;
  }
}
