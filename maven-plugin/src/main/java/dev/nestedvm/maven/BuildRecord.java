package dev.nestedvm.maven;

import dev.nestedvm.sidecar.Request;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;

/**
 * What an execution last translated, and which files it put among the project's classes. The first
 * line of the record is the fingerprint of the inputs, and each further line is a file.
 */
final class BuildRecord {
  private static final String UNFINISHED = "unfinished";

  private final Path file;
  private final Path classes;

  BuildRecord(Path file, Path classes) {
    this.file = file;
    this.classes = classes;
  }

  /** Describes, in one line, all that the output depends on. */
  static String fingerprint(String version, File sidecar, List<Request> requests)
      throws IOException {
    List<String> parts = new ArrayList<>();
    parts.add(version);
    if (sidecar != null) {
      parts.add(checksum(sidecar));
    }
    for (Request request : requests) {
      parts.addAll(request.arguments());
      parts.add(checksum(request.file()));
    }
    return String.join("\0", parts);
  }

  /**
   * Times are not trusted, as reproducible builds fix them. Two CRCs give 64 bits, and run at full
   * speed in a cold JVM, where SHA-256 would take most of a build that has nothing to do.
   */
  private static String checksum(File input) throws IOException {
    if (!input.isFile()) {
      return "missing";
    }
    byte[] content = Files.readAllBytes(input.toPath());
    CRC32 high = new CRC32();
    CRC32C low = new CRC32C();
    high.update(content);
    low.update(content);
    return Long.toHexString(high.getValue() << Integer.SIZE | low.getValue());
  }

  boolean isUpToDate(String fingerprint) throws IOException {
    for (String name : outputs()) {
      if (!Files.isRegularFile(classes.resolve(name))) {
        return false;
      }
    }
    return read().get(0).equals(fingerprint);
  }

  List<String> outputs() throws IOException {
    List<String> lines = read();
    return lines.subList(1, lines.size());
  }

  /** Deletes the recorded files, and the folders which that leaves empty. */
  void deleteOutputs(Claims claims) throws IOException {
    for (String name : outputs()) {
      if (claims.isAnothers(name)) {
        continue;
      }
      Path path = classes.resolve(name);
      Files.deleteIfExists(path);
      do {
        path = path.getParent();
      } while (!path.equals(classes) && path.toFile().delete());
    }
  }

  /** Records files that are about to be written, so that a killed build leaves no strays. */
  void begin(List<String> outputs) throws IOException {
    finish(UNFINISHED, outputs);
  }

  void finish(String fingerprint, List<String> outputs) throws IOException {
    List<String> lines = new ArrayList<>(outputs);
    lines.add(0, fingerprint);
    Files.createDirectories(file.getParent());
    Path partial = Files.write(file.resolveSibling("record.part"), lines);
    Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
  }

  private List<String> read() throws IOException {
    return Files.exists(file) ? Files.readAllLines(file) : List.of(UNFINISHED);
  }
}
