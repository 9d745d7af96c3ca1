package dev.nestedvm;

/**
 * The guest crashed: under Linux it would have died of a signal. The stack trace names C functions,
 * and files and lines if the program was compiled with {@code -g}.
 */
public abstract class GuestFault extends GuestException {
  private static final long serialVersionUID = 1;

  /** The number of the signal. */
  private final int signal;

  GuestFault(int signal, String message) {
    super(message);
    this.signal = signal;
  }

  /** {@return the number of the signal that Linux would have sent} */
  public final int signal() {
    return signal;
  }

  /** {@return the status that a shell reports for this death: 128 plus the signal} */
  public final int exitStatus() {
    return 128 + signal;
  }
}
