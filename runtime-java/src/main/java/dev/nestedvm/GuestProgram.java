package dev.nestedvm;

import static dev.nestedvm.kernel.signal.Signal.SIGTERM;

import dev.nestedvm.kernel.Instance;
import dev.nestedvm.kernel.io.Pipe;
import dev.nestedvm.machine.Code;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * A translated program that runs inside this JVM, on threads of its own. It is a {@link Process} in
 * all but having a host process behind it.
 *
 * <pre>{@code
 * GuestConfig config = GuestConfig.isolated().toBuilder().stdin(in).stdout(out).build();
 * try (GuestProgram gzip = Gzip.start(config, "-9")) {
 *   int status = gzip.waitFor();
 * }
 * }</pre>
 *
 * <p>A program that a signal kills has the exit value 128 plus its number. One that crashes or
 * times out has none: {@link #waitFor} and {@link #exitValue} throw the {@link GuestFault} or
 * {@link GuestTimeoutException}.
 */
public final class GuestProgram extends Process implements AutoCloseable {
  private final Instance instance;
  private final OutputStream stdin;
  private final InputStream stdout;
  private final InputStream stderr;

  private GuestProgram(Instance instance) {
    this.instance = instance;
    Pipe[] pipes = instance.pipes;
    stdin = pipes[0] == null ? null : pipes[0].output();
    stdout = pipes[1] == null ? null : pipes[1].input();
    stderr = pipes[2] == null ? null : pipes[2].input();
  }

  /**
   * Starts a program. Each generated class has a {@code start} method that calls this.
   *
   * @param code the translated program
   * @param config what it may use
   * @param args its arguments, without its name
   * @return the running program
   * @throws IllegalArgumentException if it does not fit the memory limit or the stack
   */
  public static GuestProgram start(Code code, GuestConfig config, String... args) {
    GuestProgram program = new GuestProgram(Instance.load(code, config.settings, args));
    program.instance.start();
    if (config.timeout().isPresent()) {
      Thread watchdog = new Thread(() -> program.limit(config.timeout().get()), "nestedvm-timeout");
      watchdog.setDaemon(true);
      watchdog.start();
    }
    return program;
  }

  private void limit(Duration timeout) {
    try {
      if (!instance.awaitProcesses(TimeUnit.NANOSECONDS.convert(timeout))) {
        instance.stop(new GuestTimeoutException(timeout));
      }
    } catch (InterruptedException e) {
      instance.stop(new GuestInterruptedException());
    }
  }

  /** {@return the program's standard input} It needs {@link GuestConfig.Builder#pipeStreams}. */
  @Override
  public OutputStream getOutputStream() {
    return piped(stdin);
  }

  /** {@return the program's standard output} It needs {@link GuestConfig.Builder#pipeStreams}. */
  @Override
  public InputStream getInputStream() {
    return piped(stdout);
  }

  /** {@return the program's standard error} It needs {@link GuestConfig.Builder#pipeStreams}. */
  @Override
  public InputStream getErrorStream() {
    return piped(stderr);
  }

  private static <T> T piped(T stream) {
    if (stream == null) {
      throw new IllegalStateException(
          "this stream is not a pipe; leave it unset and call pipeStreams() on the configuration");
    }
    return stream;
  }

  @Override
  public int waitFor() throws InterruptedException {
    instance.awaitExit(Long.MAX_VALUE);
    return exitValue();
  }

  @Override
  public boolean waitFor(long timeout, TimeUnit unit) throws InterruptedException {
    return instance.awaitExit(unit.toNanos(timeout));
  }

  @Override
  public CompletableFuture<Process> onExit() {
    // The inherited version would fail at the first exception from waitFor.
    return instance.whenEnded().thenApplyAsync(ended -> this);
  }

  @Override
  public int exitValue() {
    if (isAlive()) {
      throw new IllegalThreadStateException("the program is still running");
    }
    Throwable failure = instance.failure();
    if (failure instanceof RuntimeException unchecked) {
      throw unchecked;
    } else if (failure != null) {
      throw new IllegalStateException("the runtime failed", failure);
    }
    return instance.exitStatus();
  }

  @Override
  public boolean isAlive() {
    return instance.exitStatus() < 0;
  }

  /** Holds all the program's threads and processes. When this returns, none of its code runs. */
  public void pause() {
    instance.setPaused(true);
  }

  /** Lets a paused program go on. */
  public void resume() {
    instance.setPaused(false);
  }

  /** Sends the program SIGTERM, which it may handle, or take once it is resumed. */
  @Override
  public void destroy() {
    instance.signal(SIGTERM);
  }

  @Override
  public boolean supportsNormalTermination() {
    return true;
  }

  /**
   * Kills the program and every process that it started, as SIGKILL does. It does not wait.
   *
   * @return this program
   */
  @Override
  public GuestProgram destroyForcibly() {
    instance.stop(null);
    return this;
  }

  /** Kills whatever still runs, and waits until its threads, files and sockets are gone. */
  @Override
  public void close() {
    instance.close();
  }
}
