package dev.nestedvm.kernel.exec;

import static dev.nestedvm.kernel.Errno.E2BIG;
import static dev.nestedvm.kernel.Errno.EACCES;
import static dev.nestedvm.kernel.Errno.ELOOP;
import static dev.nestedvm.kernel.Errno.ENOEXEC;
import static dev.nestedvm.kernel.Errno.ENOMEM;
import static dev.nestedvm.kernel.Errno.EPERM;
import static dev.nestedvm.kernel.io.OpenFlags.O_RDONLY;
import static dev.nestedvm.kernel.signal.Signal.SIGCHLD;

import dev.nestedvm.kernel.Call;
import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.GuestProcess;
import dev.nestedvm.kernel.Instance;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.Unwind;
import dev.nestedvm.kernel.fs.Lookup;
import dev.nestedvm.kernel.fs.Node;
import dev.nestedvm.kernel.fs.ProgramNode;
import dev.nestedvm.kernel.io.OpenFile;
import dev.nestedvm.kernel.io.Stat;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** execve(2), of a translated program, another MIPS executable or a script. */
public final class Exec {
  private static final int HEADER = 256;
  private static final int DEEPEST_SCRIPT = 4;

  private final Task task;
  private final Lookup lookup;
  private final List<String> arguments;

  private Exec(Task task, Lookup lookup, List<String> arguments) {
    this.task = task;
    this.lookup = lookup;
    this.arguments = arguments;
  }

  /**
   * Replaces the caller's program, and returns only by an exception.
   *
   * @param first the position of the path among the call's arguments
   */
  public static int run(Call call, int directory, int first, int flags) throws IOException {
    Errno.requireFlags(flags, Lookup.AT_EMPTY_PATH | Lookup.AT_SYMLINK_NOFOLLOW);
    // A library's caller must get its own code back.
    Errno.require(!call.process.tasks.get(0).borrowsThread(), EPERM);
    String path = call.string(call.arg(first));
    List<String> arguments = strings(call, call.arg(first + 1));
    List<String> environment = strings(call, call.arg(first + 2));
    if (arguments.isEmpty()) {
      arguments.add("");
    }
    Executable program;
    try (Lookup lookup = new Lookup(call.task)) {
      program = new Exec(call.task, lookup, arguments).find(directory, path, flags, 0);
    }
    Executable linker = linkerFor(call.task, program);
    Instance instance = call.task.instance;
    boolean translates = instance.settings.loader != null && program.code.interpretedFile() != null;
    if (translates && linker == null) {
      program = instance.translations().ofStatic(call.task, program);
    }
    replace(call.task, new Loader(instance, program, linker, arguments, environment));
    if (!path.isEmpty()) {
      call.task.rename(path.substring(path.lastIndexOf('/') + 1));
    }
    if (translates && linker != null) {
      instance.translations().noteLoaded(call.task, program);
    }
    throw new Unwind();
  }

  /** Like {@link #linkerFor}, for an instance's first program, so it fails in Java's terms. */
  public static Executable firstLinker(Task task, Executable program) {
    try {
      return linkerFor(task, program);
    } catch (IOException | Errno e) {
      throw new IllegalArgumentException(
          "cannot start a dynamically linked program: the guest cannot execute "
              + Call.decode(program.dynamicLinker())
              + "; mount the folder that has it and the libraries",
          e);
    }
  }

  /** The dynamic linker that a program asks for, from the guest's files, or null. */
  private static Executable linkerFor(Task task, Executable program) throws IOException {
    if (program.dynamicLinker() == null || program.libraries != null) {
      return null;
    }
    try (Lookup lookup = new Lookup(task)) {
      return new Exec(task, lookup, List.of())
          .find(Lookup.AT_FDCWD, program.dynamicLinker(), 0, DEEPEST_SCRIPT);
    }
  }

  private static List<String> strings(Call call, int vector) {
    List<String> strings = new ArrayList<>();
    long size = 0;
    for (int at = vector; vector != 0 && call.memory.getInt(at) != 0; at += 4) {
      String string = call.string(call.memory.getInt(at));
      size += string.length() + 1;
      Errno.require(size <= call.task.instance.stackSize, E2BIG);
      strings.add(string);
    }
    return strings;
  }

  private Executable find(int directory, String path, int flags, int depth) throws IOException {
    Node node = lookup.resolve(directory, path, flags).existing();
    if (node instanceof ProgramNode program) {
      return program.executable;
    }
    Errno.require(node.type() == Stat.REGULAR, node.type() == Stat.LINK ? ELOOP : EACCES);
    node.checkAccess(1);
    OpenFile file = node.open(task, O_RDONLY, 0).retain();
    byte[] header = new byte[HEADER];
    try {
      file.readFully(0, header, 0, HEADER);
      if (header[0] != '#' || header[1] != '!') {
        Errno.require(Executable.isElf(header), ENOEXEC);
        return binary(file, node.path);
      }
    } finally {
      file.release();
    }
    Errno.require(depth < DEEPEST_SCRIPT, ELOOP);
    String line = new String(header, 2, HEADER - 2, StandardCharsets.ISO_8859_1);
    String[] words = line.split("[\n\0]", 2)[0].strip().split("[ \t]+", 2);
    Errno.require(!words[0].isEmpty(), ENOEXEC);
    arguments.set(0, directory == Lookup.AT_FDCWD ? path : node.path);
    arguments.addAll(0, List.of(words));
    return find(Lookup.AT_FDCWD, words[0], 0, depth + 1);
  }

  /** Compiled code if the file is one that has been translated, otherwise the interpreter. */
  private Executable binary(OpenFile file, String path) throws IOException {
    Instance instance = task.instance;
    Stat stat = file.stat();
    List<Object> version = List.of(path, stat.inode, stat.size, stat.changed);
    if (!version.equals(instance.lastExecutedVersion)) {
      byte[] bytes = readWhole(instance, file);
      Executable found = Executable.interpret(bytes, path);
      for (Executable program : instance.files().programs()) {
        found = program.isTranslationOf(bytes) ? program.at(path) : found;
      }
      instance.lastExecuted = found;
      instance.lastExecutedVersion = version;
    }
    return instance.lastExecuted;
  }

  static byte[] readWhole(Instance instance, OpenFile file) throws IOException {
    long size = file.stat().size;
    Errno.require(size <= Math.min(instance.memory.limit, 1 << 30), ENOMEM);
    byte[] bytes = new byte[(int) size];
    file.readFully(0, bytes, 0, bytes.length);
    return bytes;
  }

  private static void replace(Task task, Loader loaded) {
    GuestProcess process = task.process;
    for (Task other : process.tasks) {
      if (other != task) {
        other.doom(new Unwind());
      }
    }
    process.tasks.remove(task);
    process.tasks.add(0, task);
    task.id = process.id;
    task.clearOnExit = 0;
    task.robustList = 0;
    process.exitSignal = SIGCHLD;
    process.descriptors.closeForExec(process);
    if (process.hasSignals()) {
      process.signals().resetForExec();
      task.signals().resetForExec();
    }
    loaded.install(task);
    process.releaseParent();
  }
}
