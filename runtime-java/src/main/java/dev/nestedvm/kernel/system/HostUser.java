package dev.nestedvm.kernel.system;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** Who runs the JVM. Guests have the same ids, so that the files they make are theirs. */
public final class HostUser {
  public static final int UID = homeAttribute("unix:uid");
  public static final int GID = homeAttribute("unix:gid");

  /** The host applies this to every file that Java creates. */
  public static final int UMASK = umask();

  private HostUser() {}

  private static int homeAttribute(String attribute) {
    for (String owned : new String[] {"/proc/self", System.getProperty("user.home")}) {
      try {
        return (Integer) Files.getAttribute(Path.of(owned), attribute);
      } catch (IOException | UnsupportedOperationException | IllegalArgumentException e) {
        // Not Linux, or not Unix at all.
      }
    }
    return 1000;
  }

  private static int umask() {
    try (InputStream in = new FileInputStream("/proc/self/status")) {
      String status = new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
      int at = status.indexOf("\nUmask:\t");
      return at < 0 ? 022 : Integer.parseInt(status, at + 8, at + 12, 8);
    } catch (IOException e) {
      return 022;
    }
  }
}
