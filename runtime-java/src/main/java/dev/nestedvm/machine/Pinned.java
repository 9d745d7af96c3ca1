package dev.nestedvm.machine;

/**
 * Guest memory as a constant, whose address and length C2 writes into the code. That saves loading
 * them after every call, and the registers that would hold them. See {@link Pin}.
 */
public final class Pinned {
  /** The array. It can never be freed, so only a program that owns the JVM has one. */
  public static final byte[] BYTES = Pin.chosen;

  private Pinned() {}
}
