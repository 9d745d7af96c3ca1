import dev.nestedvm.GuestConfig;
import dev.nestedvm.GuestProgram;
import dev.nestedvm.machine.Code;
import java.io.PrintStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * {@code BatchRunner JAR... -- ARGUMENT...} runs each jar's program. Beside {@code x.jar} it writes
 * {@code x.stdout}, {@code x.stderr} and, last, {@code x.status}.
 */
final class BatchRunner {
  private static final int TIMEOUT_SECONDS = 120;
  private static final int TIMED_OUT = -1;

  private BatchRunner() {}

  public static void main(String[] args) throws Exception {
    List<String> words = List.of(args);
    int separator = words.indexOf("--");
    String[] arguments = words.subList(separator + 1, args.length).toArray(String[]::new);
    for (String jar : words.subList(0, separator)) {
      int status = run(jar, arguments);
      Files.writeString(beside(jar, "status"), Integer.toString(status));
      if (status == TIMED_OUT) {
        // The program may be beyond stopping, so the others get a new JVM.
        Runtime.getRuntime().halt(0);
      }
    }
  }

  private static int run(String jar, String[] arguments) throws Exception {
    try (var loader = new URLClassLoader(new URL[] {Path.of(jar).toUri().toURL()});
        var stdout = Files.newOutputStream(beside(jar, "stdout"));
        var stderr = new PrintStream(Files.newOutputStream(beside(jar, "stderr")))) {
      var code = (Code) loader.loadClass("guest.Program_Code").getConstructor().newInstance();
      var config = GuestConfig.host().toBuilder().stdout(stdout).stderr(stderr).build();
      GuestProgram program = GuestProgram.start(code, config, arguments);
      return program.waitFor(TIMEOUT_SECONDS, TimeUnit.SECONDS) ? program.exitValue() : TIMED_OUT;
    }
  }

  private static Path beside(String jar, String suffix) {
    return Path.of(jar.replaceFirst("jar$", suffix));
  }
}
