package dev.nestedvm;

import dev.nestedvm.machine.Cpu;
import dev.nestedvm.machine.Host;
import dev.nestedvm.machine.NonLocalJump;

/** Receives C's calls to imports and to Java's function pointers. */
final class Upcalls implements Host {
  /** Null if the library has none. */
  final Object imports;

  private final Instance instance;
  private final Library owner;

  /** Null until a thread that C started calls back. Such a thread already has its turn. */
  private volatile ThreadLocal<Context> guestThreads;

  Upcalls(Instance instance, Library owner, Object imports) {
    this.instance = instance;
    this.owner = owner;
    this.imports = imports;
  }

  /** Returns null on any thread that C did not start. */
  Context contextOfGuestThread() {
    ThreadLocal<Context> contexts = guestThreads;
    return contexts == null ? null : contexts.get();
  }

  @Override
  public boolean call(Cpu cpu, int address) {
    Callbacks.Entry entry = instance.callbacks.find(address);
    if (entry == null && imports == null) {
      return false;
    }
    Context context = cpu == instance.main.cpu ? instance.main : adopt(cpu);
    int outerSp = context.sp;
    int sp = context.registers[Cpu.SP];
    context.sp = sp;
    try {
      Upcall call = new Upcall(context, sp);
      if (entry != null) {
        entry.stub.callJava(entry.target, call);
      } else if (!owner.callImport(address, imports, call)) {
        return false;
      }
    } catch (Throwable thrown) {
      throw leaving(context, thrown);
    } finally {
      context.sp = outerSp;
    }
    context.registers[Cpu.SP] = sp;
    if (instance.failure() != null) {
      throw leaving(context, instance.failure());
    }
    return true;
  }

  /** Returns what is to unwind the C frames when a callback throws. */
  private RuntimeException leaving(Context context, Throwable thrown) {
    if (thrown instanceof NonLocalJump jump) {
      context.resumeJump();
      return jump;
    } else if (thrown instanceof StackOverflowError overflow) {
      throw overflow;
    }
    // A callback that merely found the instance ended should not hide why it ended.
    Throwable failure = instance.failure();
    boolean isEcho =
        failure != null && thrown instanceof IllegalStateException && thrown.getCause() == failure;
    if (context != instance.main && context.depth == 0) {
      // No Java caller is waiting on this thread, so the exception goes to the one on the main
      // thread.
      instance.stop(thrown);
    }
    return new CallbackFailure(isEcho ? failure : thrown);
  }

  private synchronized Context adopt(Cpu cpu) {
    if (guestThreads == null) {
      guestThreads = new ThreadLocal<>();
    }
    Context context = guestThreads.get();
    if (context == null || context.cpu != cpu) {
      context = new Context(instance, cpu);
      guestThreads.set(context);
    }
    return context;
  }
}
