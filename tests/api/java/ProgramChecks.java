import com.acme.Bare;
import com.acme.Program;
import dev.nestedvm.CType;
import dev.nestedvm.GuestConfig;
import dev.nestedvm.GuestProgram;
import dev.nestedvm.Scope;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** Program and Bare are two builds of one ordinary program; Bare has no debug information. */
class ProgramChecks extends Checks {
  public void twoLibrariesShareAJvm() {
    try (Program typed = new Program();
        Bare bare = new Bare()) {
      same(List.of(42, 0), List.of(typed.initialised(), typed.ran_main()));
      typed.initialised(1);
      same(42, bare.symbol("initialised").as(CType.INT).get());
      same(70.0, typed.weigh(2.5f, 2, "A"));
      same(70.0, bare.invoke(CType.DOUBLE, "weigh", 2.5f, 2L, "A"));
    }
  }

  public void memoryNeedsNoMalloc() {
    try (Program program =
        new Program(GuestConfig.isolated().toBuilder().memoryLimit(16 << 20).build())) {
      fails(IllegalArgumentException.class, () -> program.symbol("free"));
      String large = "B".repeat(1 << 20);
      for (int i = 0; i < 50; i++) {
        try (Scope scope = program.scope()) {
          same(132.0, program.weigh(0, 0, scope.string(large)) + program.weigh(0, 0, large));
        }
      }
    }
  }

  public void itStillRunsAsAProgram() throws Exception {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (GuestProgram running =
        Program.start(GuestConfig.isolated().toBuilder().stdout(out).build())) {
      same(46, running.waitFor());
    }
    same("main", out.toString(StandardCharsets.UTF_8));
  }
}
