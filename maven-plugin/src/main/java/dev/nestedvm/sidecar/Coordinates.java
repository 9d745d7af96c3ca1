package dev.nestedvm.sidecar;

import java.util.Locale;
import java.util.Optional;

/** The names under which the runtime and the sidecar are published. */
public final class Coordinates {
  /** The group of every artifact. */
  public static final String GROUP = "dev.nestedvm";

  /** The artifact that translated code needs. */
  public static final String RUNTIME = "nestedvm-runtime";

  /** The artifact that holds one executable for each classifier. */
  public static final String SIDECAR = "nestedvm-sidecar";

  /** The extension of the executables, on every platform. */
  public static final String SIDECAR_EXTENSION = "exe";

  private Coordinates() {}

  /** Returns the classifier of the sidecar for this machine, if there is one. */
  public static Optional<String> hostClassifier() {
    String name = System.getProperty("os.name").toLowerCase(Locale.ROOT);
    String system =
        switch (name.split(" ", 2)[0]) {
          case "linux" -> "linux";
          case "mac", "darwin" -> "osx";
          case "windows" -> "windows";
          default -> null;
        };
    String processor =
        switch (System.getProperty("os.arch")) {
          case "amd64", "x86_64" -> "x86_64";
          case "aarch64", "arm64" -> "aarch_64";
          default -> null;
        };
    return system == null || processor == null
        ? Optional.empty()
        : Optional.of(system + "-" + processor);
  }

  /**
   * Returns the classifier of the sidecar for this machine.
   *
   * @throws SidecarException if no sidecar is published for it
   */
  public static String requireHostClassifier() throws SidecarException {
    return hostClassifier()
        .orElseThrow(
            () ->
                new SidecarException(
                    """
                    no nestedvm executable is published for %s on %s
                      build one with `cargo install --path sidecar` in NestedVM's sources, and \
                    give its path as the plugin's `sidecar` option or as the property \
                    nestedvm.sidecar\
                    """
                        .formatted(System.getProperty("os.name"), System.getProperty("os.arch"))));
  }
}
