package com.acme;

import dev.nestedvm.CType;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.zip.DeflaterInputStream;
import java.util.zip.InflaterInputStream;

/**
 * Calls Debian's libz.so.1, which needs no compiler, and checks it against java.util.zip. The
 * package has no debug information, so its functions are called by name.
 */
public final class Main {
  private static final int Z_OK = 0;

  private Main() {}

  /** Compresses with each and expands with the other. */
  public static void main(String[] args) throws IOException {
    byte[] text =
        "Shared libraries translate too. ".repeat(10_000).getBytes(StandardCharsets.UTF_8);
    try (Zlib zlib = new Zlib()) {
      System.out.println("zlib " + zlib.invoke(CType.STRING, "zlibVersion"));

      byte[] byC = convert(zlib, "compress", text, zlib.invoke("compressBound", text.length));
      byte[] expanded = new InflaterInputStream(new ByteArrayInputStream(byC)).readAllBytes();
      System.out.println("C to Java: " + (Arrays.equals(expanded, text) ? "same" : "different"));

      byte[] byJava = new DeflaterInputStream(new ByteArrayInputStream(text)).readAllBytes();
      expanded = convert(zlib, "uncompress", byJava, text.length);
      System.out.println("Java to C: " + (Arrays.equals(expanded, text) ? "same" : "different"));
    }
  }

  /** Calls {@code int function(Bytef *to, uLongf *toLength, const Bytef *from, uLong length)}. */
  private static byte[] convert(Zlib zlib, String function, byte[] from, int room)
      throws IOException {
    byte[] to = new byte[room];
    int[] length = {room};
    int status = zlib.invoke(function, to, length, from, from.length);
    if (status != Z_OK) {
      throw new IOException(function + " returned " + status);
    }
    return Arrays.copyOf(to, length[0]);
  }
}
