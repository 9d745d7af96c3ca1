package dev.nestedvm;

/** The guest read, wrote or called through a null pointer, or one close to null (SIGSEGV). */
public final class NullPointerFault extends MemoryFault {
  private static final long serialVersionUID = 1;

  /**
   * Creates the fault.
   *
   * @param address the address that the guest used
   */
  public NullPointerFault(int address) {
    super(String.format("null pointer (address 0x%x)", address), address);
  }
}
