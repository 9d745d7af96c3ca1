package dev.nestedvm.kernel.exec;

import static dev.nestedvm.kernel.Errno.E2BIG;
import static dev.nestedvm.kernel.Errno.ENOMEM;

import dev.nestedvm.kernel.Call;
import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.Instance;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.memory.AddressSpace;
import dev.nestedvm.kernel.system.Entropy;
import dev.nestedvm.machine.Cpu;
import dev.nestedvm.machine.Memory;
import java.util.Arrays;
import java.util.List;

/** Builds the address space and the start-up stack of a new program, as execve(2) does. */
public final class Loader {
  private static final int AT_PHDR = 3;
  private static final int AT_PHENT = 4;
  private static final int AT_PHNUM = 5;
  private static final int AT_PAGESZ = 6;
  private static final int AT_BASE = 7;
  private static final int AT_ENTRY = 9;
  private static final int AT_HWCAP = 16;
  private static final int AT_CLKTCK = 17;
  private static final int AT_SECURE = 23;
  private static final int AT_RANDOM = 25;
  private static final int AT_EXECFN = 31;
  private static final int AUXILIARY_WORDS = 24;

  /** Programs of like size then map a library at one address, and share its translation. */
  private static final int LAYOUT_STEP = 2 << 20;

  private final Executable executable;
  private final List<String> arguments;
  private final AddressSpace space;
  private final Memory memory;
  private int entry;
  private int sp;

  /**
   * Loads a program without touching any process, so that a failure leaves the caller whole.
   *
   * @param linker the dynamic linker, or null if it needs none or has its own
   */
  public Loader(
      Instance instance,
      Executable executable,
      Executable linker,
      List<String> arguments,
      List<String> environment) {
    this.executable = executable;
    this.arguments = arguments;
    Errno.require(size(arguments) + size(environment) <= instance.stackSize / 4, E2BIG);
    int bias = executable.code.loadBias();
    int end = executable.end() + bias;
    int linkerBias = 0;
    if (executable.libraries != null) {
      SharedLibrary own = executable.libraries.linker();
      linker = Executable.interpret(own.bytes(), own.path);
      linkerBias = own.bias;
      end = executable.libraries.end();
    } else if (linker != null) {
      linkerBias = (int) AddressSpace.pageUp(end) - linker.start();
      end = linker.end() + linkerBias;
      if (instance.settings.loader != null) {
        end = (end + LAYOUT_STEP - 1) & -LAYOUT_STEP;
      }
    }
    space =
        AddressSpace.create(
            instance.memory,
            executable.code.base(),
            end,
            instance.stackSize,
            executable.bigEndian());
    memory = space.memory;
    int headers = load(executable, bias);
    entry = executable.entry() + bias;
    sp = space.stackTop - 16;
    int name = push(Call.bytes(executable.path + '\0'));
    int random = push(Entropy.bytes(16));
    int[] auxiliary = {
      AT_PHDR,
      headers,
      AT_PHENT,
      32,
      AT_PHNUM,
      executable.headerCount(),
      AT_PAGESZ,
      AddressSpace.PAGE,
      AT_BASE,
      linkerBias,
      AT_ENTRY,
      entry,
      AT_HWCAP,
      0,
      AT_CLKTCK,
      100,
      AT_SECURE,
      0,
      AT_RANDOM,
      random,
      AT_EXECFN,
      name
    };
    pushVectors(environment, Arrays.copyOf(auxiliary, AUXILIARY_WORDS));
    if (linker != null) {
      load(linker, linkerBias);
      entry = linker.entry() + linkerBias;
    }
  }

  private static long size(List<String> strings) {
    long size = 0;
    for (String string : strings) {
      size += string.length() + 5;
    }
    return size;
  }

  /** Copies the segments in, and returns the address of the program headers. */
  private int load(Executable file, int bias) {
    int headers = 0;
    for (Executable.Segment segment : file.segments()) {
      if (segment.type == Executable.PT_LOAD && segment.fileSize > 0) {
        memory.put(segment.address + bias, file.file, segment.offset, segment.fileSize);
        int within = file.headersOffset() - segment.offset;
        if (within >= 0 && within < segment.fileSize) {
          headers = segment.address + bias + within;
        }
      }
    }
    return headers;
  }

  private int push(byte[] bytes) {
    sp -= bytes.length;
    memory.put(sp, bytes);
    return sp;
  }

  /** Pushes argc, argv, envp and the auxiliary vector, with the strings in order above them. */
  private void pushVectors(List<String> environment, int[] auxiliary) {
    int argc = arguments.size();
    int[] words = new int[argc + environment.size() + 3 + auxiliary.length];
    words[0] = argc;
    for (int i = environment.size() - 1; i >= 0; i--) {
      words[argc + 2 + i] = push(Call.bytes(environment.get(i) + '\0'));
    }
    for (int i = argc - 1; i >= 0; i--) {
      words[1 + i] = push(Call.bytes(arguments.get(i) + '\0'));
    }
    System.arraycopy(auxiliary, 0, words, words.length - auxiliary.length, auxiliary.length);
    sp = (sp - 4 * words.length) & -16;
    for (int i = 0; i < words.length; i++) {
      memory.putInt(sp + 4 * i, words[i]);
    }
  }

  /** Makes the loaded program the one that a task's process runs. */
  public void install(Task task) {
    task.process.space = space;
    task.process.executable = executable;
    task.process.arguments = arguments;
    task.name = executable.path.substring(executable.path.lastIndexOf('/') + 1);
    Cpu cpu =
        new Cpu(executable.code, task, memory.bytes(), memory.bigEndian(), executable.nan2008());
    if (task.cpu != null) {
      cpu.shareStatistics(task.cpu);
    }
    cpu.r[Cpu.SP] = sp;
    cpu.limitStack(space.stackBottom);
    task.attach(cpu, entry);
  }

  /** Says in Java's terms why the first process of an instance could not be made. */
  public static IllegalArgumentException explain(Instance instance, Executable program, Errno e) {
    String why =
        switch (e.number) {
          case E2BIG ->
              "its arguments and environment exceed a quarter of its stack; enlarge the stack";
          case ENOMEM ->
              "its "
                  + (program.end() - program.start() >> 10)
                  + " kB and its stack of "
                  + (instance.stackSize >> 10)
                  + " kB exceed the memory limit or the Java heap; raise those or shrink the stack";
          default -> "its image is damaged; translate it again";
        };
    return new IllegalArgumentException("cannot start " + program.name() + ": " + why);
  }
}
