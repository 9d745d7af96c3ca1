package dev.nestedvm;

import dev.nestedvm.kernel.Call;
import dev.nestedvm.kernel.Settings;
import dev.nestedvm.kernel.exec.Executable;
import dev.nestedvm.kernel.fs.HostMount;
import dev.nestedvm.kernel.fs.ProgramNode;
import dev.nestedvm.kernel.fs.ResourceNode;
import dev.nestedvm.kernel.net.Grant;
import dev.nestedvm.machine.Code;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;

/**
 * What a guest may use: memory, time, streams, files, environment and network. It is immutable, and
 * any number of guests can share one.
 *
 * <pre>{@code
 * GuestConfig config = GuestConfig.isolated().toBuilder()
 *     .mountReadOnly("/fonts", fontDirectory)
 *     .memoryLimit(64 << 20)
 *     .stdout(buffer)
 *     .build();
 * }</pre>
 */
public final class GuestConfig {
  private static final GuestConfig ISOLATED = new GuestConfig(new Settings());

  final Settings settings;

  private GuestConfig(Settings settings) {
    this.settings = settings;
  }

  /**
   * {@return the default for embedded guests} They have no files, environment or network; their
   * input is empty and their output is discarded.
   */
  public static GuestConfig isolated() {
    return ISOLATED;
  }

  /**
   * {@return the rights of a native program} Those are the JVM's files, working directory,
   * environment, network and standard streams.
   */
  public static GuestConfig host() {
    return new GuestConfig(Settings.host());
  }

  /** {@return a builder that starts from this configuration} */
  public Builder toBuilder() {
    return new Builder(settings.copy());
  }

  /** {@return how long a program, or one call to a library, may take} */
  public Optional<Duration> timeout() {
    return Optional.ofNullable(settings.timeout);
  }

  /** Builds a configuration. A bad setting throws {@link IllegalArgumentException} at once. */
  public static final class Builder {
    private static final int SMALLEST_STACK = 16 << 10;
    private static final int LARGEST_STACK = 1 << 30;

    private final Settings settings;

    private Builder(Settings settings) {
      this.settings = settings;
    }

    /**
     * Limits the memory of all the guest's processes together, code and stacks included. Past it,
     * {@code malloc} returns null. By default each process may have what fits in 2 GB and the heap.
     *
     * @param bytes the limit
     * @return this builder
     */
    public Builder memoryLimit(long bytes) {
      check(bytes > 0, "the memory limit must be positive");
      settings.memoryLimit = bytes;
      return this;
    }

    /**
     * Starts the guest with an array of this size, which compiled code takes for a constant and so
     * runs faster. That lasts until the guest outgrows it, or until this JVM has a second instance
     * or guest process; if it has had one already, this does nothing. The array and what it holds
     * are never freed.
     *
     * @param bytes the size, with code and stack; 0 for no such array
     * @return this builder
     */
    public Builder pinMemory(long bytes) {
      check(bytes >= 0, "the size of pinned memory cannot be negative");
      settings.pinnedMemory = bytes;
      return this;
    }

    /**
     * Sizes the main stack. The default is 8 MB for a program and 1 MB for a library.
     *
     * @param bytes from 16 kB to 1 GB
     * @return this builder
     */
    public Builder stackSize(int bytes) {
      check(bytes >= SMALLEST_STACK && bytes <= LARGEST_STACK, "a stack takes 16 kB to 1 GB");
      settings.stackSize = bytes;
      return this;
    }

    /**
     * Stops a program, or a call to a library, with a {@link GuestTimeoutException} after a time.
     *
     * @param limit the time on the wall clock, pauses included
     * @return this builder
     */
    public Builder timeout(Duration limit) {
      check(!limit.isNegative() && !limit.isZero(), "the timeout must be positive");
      settings.timeout = limit;
      return this;
    }

    /**
     * Limits the open descriptors of each process; past that, opening gives EMFILE.
     *
     * @param count at least 3; 1,024 if isolated
     * @return this builder
     */
    public Builder maxDescriptors(int count) {
      check(count >= 3 && count <= 1 << 20, "a process has from 3 to 1048576 descriptors");
      settings.maxDescriptors = count;
      return this;
    }

    /**
     * Limits the guest's processes; past that, {@code fork} gives EAGAIN.
     *
     * @param count at least 1; 256 if isolated
     * @return this builder
     */
    public Builder maxProcesses(int count) {
      check(count >= 1, "a guest has at least one process");
      settings.maxProcesses = count;
      return this;
    }

    /**
     * Limits the threads of all the guest's processes together; past that, starting one gives
     * EAGAIN.
     *
     * @param count at least 1; 1,024 if isolated
     * @return this builder
     */
    public Builder maxThreads(int count) {
      check(count >= 1, "a guest has at least one thread");
      settings.maxThreads = count;
      return this;
    }

    /**
     * Sets an environment variable.
     *
     * @param name its name
     * @param value its value
     * @return this builder
     */
    public Builder environment(String name, String value) {
      check(!name.isEmpty() && name.indexOf('=') < 0, "not a variable's name: '" + name + "'");
      settings.environment.put(text(name), text(value));
      return this;
    }

    /**
     * Sets {@code argv[0]}. The default is the name of the generated class in lower case.
     *
     * @param name what the program takes its name to be
     * @return this builder
     */
    public Builder programName(String name) {
      settings.programName = text(name);
      return this;
    }

    /**
     * Gives the guest its standard input. The stream is never closed.
     *
     * @param in the stream
     * @return this builder
     */
    public Builder stdin(InputStream in) {
      settings.stdin = Objects.requireNonNull(in);
      return this;
    }

