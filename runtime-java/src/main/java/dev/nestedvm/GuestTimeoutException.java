package dev.nestedvm;

import java.time.Duration;

/** A program, or a call to a library, ran for longer than its configuration allows. */
public final class GuestTimeoutException extends GuestException {
  private static final long serialVersionUID = 1;

  /**
   * Creates the exception.
   *
   * @param limit the time that was allowed
   */
  public GuestTimeoutException(Duration limit) {
    super("the guest was stopped after " + limit.toMillis() + " ms");
  }
}
