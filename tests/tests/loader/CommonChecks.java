import dev.nestedvm.CType;
import dev.nestedvm.Elf;
import dev.nestedvm.ElfLoader;
import dev.nestedvm.GuestConfig;
import dev.nestedvm.GuestFault;
import dev.nestedvm.GuestProgram;
import dev.nestedvm.Library;
import dev.nestedvm.Snapshot;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;

/** What holds with the loader and without it. The property {@code translated} says which it is. */
public class CommonChecks extends Checks {
  static final Path SAMPLE = Path.of("sample.elf");
  static final boolean TRANSLATED = Boolean.getBoolean("translated");

  final ElfLoader loader = ElfLoader.find();

  interface Loading {
    void run() throws IOException;
  }

  static String refusal(Loading loading) {
    try {
      loading.run();
    } catch (IOException e) {
      return e.getMessage();
    }
    throw new AssertionError("it was not refused");
  }

  static void contains(String part, String text) {
    same(part, text.contains(part) ? part : text);
  }

  /** The output and then the status. */
  static String run(Elf elf, GuestConfig config, String... args) throws InterruptedException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (GuestProgram program = elf.start(config.toBuilder().stdout(out).build(), args)) {
      int status = program.waitFor();
      return out.toString(StandardCharsets.UTF_8) + status;
    }
  }

  /** Only translated code has C names in its stack traces. */
  static boolean crashesInTranslatedCode(Elf elf, GuestConfig config, String... args)
      throws InterruptedException {
    try {
      throw new AssertionError("no crash, but " + run(elf, config, args));
    } catch (GuestFault fault) {
      return fault.getStackTrace()[0].getMethodName().equals("read_from");
    }
  }

  static GuestConfig.Builder withFiles() {
    return GuestConfig.isolated().toBuilder().mountReadOnly("/here", Path.of("."));
  }

  public void programsStartFromPathsAndBytes() throws Exception {
    Elf elf = loader.load(SAMPLE);
    same(TRANSLATED, elf.isTranslated());
    same(TRANSLATED, crashesInTranslatedCode(elf, GuestConfig.isolated(), "crash"));
    same("sample.elf 3\n7", run(elf, GuestConfig.isolated(), "a", "b"));
    same("ls 1\n7", run(elf, GuestConfig.isolated().toBuilder().programName("ls").build()));

    byte[] bytes = Files.readAllBytes(SAMPLE);
    Elf fromBytes = loader.load(bytes);
    Arrays.fill(bytes, (byte) 0);
    same("program 1\n7", run(fromBytes, GuestConfig.isolated()));
  }

  public void anyPathWillDo() throws Exception {
    Path odd = Files.copy(SAMPLE, Path.of("@-" + TRANSLATED + " é'\".elf"));
    same(odd + " 1\n7", run(loader.load(odd), GuestConfig.isolated()));
    URI archive = URI.create("jar:" + Path.of(TRANSLATED + ".zip").toUri());
    try (FileSystem zip = FileSystems.newFileSystem(archive, Map.of("create", "true"))) {
      Path packed = Files.copy(SAMPLE, zip.getPath("packed"));
      same("packed 1\n7", run(loader.load(packed), GuestConfig.isolated()));
    }
  }

  public void librariesAreCalledByName() throws IOException {
    for (String file : new String[] {"sample.elf", "big-endian.elf", "soft-float.elf"}) {
      Elf elf = loader.load(Path.of(file));
      try (Library library = elf.newLibrary();
          Library other = elf.newLibrary()) {
        same(7.5, library.invoke(CType.DOUBLE, "scale", 2.5, 3));
        same(100_000, library.invoke("length", "x".repeat(100_000)));
        same(0, other.symbol("calls").as(CType.INT).get());
        try (Library clone = Snapshot.of(library).newInstance()) {
          same(1, clone.symbol("calls").as(CType.INT).get());
        }
        fails(IllegalArgumentException.class, () -> library.invoke("absent"));
      }
    }
  }

  public void filesThatCannotBeLibrariesSayWhy() throws Exception {
    Elf stripped = loader.load(Path.of("stripped.elf"));
    same("stripped.elf 1\n7", run(stripped, GuestConfig.isolated()));
    contains("do not strip", fails(RuntimeException.class, stripped::newLibrary).getMessage());
    Elf importing = loader.load(Path.of("importing.elf"));
    contains("imports", fails(RuntimeException.class, importing::newLibrary).getMessage());
  }

  public void badFilesAreRefused() throws IOException {
    contains("not a 32-bit MIPS", refusal(() -> loader.load(new byte[1 << 20])));
    contains("not a 32-bit MIPS", refusal(() -> loader.load(new byte[0])));
    contains("absent.elf", refusal(() -> loader.load(Path.of("absent.elf"))));
    byte[] bytes = Files.readAllBytes(SAMPLE);
    for (int length : new int[] {60, 1000}) {
      contains("truncated", refusal(() -> loader.load(Arrays.copyOf(bytes, length))));
    }
  }

  public void execveTranslatesOnlyIfAllowed() throws Exception {
    Elf elf = loader.load(SAMPLE);
    String[] args = {"exec", "/here/big-endian.elf", "exec", "/here/soft-float.elf", "crash"};
    same(false, crashesInTranslatedCode(elf, withFiles().build(), args));
    same(TRANSLATED, crashesInTranslatedCode(elf, withFiles().loader(loader).build(), args));
  }

  public void guestsExecuteLoadedFiles() throws Exception {
    GuestConfig config =
        withFiles().program("/bin/tool", loader.load(Path.of("big-endian.elf")).code()).build();
    same("/bin/tool 1\n7", run(loader.load(SAMPLE), config, "exec", "/bin/tool"));
  }

  public void theInterpreterTakesItsDynamicLinkerFromTheGuest() throws Exception {
    Elf elf = ElfLoader.interpreter().load(Path.of("dynamic.elf"));
    contains(
        "/lib/ld.so.1",
        fails(IllegalArgumentException.class, () -> elf.start(GuestConfig.isolated()))
            .getMessage());
    Path libraries = Path.of(System.getProperty("libraries"));
    same("dynamic.elf 1\n7", run(elf, withFiles().mountReadOnly("/lib", libraries).build()));
  }
}
