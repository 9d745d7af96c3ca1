package dev.nestedvm.kernel.fs;

import dev.nestedvm.kernel.GuestProcess;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.io.OpenFile;
import dev.nestedvm.kernel.io.Stat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** /proc/self. */
final class ProcNode extends VirtualNode {
  static final String PATH = "/proc/self";

  private final GuestProcess process;

  /** Null stands for whichever process looks. */
  ProcNode(GuestProcess process) {
    super(PATH, Stat.DIRECTORY);
    this.process = process;
  }

  @Override
  Node enter(Task task) {
    return new ProcNode(task.process);
  }

  @Override
  List<String> list() {
    return List.of("cmdline", "cwd", "exe", "fd", "maps");
  }

  @Override
  Node child(String name, boolean last) throws IOException {
    String inner = join(path, name);
    return switch (name) {
      case "cmdline" ->
          new VirtualNode(inner, Stat.REGULAR, String.join("\0", process.arguments) + "\0");
      case "cwd" ->
          new VirtualNode(inner, Stat.LINK, process.instance.files().directoryOf(process));
      case "exe" -> new VirtualNode(inner, Stat.LINK, process.executable.path);
      case "fd" -> new DescriptorList(inner);
      // glibc reads this to find the main thread's stack.
      case "maps" ->
          new VirtualNode(
              inner,
              Stat.REGULAR,
              String.format(
                  "%08x-%08x rwxp 00000000 00:00 0\n%08x-%08x rwxp 00000000 00:00 0 [stack]\n",
                  process.space.memory.base(),
                  process.space.stackBottom,
                  process.space.stackBottom,
                  process.space.stackTop));
      default ->
          process.instance.settings.hostFiles && name.startsWith("mount")
              ? HostMount.WHOLE_HOST.at(inner)
              : super.child(name, last);
    };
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
      OpenFile file =
          name.matches("\\d{1,9}") ? process.descriptors.find(Integer.parseInt(name)) : null;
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
