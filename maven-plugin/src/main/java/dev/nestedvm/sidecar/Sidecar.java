package dev.nestedvm.sidecar;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Runs the {@code nestedvm} executable and relays what it says. */
public final class Sidecar {
  private static final String LOG = "messages.jsonl";

  private final Path executable;
  private final Path scratch;

  private Sidecar(Path executable, Path scratch) {
    this.executable = executable;
    this.scratch = scratch;
  }

  /**
   * Makes a resolved artifact runnable. The repository's copy is shared and stays as it is.
   *
   * @param scratch a folder under the build folder, for the copy and for temporary files
   */
  public static Sidecar fromArtifact(Path artifact, Path scratch) throws IOException {
    Path copy = Files.createDirectories(scratch).resolve("nestedvm.exe");
    if (!Files.isExecutable(copy) || Files.mismatch(artifact, copy) >= 0) {
      Path partial = Files.createTempFile(scratch, "nestedvm", ".part");
      try {
        Files.copy(artifact, partial, StandardCopyOption.REPLACE_EXISTING);
        if (!partial.toFile().setExecutable(true)) {
          throw new IOException("cannot make " + partial + " executable");
        }
        Files.move(partial, copy, StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(partial);
      }
    }
    return new Sidecar(copy, scratch);
  }

  /** Uses the user's own executable, in place if it can be run: it may need files beside it. */
  public static Sidecar fromOverride(Path file, Path scratch) throws IOException, SidecarException {
    if (!Files.isRegularFile(file)) {
      throw new SidecarException(
          file + ": no such file\n  the `sidecar` option must name the nestedvm executable");
    }
    return Files.isExecutable(file)
        ? new Sidecar(file, Files.createDirectories(scratch))
        : fromArtifact(file, scratch);
  }

  /**
   * Translates the requests into jars and manifests.
   *
   * @param folder where they go; whatever it held is deleted
   * @param runtimeVersion the version of the runtime that the build uses
   * @param warnings is given each of the sidecar's warnings
   * @throws SidecarException with the sidecar's errors
   */
  public List<Translation> translate(
      List<Request> requests, Path folder, String runtimeVersion, Consumer<String> warnings)
      throws IOException, InterruptedException, SidecarException {
    int status =
        batch(
            requests,
            "--message-format=json",
            "--no-runtime",
            "--output-dir=" + Folders.emptied(folder));

    List<Translation> translations = new ArrayList<>();
    List<String> errors = new ArrayList<>();
    for (String line : output()) {
      if (!line.startsWith("{\"")) {
        errors.add(line); // Wrong usage and crashes are reported as plain text.
        continue;
      }
      JsonObject message = JsonParser.parseString(line).getAsJsonObject();
      switch (message.get("type").getAsString()) {
        case "warning" -> warnings.accept(message.get("message").getAsString());
        case "error" -> errors.add(message.get("message").getAsString());
        case "artifact" -> translations.add(new Translation(message));
        default -> {
          // Other messages are of no use to a build.
        }
      }
    }
    if (status != 0 || translations.size() != requests.size()) {
      throw new SidecarException(
          errors.isEmpty()
              ? executable + " ended with status " + status + " before it had translated every file"
              : String.join("\n", errors));
    }
    requireRuntime(translations, runtimeVersion);
    return translations;
  }

  /**
   * Returns the SHA-256 of each file that translating the requests would read, as their manifests
   * would list them. It searches anew, so a library that now hides another counts.
   *
   * @throws SidecarException if a file is missing or damaged
   */
  public List<String> digests(List<Request> requests)
      throws IOException, InterruptedException, SidecarException {
    if (batch(requests, "--list-inputs") != 0) {
      throw new SidecarException(String.join("\n", output()).replaceFirst("(?s)^.*?error: ", ""));
    }
    return output().stream().map(line -> line.split(" ", 2)[0]).toList();
  }

  /** Returns the exit status, and leaves what was printed for {@link #output}. */
  private int batch(List<Request> requests, String... options)
      throws IOException, InterruptedException, SidecarException {
    List<String> arguments = new ArrayList<>(List.of(options));
    for (Request request : requests) {
      arguments.addAll(request.arguments());
    }
    return run(writeArguments(arguments), scratch.resolve(LOG));
  }

  private List<String> output() throws IOException {
    return new String(Files.readAllBytes(scratch.resolve(LOG)), StandardCharsets.UTF_8)
        .lines()
        .toList();
  }

  private void requireRuntime(List<Translation> translations, String version)
      throws SidecarException {
    for (Translation translation : translations) {
      if (!translation.runtimeVersion().equals(version)) {
        throw new SidecarException(
            "%s translates for NestedVM %s, but the plugin is %s\n  use the same version of both"
                .formatted(executable, translation.runtimeVersion(), version));
      }
    }
  }

  /** A file keeps the arguments from the host's quoting rules, encoding and length limit. */
  private Path writeArguments(List<String> arguments) throws IOException, SidecarException {
    for (String argument : arguments) {
      if (argument.contains("\n") || argument.contains("\r")) {
        throw new SidecarException("a path or an option may not contain a line break: " + argument);
      }
    }
    return Files.write(scratch.resolve("arguments.txt"), arguments);
  }

  private int run(Path argumentFile, Path log) throws IOException, InterruptedException {
    Process process =
        Processes.start(
            new ProcessBuilder(executable.toString(), "batch", "@" + argumentFile.getFileName())
                .directory(scratch.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile()));
    try {
      return process.waitFor();
    } finally {
      process.destroy();
    }
  }
}
