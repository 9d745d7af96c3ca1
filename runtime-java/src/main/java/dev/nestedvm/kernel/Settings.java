package dev.nestedvm.kernel;

import dev.nestedvm.ElfLoader;
import dev.nestedvm.kernel.fs.Node;
import dev.nestedvm.kernel.net.Grant;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What an instance is given. This is the inside of {@code GuestConfig}, which documents each
 * setting and sees to it that nothing changes once an instance has started.
 */
public final class Settings {
  public long memoryLimit = Long.MAX_VALUE;

  /** Zero for the default, which differs between programs and libraries. */
  public int stackSize;

  /** The size of the array for {@link Pinning}: negative if the user has not said. */
  public long pinnedMemory = -1;

  public int maxDescriptors = 1024;
  public int maxProcesses = 256;
  public int maxThreads = 1024;
  public Duration timeout;
  public String programName;
  public String workingDirectory;
  public Appendable trace;
  public InputStream stdin;
  public OutputStream stdout;
  public OutputStream stderr;

  /** Translates what the guest executes; null to interpret it. */
  public ElfLoader loader;

  /** Streams that are not set are the JVM's own. */
  public boolean hostStreams;

  /** Streams that are not set are pipes to the embedding Java code. */
  public boolean pipedStreams;

  /** The host's whole file system is mounted at the root, unconfined. */
  public boolean hostFiles;

  /** Any address may be used. */
  public boolean hostNetwork;

  /** There are /dev and /proc even if nothing else is mounted. */
  public boolean devices;

  public final Map<String, String> environment = new LinkedHashMap<>();

  /** The root of each mount, by guest path. */
  public final Map<String, Node> mounts = new LinkedHashMap<>();

  public final List<Grant> network = new ArrayList<>();

  /** The rights of the user who runs the JVM. */
  public static Settings host() {
    Settings settings = new Settings();
    settings.hostStreams = true;
    settings.hostFiles = true;
    settings.hostNetwork = true;
    settings.maxProcesses = 4096;
    settings.maxThreads = 16384;
    settings.maxDescriptors = 65536;
    settings.environment.putAll(System.getenv());
    return settings;
  }

  public Settings copy() {
    Settings copy = new Settings();
    copy.memoryLimit = memoryLimit;
    copy.stackSize = stackSize;
    copy.pinnedMemory = pinnedMemory;
    copy.maxDescriptors = maxDescriptors;
    copy.maxProcesses = maxProcesses;
    copy.maxThreads = maxThreads;
    copy.timeout = timeout;
    copy.programName = programName;
    copy.workingDirectory = workingDirectory;
    copy.trace = trace;
    copy.stdin = stdin;
    copy.stdout = stdout;
    copy.stderr = stderr;
    copy.loader = loader;
    copy.hostStreams = hostStreams;
    copy.pipedStreams = pipedStreams;
    copy.hostFiles = hostFiles;
    copy.hostNetwork = hostNetwork;
    copy.devices = devices;
    copy.environment.putAll(environment);
    copy.mounts.putAll(mounts);
    copy.network.addAll(network);
    return copy;
  }
}
