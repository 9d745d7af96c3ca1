package dev.nestedvm.kernel.system;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.security.SecureRandom;

/** Unpredictable bytes. */
public final class Entropy {
  private static final File DEVICE = new File("/dev/urandom");

  private Entropy() {}

  /** Setting this up takes tens of milliseconds, so it serves only where there is no device. */
  private static final class Portable {
    static final SecureRandom RANDOM = new SecureRandom();
  }

  public static byte[] bytes(int count) {
    byte[] bytes = new byte[count];
    if (File.separatorChar == '/') {
      try (InputStream in = new FileInputStream(DEVICE)) {
        if (in.readNBytes(bytes, 0, count) == count) {
          return bytes;
        }
      } catch (IOException e) {
        // There is no such device, or no descriptor to spare for it.
      }
    }
    Portable.RANDOM.nextBytes(bytes);
    return bytes;
  }

  /** Fills some of a buffer, and returns how much. */
  public static int fill(byte[] buffer, int offset, int length) {
    int count = Math.min(length, 32 << 20);
    System.arraycopy(bytes(count), 0, buffer, offset, count);
    return count;
  }
}
