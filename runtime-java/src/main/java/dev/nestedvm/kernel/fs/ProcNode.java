package dev.nestedvm.kernel.fs;

import dev.nestedvm.kernel.GuestProcess;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.io.OpenFile;
import dev.nestedvm.kernel.io.Stat;
import dev.nestedvm.kernel.system.HostUser;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** /proc/self, or the like for another process of the instance. */
final class ProcNode extends VirtualNode {
  private static final String SELF = "/proc/self";

  private final GuestProcess process;
  private final Task viewer;

  /** The mount, which stands for whichever process looks. */
  ProcNode() {
    this(SELF, null, null);
  }

  private ProcNode(String path, GuestProcess process, Task viewer) {
    super(path, Stat.DIRECTORY);
    this.process = process;
    this.viewer = viewer;
  }

  static Node of(Task viewer, String path, int id) {
    for (GuestProcess process : viewer.instance.processes) {
      if (process.id == id) {
        return new ProcNode(path, process, viewer);
      }
    }
    return new VirtualNode(path, MISSING);
  }

  /** Whether a name is the number of a process, thread or descriptor. */
  static boolean isId(String name) {
    return name.matches("\\d{1,9}");
  }

  @Override
  Node enter(Task task) {
    return new ProcNode(SELF, task.process, task);
  }

  @Override
  public Stat stat() throws IOException {
    Stat stat = super.stat();
    stat.user = HostUser.UID;
    stat.group = HostUser.GID;
    return stat;
  }

  @Override
  List<String> list() {
    return List.of("cmdline", "comm", "cwd", "exe", "fd", "maps", "root", "stat", "status", "task");
  }

  @Override
  Node child(String name, boolean last) throws IOException {
    String inner = join(path, name);
    ProcessFacts facts = new ProcessFacts(process, viewer);
    return switch (name) {
      case "cmdline" ->
          new VirtualNode(
              inner,
              Stat.REGULAR,
              process.ended ? "" : String.join("\0", process.arguments) + "\0");
      case "comm" ->
          process.tasks.isEmpty()
              ? super.child(name, last)
              : new ThreadNameNode(inner, process.tasks.get(0));
      case "cwd" ->
          new VirtualNode(inner, Stat.LINK, process.instance.files().directoryOf(process));
      case "exe" -> new VirtualNode(inner, Stat.LINK, process.executable.path);
      case "fd" -> new DescriptorList(inner);
      case "maps" -> new VirtualNode(inner, Stat.REGULAR, facts.maps());
      case "root" -> new VirtualNode(inner, Stat.LINK, "/");
      case "stat" -> new VirtualNode(inner, Stat.REGULAR, facts.stat());
      case "status" -> new VirtualNode(inner, Stat.REGULAR, facts.status());
      case "task" -> new ThreadList(inner);
      default ->
          process.instance.settings.hostFiles && (name.startsWith("mount") || name.equals("net"))
              ? new HostNode(
                  inner,
                  HostMount.WHOLE_HOST,
                  Path.of(SELF).resolve(HostMount.WHOLE_HOST.parse(name)))
              : super.child(name, last);
    };
  }

  private final class ThreadList extends VirtualNode {
    ThreadList(String path) {
      super(path, Stat.DIRECTORY);
    }

    @Override
    List<String> list() {
      List<String> names = new ArrayList<>();
      for (Task task : process.tasks) {
        if (!task.isDoomed()) {
          names.add(Integer.toString(task.id));
        }
      }
      return names;
    }

    @Override
    Node child(String name, boolean last) throws IOException {
      Task task = isId(name) ? process.task(Integer.parseInt(name)) : null;
      if (task == null) {
        return super.child(name, last);
      }
      return new VirtualNode(join(path, name), Stat.DIRECTORY) {
        @Override
        List<String> list() {
          return List.of("comm");
        }

        @Override
        Node child(String entry, boolean ends) throws IOException {
          return entry.equals("comm")
              ? new ThreadNameNode(join(path, entry), task)
              : super.child(entry, ends);
        }
      };
    }
  }

  private final class DescriptorList extends VirtualNode {
    DescriptorList(String path) {
      super(path, Stat.DIRECTORY);
    }

    @Override
    List<String> list() {
      List<String> names = new ArrayList<>();
      for (int descriptor = 0; descriptor < process.descriptors.end(); descriptor++) {
        if (process.descriptors.find(descriptor) != null) {
          names.add(Integer.toString(descriptor));
        }
      }
      return names;
    }

    @Override
    Node child(String name, boolean last) throws IOException {
      OpenFile file = isId(name) ? process.descriptors.find(Integer.parseInt(name)) : null;
      if (file == null) {
        return super.child(name, last);
      }
      String inner = join(path, name);
      return new VirtualNode(inner, Stat.LINK, describe(file)) {
        @Override
        Node destination() {
          return file instanceof Directory ? null : new DescriptorNode(inner, file);
        }
      };
    }

    private String describe(OpenFile file) throws IOException {
      if (file.path != null) {
        return file.path;
      }
      Stat stat = file.stat();
      String kind =
          stat.type() == Stat.SOCKET ? "socket" : stat.type() == Stat.FIFO ? "pipe" : "anon_inode";
      return kind + ":[" + stat.inode + "]";
    }
  }
}
