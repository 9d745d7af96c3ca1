package dev.nestedvm.sidecar;

/** A failure whose message is complete and meant for whoever runs the build. */
public final class SidecarException extends Exception {
  private static final long serialVersionUID = 1L;

  SidecarException(String message) {
    super(message);
  }
}
