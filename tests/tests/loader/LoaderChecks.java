import dev.nestedvm.Elf;
import dev.nestedvm.ElfLoader;
import dev.nestedvm.GuestConfig;
import dev.nestedvm.GuestTimeoutException;
import dev.nestedvm.Library;
import dev.nestedvm.loader.TranslatingLoader;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The translating loader's options, cache and failures. */
public class LoaderChecks extends CommonChecks {
  private Path cache;

  private TranslatingLoader.Builder withNewCache() throws IOException {
    cache = Files.createTempDirectory(Path.of("."), "cache");
    return TranslatingLoader.builder().cacheDirectory(cache);
  }

  private List<Path> cached(String folder) throws IOException {
    try (Stream<Path> files = Files.list(cache.resolve(folder))) {
      return files.sorted().toList();
    }
  }

  private static Path script(String name, String body) throws IOException {
    Path file = Files.writeString(Path.of(name), "#!/bin/sh\n" + body + "\n");
    return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
  }

  public void theCacheGoesByContentAndOptionsAndIsPrivate() throws Exception {
    TranslatingLoader.Builder builder = withNewCache();
    Path file = Files.copy(SAMPLE, Path.of("changing.elf"));
    builder.build().load(file);
    Object stored = Files.getAttribute(cached("jars").get(0), "unix:ino");
    builder.build().load(file);
    same(1, cached("jars").size());
    same(stored, Files.getAttribute(cached("jars").get(0), "unix:ino"));
    Files.copy(Path.of("big-endian.elf"), file, StandardCopyOption.REPLACE_EXISTING);
    builder.build().load(file);
    builder.export("length").build().load(file);
    same(3, cached("jars").size());
    for (Path folder : cached("")) {
      same("rwx------", PosixFilePermissions.toString(Files.getPosixFilePermissions(folder)));
    }
  }

  public void aSharedLibraryIsTranslatedAgainWhenOneThatItNeedsChanges() throws IOException {
    for (int variant = 1; variant <= 2; variant++) {
      Path needed = Path.of("libneeded" + variant + ".so");
      Files.copy(needed, Path.of("libneeded.so"), StandardCopyOption.REPLACE_EXISTING);
      try (Library library = loader.load(Path.of("libneeding.so")).newLibrary()) {
        same(40 + variant, library.invoke("add_needed", 40));
      }
    }
  }

  public void aLoaderSharesClassesAndAnotherDoesNot() throws IOException {
    Class<?> first = loader.load(SAMPLE).code().getClass();
    check(first == loader.load(SAMPLE).code().getClass());
    check(first != ElfLoader.find().load(SAMPLE).code().getClass());
  }

  public void theCacheMendsItself() throws Exception {
    ElfLoader own = withNewCache().build();
    own.load(SAMPLE);
    Path jar = cached("jars").get(0);
    byte[] whole = Files.readAllBytes(jar);
    for (boolean truncate : new boolean[] {true, false}) {
      try (RandomAccessFile file = new RandomAccessFile(jar.toFile(), "rw")) {
        file.seek(whole.length / 2);
        file.write(new byte[2000]);
        file.setLength(truncate ? whole.length / 2 : whole.length);
      }
      own.load(SAMPLE);
      same(whole, Files.readAllBytes(jar));
    }
    Files.delete(cached("sidecars").get(0).resolve("nestedvm.exe"));
    same("sample.elf 1\n7", run(own.load(SAMPLE), GuestConfig.isolated()));
  }

  public void oldExecutablesAndWhatACrashLeftGo() throws IOException {
    ElfLoader own = withNewCache().build();
    List<String> names = List.of("partial1", "old1", "old2", "old3", "old4", "old5");
    for (String name : names) {
      File folder = Files.createDirectories(cache.resolve("sidecars/" + name)).toFile();
      check(new File(folder, "nestedvm.exe").createNewFile());
      long age = TimeUnit.HOURS.toMillis(1 + names.indexOf(name));
      check(folder.setLastModified(System.currentTimeMillis() - age));
    }
    own.load(SAMPLE);
    same(
        List.of("old1", "old2", "old3"),
        names.stream().filter(name -> Files.exists(cache.resolve("sidecars/" + name))).toList());
  }

  public void importsGoToAnyObjectWithTheirMethods() throws IOException {
    Elf elf = loader.load(Path.of("importing.elf"));
    Object imports =
        new Object() {
          public int ask(int times, String question) {
            return question.length() / times;
          }
        };
    try (Library library = elf.newLibrary(GuestConfig.isolated(), imports)) {
      same(4, library.invoke("relay", 1));
      fails(ArithmeticException.class, () -> library.invoke("relay", 0));
    }
    Runnable lacking = () -> elf.newLibrary(GuestConfig.isolated(), "no imports");
    contains("ask(int,java.lang.String)", fails(RuntimeException.class, lacking).getMessage());
  }

  public void badOptionsAndSidecarsAreExplained() throws IOException {
    TranslatingLoader.Builder builder = TranslatingLoader.builder();
    fails(IllegalArgumentException.class, () -> builder.option("out.jar"));
    ElfLoader unknown = builder.option("--fast").build();
    contains("--fast", refusal(() -> unknown.load(SAMPLE)));
    ElfLoader blocked = builder.cacheDirectory(SAMPLE).build();
    contains("cannot use this cache", refusal(() -> blocked.load(SAMPLE)));
    ElfLoader absent = builder.sidecar(Path.of("absent")).build();
    contains("no such executable", refusal(() -> absent.load(SAMPLE)));
    ElfLoader killed = builder.sidecar(script("killed", "kill -KILL $$")).build();
    contains("status 137", refusal(() -> killed.load(SAMPLE)));
    ElfLoader newer = builder.sidecar(script("newer", "echo 99.0.0 Lib key")).build();
    contains("version is 99.0.0", refusal(() -> newer.load(SAMPLE)));
  }

  public void execveInterpretsWhatTheLoaderCannotTranslate() throws Exception {
    ElfLoader failing = TranslatingLoader.builder().sidecar(script("failing", "exit 1")).build();
    GuestConfig config = withFiles().loader(failing).build();
    same("/here/stripped.elf 1\n7", run(loader.load(SAMPLE), config, "exec", "/here/stripped.elf"));
  }

  public void aTimeoutEndsATranslation() throws Exception {
    ElfLoader slow = TranslatingLoader.builder().sidecar(script("slow", "exec sleep 280")).build();
    GuestConfig config = withFiles().loader(slow).timeout(Duration.ofSeconds(1)).build();
    Elf elf = loader.load(SAMPLE);
    try {
      throw new AssertionError(run(elf, config, "exec", "/here/stripped.elf"));
    } catch (GuestTimeoutException expected) {
      for (ProcessHandle child : ProcessHandle.current().children().toList()) {
        child.onExit().get(1, TimeUnit.MINUTES);
      }
    }
  }
}
