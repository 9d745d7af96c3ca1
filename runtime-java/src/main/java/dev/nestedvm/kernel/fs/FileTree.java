package dev.nestedvm.kernel.fs;

import dev.nestedvm.kernel.GuestProcess;
import dev.nestedvm.kernel.Instance;
import dev.nestedvm.kernel.Settings;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.exec.Executable;
import dev.nestedvm.kernel.io.OpenFile;
import dev.nestedvm.kernel.io.Stat;
import dev.nestedvm.kernel.net.Resolver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/** An instance's mounts, and the directories that lead to them. */
public final class FileTree {
  /** Whether a look-up can be led out of a mount, so must be kept from racing with others. */
  final boolean confined;

  private final Instance instance;

  private final Map<String, Node> mounts = new HashMap<>();

  /** For each directory that leads to a mount, the names in it that do. */
  private final Map<String, Set<String>> leads = new HashMap<>();

  private final String firstDirectory;
  private final boolean startsInJvmDirectory;

  public FileTree(Instance instance) {
    this.instance = instance;
    Settings settings = instance.settings;
    confined = !settings.hostFiles;
    if (settings.hostFiles) {
      mounts.put("/", new HostNode("/", HostMount.WHOLE_HOST, HostMount.WHOLE_HOST.root));
    }
    if (settings.hostFiles || settings.devices || !settings.mounts.isEmpty()) {
      mountDevices();
    }
    if (Resolver.serves(settings) && !settings.mounts.containsKey("/etc")) {
      mount(new VirtualNode("/etc/hosts", Stat.REGULAR, Resolver.HOSTS));
      mount(new VirtualNode("/etc/resolv.conf", Stat.REGULAR, Resolver.CONFIGURATION));
    }
    for (Node root : settings.mounts.values()) {
      mount(root);
    }
    if (settings.workingDirectory != null || confined) {
      firstDirectory = Objects.requireNonNullElse(settings.workingDirectory, "/");
    } else {
      String current = HostMount.WHOLE_HOST.format(hostDirectory());
      firstDirectory = current.startsWith("/") ? current : "/" + current;
    }
    // Java resolves relative paths itself if it has been given, or has garbled, another directory.
    startsInJvmDirectory =
        !confined
            && belongsToHost(firstDirectory)
            && Path.of("").toAbsolutePath().equals(HostMount.WHOLE_HOST.parse(firstDirectory));
  }

  /** Java's own idea of it is garbled if the locale cannot express its name. */
  private static Path hostDirectory() {
    try {
      return Files.readSymbolicLink(Path.of("/proc/self/cwd"));
    } catch (IOException e) {
      return Path.of("").toAbsolutePath();
    }
  }

  private void mountDevices() {
    mount(new DeviceNode("/dev/null", DeviceNode.NULL));
    mount(new DeviceNode("/dev/zero", DeviceNode.ZERO));
    mount(new DeviceNode("/dev/full", DeviceNode.FULL));
    mount(new DeviceNode("/dev/random", DeviceNode.RANDOM));
    mount(new DeviceNode("/dev/urandom", DeviceNode.URANDOM));
    mount(new VirtualNode("/dev/fd", Stat.LINK, "/proc/self/fd"));
    mount(new VirtualNode("/dev/stdin", Stat.LINK, "/proc/self/fd/0"));
    mount(new VirtualNode("/dev/stdout", Stat.LINK, "/proc/self/fd/1"));
    mount(new VirtualNode("/dev/stderr", Stat.LINK, "/proc/self/fd/2"));
    mount(new ProcNode());
    mount(new ProgramNode(instance.program.path, instance.program));
  }

  private void mount(Node root) {
    mounts.put(root.path, root);
    for (String path = root.path; path.length() > 1; path = parentOf(path)) {
      leads.putIfAbsent(parentOf(path), new TreeSet<>());
      leads.get(parentOf(path)).add(path.substring(path.lastIndexOf('/') + 1));
    }
  }

  static String parentOf(String path) {
    return path.substring(0, Math.max(1, path.lastIndexOf('/')));
  }

  Node root(Task task) throws IOException {
    Node root = mounts.get("/");
    return root != null
        ? root.enter(task)
        : new VirtualNode("/", mounts.isEmpty() ? Node.MISSING : Stat.DIRECTORY);
  }

