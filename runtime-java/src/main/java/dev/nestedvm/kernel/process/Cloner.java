package dev.nestedvm.kernel.process;

import static dev.nestedvm.kernel.Errno.EAGAIN;
import static dev.nestedvm.kernel.Errno.EINVAL;
import static dev.nestedvm.kernel.Errno.ENOSYS;
import static dev.nestedvm.kernel.signal.Signal.SIGRTMAX;

import dev.nestedvm.kernel.Call;
import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.GuestProcess;
import dev.nestedvm.kernel.Instance;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.memory.AddressSpace;
import dev.nestedvm.machine.Cpu;

/** clone(2), in its three useful forms: a thread, fork and vfork. */
final class Cloner {
  static final int VM = 0x100;
  static final int VFORK = 0x4000;

  private static final int EXIT_SIGNAL = 0xff;
  private static final int FS = 0x200;
  private static final int FILES = 0x400;
  private static final int SIGHAND = 0x800;
  private static final int THREAD = 0x10000;
  private static final int SYSVSEM = 0x40000;
  private static final int SETTLS = 0x80000;
  private static final int PARENT_SETTID = 0x100000;
  private static final int CHILD_CLEARTID = 0x200000;
  private static final int DETACHED = 0x400000;
  private static final int CHILD_SETTID = 0x1000000;
  private static final int AS_THREAD = VM | FS | FILES | SIGHAND | THREAD;
  private static final int FOR_ANY =
      EXIT_SIGNAL | SYSVSEM | SETTLS | PARENT_SETTID | CHILD_CLEARTID | DETACHED | CHILD_SETTID;

  private final Call call;
  private final Instance instance;
  private final int flags;
  private final int stack;

  Cloner(Call call, int flags, int stack) {
    this.call = call;
    this.instance = call.task.instance;
    this.flags = flags;
    this.stack = stack;
  }

  private boolean has(int flag) {
    return (flags & flag) == flag;
  }

  int run() {
    Errno.requireFlags(flags, FOR_ANY | (has(AS_THREAD) ? AS_THREAD : VM | VFORK));
    Errno.require((flags & EXIT_SIGNAL) <= SIGRTMAX, EINVAL);
    Cpu cpu = call.task.cpu;
    Errno.require(cpu.resumable() && (stack != 0 || cpu.code().faithful()), ENOSYS);
    Errno.require(instance.taskCount() < instance.settings.maxThreads, EAGAIN);
    if (has(PARENT_SETTID)) {
      call.memory.index(call.a2, 4);
    }
    if (has(CHILD_SETTID)) {
      call.memory.index(call.arg(4), 4);
    }
    instance.shareWithThreads(call.task);
    return has(THREAD) ? start(new Task(call.process, instance.nextId())) : startProcess();
  }

  private int startProcess() {
    Errno.require(instance.processes.size() < instance.settings.maxProcesses, EAGAIN);
    GuestProcess parent = call.process;
    AddressSpace space = has(VM) ? parent.space : parent.space.copy(instance.memory, call.sp);
    GuestProcess child = new GuestProcess(instance, parent.descriptors.copy());
    child.inherit(parent);
    child.space = space;
    child.group = parent.group;
    child.session = parent.session;
    child.exitSignal = flags & EXIT_SIGNAL;
    start(new Task(child, child.id));
    // The child cannot run before this task gives way, and a failure above leaves no trace.
    child.parent = parent;
    child.holdsParent = has(VFORK);
    parent.children.add(child);
    instance.processes.add(child);
    while (child.holdsParent) {
      parent.signals().childChanges.add(call.task);
      call.task.sleep(Task.FOREVER, 0);
    }
    return child.id;
  }

  private int start(Task child) {
    AddressSpace space = child.process.space;
    Cpu cpu = call.task.cpu.fork(child, space.memory.bytes());
    int stackSize = instance.stackSize;
    if (stack != 0) {
      int bottom = space.stackBottom(stack);
      cpu.r[Cpu.SP] = stack;
      cpu.limitStack(bottom);
      stackSize = has(THREAD) && bottom != 0 ? stack - bottom : stackSize;
    }
    if (has(SETTLS)) {
      cpu.tls = call.a3;
    }
    if (has(PARENT_SETTID)) {
      call.memory.putInt(call.a2, child.id);
    }
    if (has(CHILD_SETTID)) {
      space.memory.putInt(call.arg(4), child.id);
    }
    child.clearOnExit = has(CHILD_CLEARTID) ? call.arg(4) : 0;
    child.inherit(call.task, !has(VM) || has(VFORK));
    child.attach(cpu, 0);
    child.process.tasks.add(child);
    child.start(stackSize);
    return child.id;
  }
}
