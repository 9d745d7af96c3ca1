package dev.nestedvm;

import java.util.OptionalInt;

/** The guest used an address outside its memory (SIGSEGV). */
public class MemoryFault extends GuestFault {
  private static final long serialVersionUID = 1;

  /** The address, or null if it is unknown. */
  private final Integer address;

  /** Creates a fault whose address is unknown. */
  public MemoryFault() {
    this("access outside guest memory", null);
  }

  /**
   * Creates the fault.
   *
   * @param address the address that the guest used
   */
  public MemoryFault(int address) {
    this(String.format("address 0x%08x is outside guest memory", address), address);
  }

  MemoryFault(String message, Integer address) {
    super(11, message);
    this.address = address;
  }

  /**
   * {@return the address that the guest used} It is empty once one place has faulted so often that
   * the JVM stops recording details ({@code -XX:-OmitStackTraceInFastThrow} keeps them).
   */
  public final OptionalInt address() {
    return address == null ? OptionalInt.empty() : OptionalInt.of(address);
  }
}
