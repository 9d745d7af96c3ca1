import dev.nestedvm.GuestConfig;

/** Runs a program as often as the argument says, each time as a new instance. */
final class Repeat {
  private Repeat() {}

  public static void main(String[] args) throws Exception {
    for (int run = 0; run < Integer.parseInt(args[0]); run++) {
      Guest.run(GuestConfig.isolated().toBuilder());
    }
  }
}
