package dev.nestedvm.kernel;

/** Unwinds a task's Java stack once the task has ended or its program has been replaced. */
public final class Unwind extends RuntimeException {
  private static final long serialVersionUID = 1;

  public Unwind() {
    super(null, null, false, false);
  }
}
