import dev.nestedvm.GuestConfig;
import dev.nestedvm.GuestProgram;
import java.nio.file.Path;
import nestedvm.bank.Bank;

/** Runs two writers and a reader on one database at once, each in an instance of its own. */
final class TwoBanks {
  private TwoBanks() {}

  public static void main(String[] args) throws Exception {
    GuestConfig config =
        GuestConfig.isolated().toBuilder()
            .mount("/data", Path.of(args[0]))
            .stderr(System.err)
            .build();
    GuestConfig piped = config.toBuilder().pipeStreams().build();
    try (GuestProgram first = Bank.start(config, "/data/bank.db", args[1]);
        GuestProgram second = Bank.start(config, "/data/bank.db", args[1]);
        GuestProgram reader = Bank.start(piped, "/data/bank.db")) {
      do {
        reader.outputWriter().append("select sum(balance) from accounts\n").flush();
        String total = reader.inputReader().readLine();
        if (!total.equals("5000") && !total.equals("busy")) {
          throw new AssertionError("a reader saw " + total);
        }
        Thread.sleep(2);
      } while (first.isAlive() || second.isAlive());
      System.out.println(first.waitFor() + " " + second.waitFor());
    }
  }
}
