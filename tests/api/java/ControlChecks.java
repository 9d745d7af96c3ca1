import com.acme.Control;
import dev.nestedvm.AbortFault;
import dev.nestedvm.CType;
import dev.nestedvm.GuestConfig;
import dev.nestedvm.GuestExitException;
import dev.nestedvm.GuestInterruptedException;
import dev.nestedvm.GuestOutOfMemoryException;
import dev.nestedvm.GuestTimeoutException;
import dev.nestedvm.NullPointerFault;
import dev.nestedvm.Pointer;
import dev.nestedvm.Pool;
import dev.nestedvm.Scope;
import dev.nestedvm.Snapshot;
import dev.nestedvm.StackOverflowFault;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** Runs in a heap of 256 MB. */
class ControlChecks extends Checks {
  private static final List<Consumer<Control>> ENDLESS =
      List.of(Control::spin, Control::sleep_long);

  private final List<Control> opened = new ArrayList<>();
  private final Control control = open(config -> config);

  public void seesNothingUntilItIsGranted() throws Exception {
    Path file = Files.writeString(Path.of("granted.txt").toAbsolutePath(), "A");
    same(-1, control.first_byte_of_file(file.toString()));
    same(null, control.variable("PATH"));
    Control granted =
        open(config -> config.mountReadOnly("/data", file.getParent()).environment("A", "b"));
    same(65, granted.first_byte_of_file("/data/granted.txt"));
    same("b", granted.variable("A"));
  }

  public void closeFlushesAndIsFinal() {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Control greeter = open(config -> config.stdout(out));
    Scope scope = greeter.scope();
    Pointer<Byte> name = scope.string("Ada");
    greeter.greet("Bob");
    Snapshot.of(greeter).newInstance().close();
    greeter.greet(name);
    greeter.close();
    same("hello, Bobhello, Ada", out.toString(StandardCharsets.UTF_8));
    scope.close();
    requireEnded(greeter);
    fails(IllegalStateException.class, name::string);
  }

  public void faultsAreTypedAndFinal() {
    AbortFault abort = fails(AbortFault.class, control::do_abort);
    check(abort == fails(IllegalStateException.class, control::increment).getCause());
    requireEnded(control);

    Control crashing = open(config -> config);
    Throwable crash = fails(NullPointerFault.class, () -> crashing.dereference(Pointer.none()));
    same("dereference", crash.getStackTrace()[0].getMethodName());
    requireEnded(crashing);

    Control exiting = open(config -> config);
    same(3, fails(GuestExitException.class, () -> exiting.do_exit(3)).status());
    requireEnded(exiting);
  }

  public void aCallbackCannotSwallowAFault() {
    fails(
        AbortFault.class,
        () -> control.run(text -> fails(AbortFault.class, control::do_abort).signal()));
  }

  public void timeoutsStopAnyCall() throws Exception {
    for (Consumer<Control> endless : ENDLESS) {
      Control limited = open(config -> config.timeout(Duration.ofMillis(400)));
      limited.increment();
      Thread.sleep(500);
      same(2, limited.increment());
      long start = System.nanoTime();
      fails(GuestTimeoutException.class, () -> endless.accept(limited));
      check(System.nanoTime() - start >= 400_000_000);
      requireEnded(limited);
    }
  }

  public void interruptsStopAnyCall() {
    for (Consumer<Control> endless : ENDLESS) {
      Control target = open(config -> config);
      soon(Thread.currentThread()::interrupt);
      fails(GuestInterruptedException.class, () -> endless.accept(target));
      check(Thread.interrupted());
      requireEnded(target);
    }
    soon(Thread.currentThread()::interrupt);
    fails(
        GuestInterruptedException.class,
        () -> control.withFullStack(() -> control.run(text -> spin())));
    check(Thread.interrupted());
  }

  public void closeStopsAnyCall() {
    for (Consumer<Control> endless : ENDLESS) {
      Control target = open(config -> config);
      CompletableFuture<Void> closed = soon(target::close);
      fails(IllegalStateException.class, () -> endless.accept(target));
      closed.join();
    }
  }

  public void aLeakStopsAtTheCap() {
    Control capped = open(config -> config.memoryLimit(32 << 20));
    byte[] large = new byte[4 << 20];
    for (int i = 0; i < 50; i++) {
      try (Scope scope = capped.scope()) {
        scope.bytes(large);
        capped.first_byte(large);
      }
    }
    int megabytes = 0;
    while (megabytes < 100 && capped.leak(1 << 20) == 1) {
      megabytes++;
    }
    same(megabytes + " true", megabytes + " " + (megabytes >= 20 && megabytes < 32));
    fails(GuestOutOfMemoryException.class, () -> capped.first_byte(large));
    fails(GuestOutOfMemoryException.class, () -> capped.allocate(CType.INT, Long.MAX_VALUE));
    same(1, capped.increment());
  }

