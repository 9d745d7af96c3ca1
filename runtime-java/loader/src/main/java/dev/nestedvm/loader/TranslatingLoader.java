package dev.nestedvm.loader;

import dev.nestedvm.Elf;
import dev.nestedvm.ElfLoader;
import dev.nestedvm.machine.Code;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Loads ELF files as JVM bytecode. It runs the {@code nestedvm} executable that its jar contains,
 * which keeps each translation in the user's cache. {@link ElfLoader#find} gives one with the
 * default options.
 *
 * <pre>{@code
 * ElfLoader loader = TranslatingLoader.builder().export("codec_*").build();
 * }</pre>
 *
 * <p>Loading a file again through the same loader gives the same classes while they are in use, so
 * the JVM need not compile them twice. An interrupt stops a translation with an {@link
 * java.io.InterruptedIOException}.
 */
public final class TranslatingLoader implements ElfLoader {
  private static final String STANDARD_INPUT = "-";
  private static final String FAITHFUL_FRAMES = "--faithful-frames";

  private final Sidecar sidecar;
  private final List<String> options;

  /** By the cache's key. Guarded by itself. */
  private final Map<String, WeakReference<JarClasses>> loaded = new HashMap<>();

  /** Makes a loader with the default options. */
  public TranslatingLoader() {
    this(new Builder());
  }

  private TranslatingLoader(Builder builder) {
    sidecar = new Sidecar(builder.sidecar, builder.cacheDirectory);
    options = List.copyOf(builder.options);
  }

  /** {@return a builder that starts from the default options} */
  public static Builder builder() {
    return new Builder();
  }

  @Override
  public Elf load(Path file) throws IOException {
    // Given the path, the translator also finds the libraries and debug files beside it.
    return file.getFileSystem() == FileSystems.getDefault()
        ? load(file, file.toAbsolutePath().toString(), new byte[0])
        : load(file, STANDARD_INPUT, Files.readAllBytes(file));
  }

  @Override
  public Elf load(byte[] file) throws IOException {
    return load(null, STANDARD_INPUT, Objects.requireNonNull(file, "file"));
  }

  /**
   * For the runtime.
   *
   * @hidden
   */
  @Override
  public Code translateForGuest(byte[] file, int bias, int base) throws IOException {
    List<String> arguments = new ArrayList<>(List.of("load-for-guest"));
    if (base != 0) {
      arguments.addAll(List.of("--bias=" + Integer.toUnsignedString(bias), "--base=" + base));
    } else if (options.contains(FAITHFUL_FRAMES)) {
      arguments.add(FAITHFUL_FRAMES);
    }
    return TranslatedElf.of(null, classes(sidecar.run(arguments, file))).code();
  }

  private Elf load(Path file, String operand, byte[] input) throws IOException {
    List<String> arguments = new ArrayList<>(List.of("load", operand));
    arguments.addAll(options);
    return TranslatedElf.of(file, classes(sidecar.run(arguments, input)));
  }

  /** The answer is a line of the version, the entry class and the key, and then the jar. */
  private JarClasses classes(byte[] answer) throws IOException {
    int end = 0;
    while (end < answer.length && answer[end] != '\n') {
      end++;
    }
    String[] words = new String(answer, 0, end, StandardCharsets.UTF_8).split(" ");
    sidecar.requireVersion(words.length == 3 ? words[0] : "unknown");
    synchronized (loaded) {
      for (Iterator<WeakReference<JarClasses>> all = loaded.values().iterator(); all.hasNext(); ) {
        if (all.next().refersTo(null)) {
          all.remove();
        }
      }
      JarClasses classes = loaded.containsKey(words[2]) ? loaded.get(words[2]).get() : null;
      if (classes == null) {
        classes =
            new JarClasses(words[1], new ByteArrayInputStream(answer, end + 1, answer.length));
        loaded.put(words[2], new WeakReference<>(classes));
      }
      return classes;
    }
  }

  /** Builds a loader. The translator checks the options when a file is loaded. */
  public static final class Builder {
    private final List<String> options = new ArrayList<>();
    private Path sidecar;
    private Path cacheDirectory;

    private Builder() {}

    /**
     * Chooses functions to translate whether or not the C calls them, as {@code --export} does.
     *
     * @param pattern a name, in which * and ? are wildcards; a leading ! excludes
     * @return this builder
     */
    public Builder export(String pattern) {
      return option("--export=" + Objects.requireNonNull(pattern));
    }

    /**
     * Passes any translation option of the {@code nestedvm} command.
     *
     * @param option one argument, such as {@code --faithful-frames} or {@code --class=com.acme.Lib}
     * @return this builder
     */
    public Builder option(String option) {
      if (!option.startsWith("--") || option.length() == 2) {
        throw new IllegalArgumentException(
            "write an option as --name or --name=value, unlike '" + option + "'");
      }
      options.add(option);
      return this;
    }

    /**
     * Moves the cache. The default is that of {@code nestedvm run}.
     *
     * @param directory a folder of this user's, from which programs may be executed
     * @return this builder
     */
    public Builder cacheDirectory(Path directory) {
      cacheDirectory = directory.toAbsolutePath();
      return this;
    }

    /**
     * Runs another executable than the one in the loader's jar. The default is the system property
     * {@code nestedvm.sidecar}.
     *
     * @param executable a {@code nestedvm} of the loader's version
     * @return this builder
     */
    public Builder sidecar(Path executable) {
      sidecar = executable.toAbsolutePath();
      return this;
    }

    /** {@return the loader} */
    public TranslatingLoader build() {
      return new TranslatingLoader(this);
    }
  }
}