    /**
     * Takes the guest's standard output. The stream is flushed after each write and never closed.
     *
     * @param out the stream
     * @return this builder
     */
    public Builder stdout(OutputStream out) {
      settings.stdout = Objects.requireNonNull(out);
      return this;
    }

    /**
     * Takes the guest's standard error. The stream is flushed after each write and never closed.
     *
     * @param out the stream
     * @return this builder
     */
    public Builder stderr(OutputStream out) {
      settings.stderr = Objects.requireNonNull(out);
      return this;
    }

    /**
     * Makes each standard stream that is not set the JVM's own.
     *
     * @return this builder
     */
    public Builder inheritStreams() {
      settings.hostStreams = true;
      settings.pipedStreams = false;
      return this;
    }

    /**
     * Makes each standard stream that is not set a pipe, whose other end {@link GuestProgram} gives
     * out. As with any process, the program waits while a pipe is full.
     *
     * @return this builder
     */
    public Builder pipeStreams() {
      settings.pipedStreams = true;
      return this;
    }

    /**
     * Lets the guest read and change a directory or a file, and nothing outside it.
     *
     * @param guestPath the absolute path at which the guest sees it
     * @param hostPath an existing path in any {@link java.nio.file.FileSystem}
     * @return this builder
     */
    public Builder mount(String guestPath, Path hostPath) {
      String at = absolute(guestPath);
      settings.mounts.put(at, HostMount.confined(at, hostPath, true));
      return this;
    }

    /**
     * Lets the guest read a directory or a file, and nothing outside it.
     *
     * @param guestPath the absolute path at which the guest sees it
     * @param hostPath an existing path in any {@link java.nio.file.FileSystem}
     * @return this builder
     */
    public Builder mountReadOnly(String guestPath, Path hostPath) {
      String at = absolute(guestPath);
      settings.mounts.put(at, HostMount.confined(at, hostPath, false));
      return this;
    }

    /**
     * Lets the guest read the class-path resources in a folder.
     *
     * @param guestPath the absolute path at which the guest sees them
     * @param loader what finds them
     * @param folder their common prefix, such as {@code com/acme/fonts}
     * @return this builder
     */
    public Builder mountResources(String guestPath, ClassLoader loader, String folder) {
      String at = absolute(guestPath);
      settings.mounts.put(at, ResourceNode.root(at, Objects.requireNonNull(loader), folder));
      return this;
    }

    /**
     * Gives the guest {@code /dev} and {@code /proc/self}, as any other mount does too.
     *
     * @return this builder
     */
    public Builder mountDevices() {
      settings.devices = true;
      return this;
    }

    /**
     * Shows a translated program as a file that the guest can execute.
     *
     * @param guestPath its absolute path, such as {@code /bin/sh}
     * @param code an instance of the generated class whose name ends in {@code _Code}, or {@link
     *     Elf#code}
     * @return this builder
     */
    public Builder program(String guestPath, Code code) {
      String at = absolute(guestPath);
      settings.mounts.put(at, new ProgramNode(at, Executable.of(code)));
      return this;
    }

    /**
     * Lets the guest have code translated, where by default what it executes or opens with {@code
     * dlopen} is interpreted. The translator is a host process, outside the memory limit.
     *
     * @param loader such as {@link ElfLoader#find}
     * @return this builder
     */
    public Builder loader(ElfLoader loader) {
      settings.loader = Objects.requireNonNull(loader);
      return this;
    }

    /**
     * Sets the directory that the guest starts in. The default is {@code /} if isolated.
     *
     * @param guestPath an absolute path as the guest sees it
     * @return this builder
     */
    public Builder workingDirectory(String guestPath) {
      settings.workingDirectory = absolute(guestPath);
      return this;
    }

    /**
     * Lets the guest connect, send and bind to one port of a host, by TCP and UDP.
     *
     * @param host an address, or a name, which is looked up now and which the guest can look up
     * @param port from 1 to 65535
     * @return this builder
     */
    public Builder allowNetwork(String host, int port) {
      check(port >= 1 && port <= 0xffff, "a port is from 1 to 65535, not " + port);
      settings.network.add(new Grant(host, port));
      return this;
    }

    /**
     * Lets the guest connect, send and bind to every port of a host, by TCP and UDP.
     *
     * @param host an address, or a name, which is looked up now and which the guest can look up
     * @return this builder
     */
    public Builder allowNetwork(String host) {
      settings.network.add(new Grant(host, Grant.ANY_PORT));
      return this;
    }

    /**
     * Lets the guest use every address and look up every name that the JVM can.
     *
     * @return this builder
     */
    public Builder allowAnyNetwork() {
      settings.hostNetwork = true;
      return this;
    }

    /**
     * Logs each system call as a line, in the manner of strace.
     *
     * @param log where the lines go
     * @return this builder
     */
    public Builder trace(Appendable log) {
      settings.trace = Objects.requireNonNull(log);
      return this;
    }

    /** {@return the configuration} */
    public GuestConfig build() {
      return new GuestConfig(settings.copy());
    }

    private static String absolute(String path) {
      String trimmed = text(path).replaceAll("/+", "/").replaceAll("(?<=.)/$", "");
      check(
          trimmed.startsWith("/") && !(trimmed + "/").matches("(?s).*/\\.\\.?/.*"),
          "a guest path starts with / and has no . or .. in it, unlike '" + path + "'");
      return Call.encode(trimmed);
    }

    private static String text(String string) {
      check(string.indexOf(0) < 0, "a C string cannot hold a NUL character");
      return string;
    }

    private static void check(boolean condition, String problem) {
      if (!condition) {
        throw new IllegalArgumentException(problem);
      }
    }
  }
}