  /** An entry of a directory, or what is mounted on it. */
  Node child(Task task, Node directory, String name, boolean last) throws IOException {
    String path = Node.join(directory.path, name);
    Node root = mounts.get(path);
    if (root != null) {
      return root.enter(task);
    }
    if (listsProcesses(directory) && ProcNode.isId(name)) {
      return ProcNode.of(task, path, Integer.parseInt(name));
    }
    Node node = directory.child(name, last);
    return leads.containsKey(path) && node.type() != Stat.DIRECTORY
        ? new VirtualNode(path, Stat.DIRECTORY)
        : node;
  }

  Set<String> list(Node directory) throws IOException {
    Set<String> names = new LinkedHashSet<>(directory.list());
    names.addAll(leads.getOrDefault(directory.path, Set.of()));
    if (listsProcesses(directory)) {
      names.removeIf(ProcNode::isId);
      for (GuestProcess process : instance.processes) {
        names.add(Integer.toString(process.id));
      }
    }
    return names;
  }

  /** Process ids are the instance's own, so the host's processes must not show under them. */
  private boolean listsProcesses(Node directory) {
    return directory.path.equals("/proc") && !instance.settings.mounts.containsKey("/proc");
  }

  /** Whether a path is a mount point or leads to one. */
  boolean isPinned(String path) {
    return mounts.containsKey(path) || leads.containsKey(path);
  }

  /** Whether the host can be left to resolve a path, because no other mount is near it. */
  boolean belongsToHost(String path) {
    if (confined || !HostMount.WHOLE_HOST.nativeUnix || instance.settings.mounts.containsKey("/")) {
      return false;
    }
    int end = path.indexOf('/', 1);
    return !isPinned(end < 0 ? path : path.substring(0, end));
  }

  /** Whether a relative path means the same to a process as to the host. */
  boolean sharesDirectoryWithJvm(GuestProcess process) {
    return startsInJvmDirectory && process.workingDirectory == null;
  }

  public String directoryOf(GuestProcess process) {
    return process.workingDirectory != null ? process.workingDirectory : firstDirectory;
  }

  /** The translated programs that the guest can see. */
  public List<Executable> programs() {
    List<Executable> programs = new ArrayList<>();
    for (Node root : mounts.values()) {
      if (root instanceof ProgramNode program) {
        programs.add(program.executable);
      }
    }
    return programs;
  }

  /** The file of each descriptor, so some may come more than once. */
  List<OpenFile> openFiles() {
    List<OpenFile> files = new ArrayList<>();
    for (GuestProcess process : instance.processes) {
      for (int descriptor = 0; descriptor < process.descriptors.end(); descriptor++) {
        OpenFile file = process.descriptors.find(descriptor);
        if (file != null) {
          files.add(file);
        }
      }
    }
    return files;
  }

  /** The open files that are about to lose a name, each with its metadata noted. */
  Set<HostFile> openAt(HostNode node) throws IOException {
    Set<HostFile> found = new HashSet<>();
    for (OpenFile file : openFiles()) {
      if (file instanceof HostFile host && host.isAt(node) && found.add(host)) {
        host.stat();
      }
    }
    return found;
  }

  /** Keeps the descriptors of a directory that has gone from reaching a new one in its place. */
  void removed(HostNode directory) {
    for (OpenFile file : openFiles()) {
      if (file instanceof Directory open && open.path.equals(directory.path)) {
        open.removed = true;
      }
    }
  }

  /** Java has only paths for open files and working directories, so they must follow a rename. */
  void renamed(HostNode from, HostNode to) throws IOException {
    for (OpenFile file : openFiles()) {
      if (file.path != null && Node.isWithin(file.path, from.path)) {
        file.path = to.path + file.path.substring(from.path.length());
        if (file instanceof HostFile host) {
          host.moved(from, to);
        }
      } else if (file instanceof HostFile host && host.isAt(from)) {
        // It was opened by way of a symbolic link, or by another of its names.
        host.follow(to);
      }
    }
    for (GuestProcess process : instance.processes) {
      if (Node.isWithin(directoryOf(process), from.path)) {
        process.workingDirectory = to.path + directoryOf(process).substring(from.path.length());
      }
    }
  }
}
