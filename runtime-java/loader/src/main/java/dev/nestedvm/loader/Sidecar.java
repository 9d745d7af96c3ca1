package dev.nestedvm.loader;

import dev.nestedvm.sidecar.Processes;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs the {@code nestedvm} executable. */
final class Sidecar {
  private static final String CACHE_VARIABLE = "NESTEDVM_CACHE_DIR";

  /** Null for the one in the loader's jar. */
  private final Path override;

  private final Path cache;

  /** Either argument may be null, for the default. */
  Sidecar(Path override, Path cache) {
    String property = System.getProperty("nestedvm.sidecar", "");
    this.override =
        override != null || property.isEmpty() ? override : Path.of(property).toAbsolutePath();
    this.cache = cache != null ? cache : usualCache().toAbsolutePath();
  }

  /** The executable has the same rule, but must be unpacked before it can be asked. */
  private static Path usualCache() {
    String system = System.getProperty("os.name");
    boolean mac = system.startsWith("Mac");
    String caches = variable(system.startsWith("Windows") ? "LOCALAPPDATA" : "XDG_CACHE_HOME");
    if (variable(CACHE_VARIABLE) != null) {
      return Path.of(variable(CACHE_VARIABLE));
    } else if (caches != null && !mac) {
      return Path.of(caches, "nestedvm");
    }
    String home = variable("HOME") != null ? variable("HOME") : System.getProperty("user.home");
    return Path.of(home, mac ? "Library/Caches" : ".cache", "nestedvm");
  }

  private static String variable(String name) {
    String value = System.getenv(name);
    return value == null || value.isEmpty() ? null : value;
  }

  /** Returns the output of a run that succeeds, and throws that of any other. */
  byte[] run(List<String> arguments, byte[] input) throws IOException {
    if (override != null && !Files.isExecutable(override)) {
      throw new IOException(
          override + ": no such executable\n  the `sidecar` option must name nestedvm");
    }
    Path executable = override != null ? override : Bundle.unpackInto(cache);
    List<String> words = new ArrayList<>(arguments);
    words.add(0, executable.toString());
    ProcessBuilder command = new ProcessBuilder(words).redirectErrorStream(true);
    command.environment().put(CACHE_VARIABLE, cache.toString());
    Process process = null;
    try {
      process = Processes.start(command);
      Exchange exchange = new Exchange(process, input);
      exchange.start();
      exchange.join();
      int status = process.waitFor();
      if (exchange.failure != null) {
        throw new IOException("cannot read the output of " + executable, exchange.failure);
      } else if (status != 0) {
        throw new IOException(complaint(executable, status, exchange.output));
      }
      return exchange.output;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the translation was interrupted");
    } finally {
      if (process != null) {
        process.destroyForcibly();
      }
    }
  }

  private static String complaint(Path executable, int status, byte[] output) {
    String text = new String(output, StandardCharsets.UTF_8).strip();
    return text.startsWith("error: ")
        ? text.replaceFirst("error: (-: )?", "")
        : executable + " ended with status " + status;
  }

  /** Generated code may link to any member of the runtime of its own version. */
  void requireVersion(String version) throws IOException {
    if (!version.equals(Bundle.version())) {
      throw new IOException(
          "the sidecar's version is %s, but the loader's is %s\n  use the same version of both"
              .formatted(version, Bundle.version()));
    }
  }

  /** Pipes ignore interrupts, so a thread of their own serves them. */
  private static final class Exchange extends Thread {
    private final Process process;
    private final byte[] input;
    byte[] output;
    Throwable failure;

    Exchange(Process process, byte[] input) {
      super("nestedvm-loader");
      this.process = process;
      this.input = input;
      setDaemon(true);
    }

    @Override
    public void run() {
      try (OutputStream in = process.getOutputStream()) {
        in.write(input);
      } catch (IOException e) {
        // It stops reading a file that is not ELF, and says so.
      }
      try (InputStream out = process.getInputStream()) {
        output = out.readAllBytes();
      } catch (IOException | OutOfMemoryError e) {
        failure = e;
      }
    }
  }
}
