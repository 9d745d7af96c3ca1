package dev.nestedvm.loader;

import dev.nestedvm.sidecar.Coordinates;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;

/**
 * The executables in the loader's jar. Each is unpacked once, into a folder of the cache that has
 * its digest for a name.
 */
final class Bundle {
  private static final String EXECUTABLE = "nestedvm.exe";
  private static final int MOST_FOLDERS = 4;

  /** A folder this young may be being filled, or about to be used. */
  private static final long GRACE_MILLIS = 60_000;

  private Bundle() {}

  static String version() throws IOException {
    String version = text("version");
    if (version == null) {
      throw new IOException("nestedvm-loader has lost its resources; package them with it");
    }
    return version;
  }

  /** Returns this machine's executable. */
  static Path unpackInto(Path cache) throws IOException {
    String classifier = Coordinates.hostClassifier().orElse("");
    String digest = text(classifier + ".digest");
    if (digest == null) {
      throw new IOException(
          """
          nestedvm-loader has no nestedvm executable for %s on %s
            build one with `cargo install --path sidecar` in NestedVM's sources, and give its path \
          as the system property nestedvm.sidecar\
          """
              .formatted(System.getProperty("os.name"), System.getProperty("os.arch")));
    }
    Path folder = cache.resolve("sidecars").resolve(digest);
    try {
      createPrivate(folder.getParent());
      folder.toFile().setLastModified(System.currentTimeMillis());
      if (!Files.exists(folder.resolve(EXECUTABLE))) {
        unpack(classifier + ".exe", folder);
        evict(folder.getParent().toFile().listFiles());
      }
    } catch (IOException e) {
      throw new IOException(
          cache
              + ": cannot use this cache: "
              + e
              + "\n"
              + "  set NESTEDVM_CACHE_DIR, or the loader's cacheDirectory, to a folder of your own",
          e);
    }
    return folder.resolve(EXECUTABLE);
  }

  /** Changing the mode also fails if the folder is another user's, whose files must not be run. */
  private static void createPrivate(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      Files.createDirectories(folder);
    }
    if (folder.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx------"));
    }
  }

  /** Renaming a folder cannot replace a full one, whose executable another JVM may be running. */
  private static void unpack(String resource, Path folder) throws IOException {
    Path partial = Files.createTempDirectory(folder.getParent(), "partial");
    try {
      File file = partial.resolve(EXECUTABLE).toFile();
      try (InputStream in = open(resource);
          FileOutputStream out = new FileOutputStream(file)) {
        in.transferTo(out);
        file.setExecutable(true);
        out.getFD().sync();
      }
      // Only an empty folder goes, such as one that a cleaner of old files has left.
      folder.toFile().delete();
      Files.move(partial, folder, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      if (!Files.exists(folder.resolve(EXECUTABLE))) {
        throw e;
      }
    } finally {
      delete(partial.toFile());
    }
  }

  /** Removes the least recently used executables, and whatever a crash left behind. */
  private static void evict(File[] folders) {
    // Other JVMs change the times, which a sort must not see.
    Map<File, Long> ages = new HashMap<>();
    for (File folder : folders) {
      ages.put(folder, System.currentTimeMillis() - folder.lastModified());
    }
    Arrays.sort(folders, Comparator.comparing(ages::get));
    int whole = 0;
    for (File folder : folders) {
      boolean unwanted = folder.getName().startsWith("partial") || ++whole > MOST_FOLDERS;
      if (unwanted && ages.get(folder) > GRACE_MILLIS) {
        delete(folder);
      }
    }
  }

  /** Another JVM may have got there first, or on Windows be running the file. */
  private static void delete(File folder) {
    new File(folder, EXECUTABLE).delete();
    folder.delete();
  }

  /** Returns null if there is no such resource. */
  private static String text(String resource) throws IOException {
    try (InputStream in = open(resource)) {
      return in == null ? null : new String(in.readAllBytes(), StandardCharsets.UTF_8);
    }
  }

  private static InputStream open(String resource) {
    return Bundle.class.getResourceAsStream("sidecars/" + resource);
  }
}
