package dev.nestedvm.machine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.nestedvm.MemoryFault;
import java.io.ByteArrayInputStream;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class FrameTableTest {
  private static final String ROWS =
      "_0\t1\tinner\ta.h\t3\n_0\t1\touter\ta.c\t40\n_1\t1\tna\\tïve\\\\n\t\t\n_1\t2\tbig\tb.c\t9\n";

  /** Rewrites frames given as "class method line". */
  private static List<String> rewrite(Throwable thrown, String... frames) {
    thrown.setStackTrace(
        Arrays.stream(frames)
            .map(frame -> frame.split(" "))
            .map(part -> new StackTraceElement(part[0], part[1], null, Integer.parseInt(part[2])))
            .toArray(StackTraceElement[]::new));
    new FrameTable("p.Prog", () -> new ByteArrayInputStream(ROWS.getBytes(UTF_8)))
        .rewrite(thrown, List.of(0x400120));
    return Arrays.stream(thrown.getStackTrace()).map(StackTraceElement::toString).toList();
  }

  @Test
  void aFaultStartsInTheGuestAndHasOnlyItsFramesAndItsCallers() {
    assertEquals(
        List.of(
            "p.Prog.inner(a.h:3)",
            "p.Prog.outer(a.c:40)",
            "p.Prog.0x00400120(interpreted)",
            "p.Prog.na\tïve\\n(Unknown Source)",
            "p.Prog.unlisted(Unknown Source)",
            "app.Main.main(Unknown Source)"),
        rewrite(
            new MemoryFault(),
            "java.util.Objects checkIndex 1",
            "p.Prog_0 $load 5",
            "p.Prog_0 outer 1",
            "p.Prog_Code enter 0",
            "dev.nestedvm.machine.Activation follow 1",
            "dev.nestedvm.machine.Activation run 1",
            "p.Prog_1 mangled 1",
            "p.Prog_1 unlisted 7",
            "dev.nestedvm.machine.Cpu call 1",
            "app.Main main 1"));
  }

  @Test
  void aSplitFunctionAppearsOnceForEachCall() {
    assertEquals(
        List.of("p.Prog.big(b.c:9)", "p.Prog.big(b.c:9)"),
        rewrite(
            new MemoryFault(),
            "p.Prog_1 big$2 2",
            "p.Prog_1 $route 0",
            "p.Prog_1 big 0",
            "p.Prog_1 big$1 2",
            "p.Prog_1 big 0"));
  }

  @Test
  void aJavaExceptionKeepsTheFramesThatThrewIt() {
    assertEquals(
        List.of("app.Main.compare(Unknown Source)", "p.Prog.big(b.c:9)"),
        rewrite(new IllegalStateException(), "app.Main compare 1", "p.Prog_1 big 2"));
  }
}
