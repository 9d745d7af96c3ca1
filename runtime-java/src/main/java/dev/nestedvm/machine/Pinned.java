package dev.nestedvm.machine;

/**
 * Guest memory as a constant, whose address and length C2 writes into the code. That saves loading
 * them after every call, and the registers that would hold them. See {@link Pin}.
 */
public final class Pinned {
  /** The array. It can never be freed, so a guest has one only if it owns the JVM or asks. */
  public static final byte[] BYTES = Pin.chosen;

  private Pinned() {}
}
