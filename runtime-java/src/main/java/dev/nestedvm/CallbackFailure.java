package dev.nestedvm;

/**
 * Carries a callback's exception through C frames, where an {@link IndexOutOfBoundsException} would
 * be taken for a crash.
 */
final class CallbackFailure extends RuntimeException {
  private static final long serialVersionUID = 1;

  CallbackFailure(Throwable cause) {
    super(null, cause, false, false);
  }

  /** Throws anything as it is: other JVM languages let checked exceptions out of lambdas. */
  @SuppressWarnings("unchecked")
  static <E extends Throwable> RuntimeException rethrow(Throwable thrown) throws E {
    throw (E) thrown;
  }
}
