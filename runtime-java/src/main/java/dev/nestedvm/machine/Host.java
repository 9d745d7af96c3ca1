package dev.nestedvm.machine;

/** Java code that the guest calls like C functions. */
public interface Host {
  /**
   * Runs the Java function at an address, if there is one. It takes o32 arguments from {@link
   * Cpu#r}, {@link Cpu#f} and the stack, and leaves results in r2, r3 and f0-f3. It may {@link
   * Cpu#call} the guest, and what it throws passes through the guest's frames unchanged.
   *
   * @return false, with nothing changed, if the address is not this host's
   */
  boolean call(Cpu cpu, int address);
}
