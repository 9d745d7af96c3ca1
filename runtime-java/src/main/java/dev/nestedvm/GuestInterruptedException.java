package dev.nestedvm;

/** The thread that was calling a library was interrupted. Its interrupt flag is still set. */
public final class GuestInterruptedException extends GuestException {
  private static final long serialVersionUID = 1;

  /** Creates the exception. */
  public GuestInterruptedException() {
    super("the calling thread was interrupted");
  }
}
