import dev.nestedvm.GuestConfig;
import dev.nestedvm.GuestProgram;
import dev.nestedvm.machine.Pin;

/** Starts a program with pinned memory, and another while it runs. Prints the output of each. */
final class TwoPinned {
  private TwoPinned() {}

  public static void main(String[] args) throws Exception {
    GuestConfig config =
        GuestConfig.isolated().toBuilder().pipeStreams().pinMemory(32 << 20).build();
    try (GuestProgram first = GuestProgram.start(Guest.code(), config)) {
      System.out.write(first.getInputStream().read());
      boolean wasPinned = Pin.STATE.getTarget() != Pin.LOOSE;
      try (GuestProgram second = GuestProgram.start(Guest.code(), config)) {
        if (!wasPinned || Pin.STATE.getTarget() != Pin.LOOSE) {
          throw new AssertionError("pinned at first: " + wasPinned);
        }
        first.getInputStream().transferTo(System.out);
        second.getInputStream().transferTo(System.out);
      }
    }
    System.out.flush();
  }
}
