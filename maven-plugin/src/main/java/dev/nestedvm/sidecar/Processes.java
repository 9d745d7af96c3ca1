package dev.nestedvm.sidecar;

import java.io.IOException;

/** Starts an executable that this JVM may just have written. */
public final class Processes {
  private static final int START_ATTEMPTS = 10;
  private static final int START_PAUSE_MILLIS = 50;

  private Processes() {}

  /**
   * A process that another thread forks while the copy is being written holds it open for a moment,
   * and until then Linux refuses to run it (ETXTBSY).
   */
  public static Process start(ProcessBuilder command) throws IOException, InterruptedException {
    for (int attempt = 1; ; attempt++) {
      try {
        return command.start();
      } catch (IOException e) {
        if (attempt == START_ATTEMPTS) {
          throw e;
        }
        Thread.sleep(START_PAUSE_MILLIS);
      }
    }
  }
}