  public void deepRecursionAsksForAFullStack() {
    Control roomy = open(config -> config.stackSize(16 << 20));
    same(200_000, roomy.withFullStack(() -> roomy.recurse(200_000)));
    fails(StackOverflowFault.class, () -> roomy.withFullStack(() -> roomy.recurse(5_000_000)));
    fails(StackOverflowFault.class, () -> control.recurse(5_000_000));
    requireEnded(control);
  }

  public void callsRunOnTheCallersThread() throws Exception {
    onThreads(
        () -> {
          Thread caller = Thread.currentThread();
          same(1, control.run(text -> Thread.currentThread() == caller ? 1 : 0));
        });
  }

  public void aHundredThreadsTakeTurns() throws Exception {
    onThreads(
        () -> {
          for (int i = 0; i < 100; i++) {
            control.increment_slowly();
          }
        });
    same(10_000, control.count());
  }

  public void aHundredThreadsShareAPool() throws Exception {
    Set<Control> busy = ConcurrentHashMap.newKeySet();
    Pool<Control> pool = Snapshot.of(control.count(1000)).pool(4);
    onThreads(
        () -> {
          for (int i = 0; i < 20; i++) {
            pool.accept(
                lent -> {
                  check(busy.add(lent) && busy.size() <= 4 && lent.increment() > 1000);
                  Thread.yield();
                  busy.remove(lent);
                });
          }
          fails(AbortFault.class, () -> pool.accept(Control::do_abort));
        });
    Control last = pool.apply(lent -> lent);
    check(last.isOpen());
    pool.close();
    requireEnded(last);
    fails(IllegalStateException.class, () -> pool.accept(Control::increment));
    same(1000, control.count());
  }

  public void clonesAreIndependent() {
    Pointer<Integer> cell = control.allocate(CType.INT, 1).set(7);
    control.keep(String::length);
    Snapshot<Control> snapshot = Snapshot.of(control.count(10));
    cell.set(8);
    control.close();
    try (Control first = snapshot.newInstance();
        Control second = snapshot.newInstance()) {
      same(List.of(11, 12, 11), List.of(first.increment(), first.increment(), second.increment()));
      cell.in(first).set(9);
      same(7, second.dereference(cell.in(second)));
      same(4, second.run_kept());
      same(1, second.leak(8 << 20));
      fails(IllegalStateException.class, () -> first.run(text -> Snapshot.of(first).hashCode()));
    }
  }

  public void threadsOfTheLibraryCallBack() {
    same(9, control.run_on_thread(text -> text.length() + control.increment()));
    RuntimeException mine = new ArithmeticException();
    Control.task throwing =
        text -> {
          throw mine;
        };
    check(mine == fails(ArithmeticException.class, () -> control.run_on_thread(throwing)));
  }

  public void tenThousandInstancesLeaveNothingBehind() {
    for (int i = 0; i < 10_000; i++) {
      // They stay reachable, so close itself must let go of the memory.
      Control instance = open(config -> config);
      same(1, instance.increment());
      instance.close();
    }
  }

  @Override
  void finish() {
    opened.forEach(Control::close);
  }

  private Control open(UnaryOperator<GuestConfig.Builder> configure) {
    Control instance = new Control(configure.apply(GuestConfig.isolated().toBuilder()).build());
    opened.add(instance);
    return instance;
  }

  private int spin() {
    control.spin();
    return 0;
  }

  private static void requireEnded(Control instance) {
    check(!instance.isOpen());
    fails(IllegalStateException.class, instance::increment);
    fails(IllegalStateException.class, instance::count);
    instance.close();
    instance.close();
    fails(IllegalStateException.class, instance::increment);
  }

  private static CompletableFuture<Void> soon(Runnable action) {
    return CompletableFuture.runAsync(
        action, CompletableFuture.delayedExecutor(150, TimeUnit.MILLISECONDS));
  }

  /** Runs a task on a hundred threads, which are virtual if this JDK has those. */
  private static void onThreads(Runnable task) throws Exception {
    ExecutorService threads =
        Runtime.version().feature() < 21
            ? Executors.newFixedThreadPool(100)
            : (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    Callable<Object> callable = Executors.callable(task);
    for (Future<Object> done : threads.invokeAll(Collections.nCopies(100, callable))) {
      done.get();
    }
    threads.shutdown();
  }
}
