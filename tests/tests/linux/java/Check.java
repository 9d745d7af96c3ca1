import dev.nestedvm.GuestConfig;
import dev.nestedvm.GuestProgram;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.Callable;
import nestedvm.probe.Probe;

/** Assertions about the probe program. */
final class Check {
  private Check() {}

  static void equal(Object expected, Object actual) {
    if (!Objects.equals(expected, actual)) {
      throw new AssertionError("expected " + expected + ", got " + actual);
    }
  }

  static void fails(Class<? extends Exception> type, Callable<?> action) {
    try {
      equal(type, action.call());
    } catch (Exception e) {
      if (!type.isInstance(e)) {
        throw new AssertionError("expected " + type, e);
      }
    }
  }

  /** Runs steps of the form "command -> pattern of its answer" in one instance. */
  static void script(GuestConfig.Builder config, String... steps) throws InterruptedException {
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    String[] commands =
        Arrays.stream(steps).map(step -> step.split(" -> ")[0]).toArray(String[]::new);
    try (GuestProgram program =
        Probe.start(config.build().toBuilder().stdout(output).build(), commands)) {
      equal(0, program.waitFor());
    }
    String[] answers = output.toString(StandardCharsets.UTF_8).split("\n", -1);
    for (int i = 0; i < steps.length; i++) {
      if (!answers[i].matches(steps[i].split(" -> ", -1)[1])) {
        throw new AssertionError(steps[i] + ", but the answer was " + answers[i]);
      }
    }
  }

  /** Starts an instance that carries out some commands, none of which may fail, and stays. */
  static GuestProgram waiting(GuestConfig.Builder config, String... commands) throws IOException {
    String[] all = Arrays.copyOf(commands, commands.length + 1);
    all[commands.length] = "wait";
    GuestProgram program = Probe.start(config.build().toBuilder().pipeStreams().build(), all);
    for (String command : commands) {
      equal(command + ": false", command + ": " + program.inputReader().readLine().startsWith("E"));
    }
    return program;
  }

  static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
