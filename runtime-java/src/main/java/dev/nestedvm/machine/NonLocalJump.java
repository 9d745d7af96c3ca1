package dev.nestedvm.machine;

/**
 * Unwinds the Java stack for {@code longjmp}, a C++ exception or a context switch. The destination
 * is in the {@link Cpu}, which reuses one instance. Java code between guest frames must let it
 * pass.
 */
public final class NonLocalJump extends RuntimeException {
  private static final long serialVersionUID = 1;

  private NonLocalJump() {
    super("a non-local jump of the guest; do not catch it", null, false, false);
  }

  /** Typed as {@code RuntimeException}, so that verifying the caller does not load this class. */
  static RuntimeException create() {
    return new NonLocalJump();
  }
}
