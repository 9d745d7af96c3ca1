import dev.nestedvm.GuestConfig;
import dev.nestedvm.GuestProgram;
import dev.nestedvm.GuestTimeoutException;
import dev.nestedvm.NullPointerFault;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import nestedvm.probe.Probe;
import nestedvm.probe.Probe_Code;

/** Embedded programs: streams, exit status, control, limits and clean-up. */
final class Embedding {
  private Embedding() {}

  public static void main(String[] args) throws Exception {
    streams();
    endings();
    pausing();
    limits();
    Path folder = Path.of(args[0]);
    sharing(folder);
    closing(folder);
  }

  private static GuestConfig.Builder config() {
    return GuestConfig.isolated().toBuilder();
  }

  private static void streams() throws Exception {
    byte[] text = "caf\u00e9".getBytes(StandardCharsets.UTF_8);
    Check.script(config().stdin(new ByteArrayInputStream(text)), "input -> caf\u00e9", "input -> ");
    Check.script(
        config().environment("NAME", "\u00e9=1"), "env NAME -> \u00e9=1", "env PATH -> unset");
    Check.script(config().program("/bin/tool", new Probe_Code()), "run /bin/tool exit 3 -> 768");
    StringBuilder log = new StringBuilder();
    Check.script(config().trace(log), "read /none -> ENOENT");
    Check.equal(true, log.toString().contains("openat(-100, \"/none\", 0x2000, 0) = -1 ENOENT\n"));

    try (GuestProgram program = Probe.start(config().pipeStreams().build(), "input", "exit 9")) {
      Check.fails(IllegalThreadStateException.class, program::exitValue);
      program.outputWriter().append("question").flush();
      Check.equal("question", program.inputReader().readLine());
      Check.equal(9, program.onExit().get().exitValue());
      Check.equal(null, program.inputReader().readLine());
    }
  }

  private static void endings() throws Exception {
    GuestConfig brief = config().timeout(Duration.ofMillis(200)).build();
    Check.fails(GuestTimeoutException.class, Probe.start(brief, "spin")::waitFor);
    try (PipedInputStream silent = new PipedInputStream(new PipedOutputStream());
        PipedOutputStream unread = new PipedOutputStream(new PipedInputStream())) {
      GuestConfig stuck = brief.toBuilder().stdin(silent).stdout(unread).build();
      Check.fails(GuestTimeoutException.class, Probe.start(stuck, "input")::waitFor);
      Check.fails(GuestTimeoutException.class, Probe.start(stuck, "count")::waitFor);
    }
    Semaphore never = new Semaphore(0);
    OutputStream deaf =
        new OutputStream() {
          @Override
          public void write(int value) {
            never.acquireUninterruptibly();
          }
        };
    Check.fails(
        GuestTimeoutException.class,
        Probe.start(brief.toBuilder().stdout(deaf).build(), "count")::waitFor);
    never.release(Integer.MAX_VALUE);
    Check.fails(NullPointerFault.class, Probe.start(GuestConfig.isolated(), "crash")::waitFor);
    Check.equal(137, Probe.start(GuestConfig.isolated(), "spin").destroyForcibly().waitFor());
    Check.equal(142, Probe.start(GuestConfig.isolated(), "alarm 1", "spin").waitFor());
    try (GuestProgram program = Probe.start(config().pipeStreams().build(), "handle 15", "spin")) {
      Check.equal("ok", program.inputReader().readLine());
      Check.equal(false, program.waitFor(20, TimeUnit.MILLISECONDS));
      program.destroy();
      Check.equal(55, program.waitFor());
    }
  }

  private static void pausing() throws Exception {
    ByteArrayOutputStream dots = new ByteArrayOutputStream();
    try (GuestProgram program = Probe.start(config().stdout(dots).build(), "count")) {
      for (int round = 0; round < 3; round++) {
        int before = dots.size();
        while (dots.size() < before + 100) {
          Thread.sleep(1);
        }
        program.pause();
        int paused = dots.size();
        Thread.sleep(50);
        // A write that had already left the guest may still land.
        Check.equal(true, dots.size() <= paused + 1);
        program.resume();
      }
      program.pause();
    }
  }

  private static void limits() throws Exception {
    Check.script(config().maxDescriptors(10), "exhaust descriptors -> 7 EMFILE");
    Check.script(config().maxProcesses(4), "exhaust processes -> 3 EAGAIN");
    Check.script(config().maxThreads(6), "exhaust threads -> 5 EAGAIN");
    // Each process has its 8 MB of stack and about one of program.
    Check.script(config().memoryLimit(32 << 20), "exhaust processes -> 2 ENOMEM");
    Check.script(config().memoryLimit(32 << 20), "exhaust megabytes -> 2[123] ENOMEM");
    Check.script(config(), "exhaust megabytes -> \\d\\d\\d? ENOMEM");
    Check.fails(
        IllegalArgumentException.class, () -> Probe.start(config().memoryLimit(1 << 20).build()));
    Check.fails(IllegalArgumentException.class, () -> config().mount("/a/../b", Path.of(".")));
    Check.fails(
        IllegalArgumentException.class, () -> config().mount("/a", Path.of("no-such-folder")));
  }

  private static void sharing(Path folder) throws Exception {
    Files.writeString(folder.resolve("shared"), "0123456789");
    GuestConfig.Builder mounted = config().mount("/", folder);
    try (GuestProgram holder =
        Check.waiting(mounted, "open shared w", "flock", "lock", "map", "store first")) {
      Check.script(
          mounted,
          "open shared w -> ok",
          "flock -> EAGAIN",
          "lock -> EAGAIN",
          "map -> ok",
          "load -> first",
          "store second -> ok");
      Check.equal(true, holder.isAlive());
    }
    Check.equal("second\u0000789", Files.readString(folder.resolve("shared")));
    Check.equal(0, Probe.start(mounted.build(), "open shared w", "map", "store at-exit").waitFor());
    Check.equal("at-exit\u000089", Files.readString(folder.resolve("shared")));
  }

  private static long hostDescriptors() throws IOException {
    try (Stream<Path> open = Files.list(Path.of("/proc/self/fd"))) {
      return open.count();
    }
  }

  private static void closing(Path folder) throws Exception {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    long descriptors = 0;
    // The first round lets Java open what it keeps for good.
    for (int round = 0; round < 4; round++) {
      int port = Check.freePort();
      GuestConfig.Builder config =
          config().mount("/", folder).allowNetwork("127.0.0.1", port).maxProcesses(3).maxThreads(6);
      Check.waiting(
              config,
              "open shared w",
              "lock",
              "map",
              "listen 127.0.0.1 " + port,
              "connect 127.0.0.1 " + port,
              "alarm 100",
              "exhaust processes",
              "exhaust threads")
          .close();
      new ServerSocket(port, 1, loopback).close();
      try (FileChannel file =
          FileChannel.open(folder.resolve("shared"), StandardOpenOption.WRITE)) {
        Check.equal(true, file.tryLock() != null);
      }
      for (Thread thread : Thread.getAllStackTraces().keySet()) {
        if (thread.getName().startsWith("nestedvm")) {
          thread.join(10000);
          Check.equal(false, thread.isAlive());
        }
      }
      descriptors = round == 0 ? hostDescriptors() : descriptors;
      Check.equal(descriptors, hostDescriptors());
    }
  }
}
