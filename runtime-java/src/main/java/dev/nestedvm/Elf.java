package dev.nestedvm;

import dev.nestedvm.machine.Code;
import java.nio.file.Path;
import java.util.Objects;

/**
 * A file that an {@link ElfLoader} has loaded, from which any number of programs and library
 * instances start. It is immutable and holds nothing open. Its classes are unloaded once neither it
 * nor any of its instances can be reached.
 */
public abstract class Elf {
  private final String name;
  private final Code code;

  /**
   * For loaders.
   *
   * @param file where it came from, or null for bytes
   * @hidden
   */
  protected Elf(Path file, Code code) {
    this.name = file == null ? "program" : file.getFileName().toString();
    this.code = code;
  }

  /** {@return the file's name, which a program gets as {@code argv[0]} by default} */
  public final String name() {
    return name;
  }

  /** {@return whether it runs as JVM bytecode, and not in the interpreter} */
  public final boolean isTranslated() {
    return code.interpretedFile() == null;
  }

  /** {@return the program in the form that {@link GuestConfig.Builder#program} takes} */
  public final Code code() {
    return code;
  }

  /**
   * Starts the program on a thread of its own.
   *
   * @param config what it may use
   * @param args its arguments, without its name
   * @return the running program
   */
  public final GuestProgram start(GuestConfig config, String... args) {
    return GuestProgram.start(code, named(config), args);
  }

  /** {@return a library instance with no files, environment or network} */
  public final Library newLibrary() {
    return newLibrary(GuestConfig.isolated());
  }

  /**
   * Runs the C library's start-up and constructors, and stops before {@code main}.
   *
   * @param config what the instance may use
   * @return the instance, whose functions {@link Library#invoke} calls
   * @throws UnsupportedOperationException if the file has no symbols, or has imports
   */
  public final Library newLibrary(GuestConfig config) {
    return instantiate(named(config), null);
  }

  /**
   * Starts a library that has imports.
   *
   * @param config what the instance may use
   * @param imports an object with a public method for each import, with the name and the types that
   *     it has in the generated interface {@code Imports}
   * @return the instance
   * @throws IllegalArgumentException if a method is missing
   * @throws UnsupportedOperationException if the file has no symbols, or is not translated
   */
  public final Library newLibrary(GuestConfig config, Object imports) {
    return instantiate(named(config), Objects.requireNonNull(imports, "imports"));
  }

  private GuestConfig named(GuestConfig config) {
    return config.settings.programName != null
        ? config
        : config.toBuilder().programName(name).build();
  }

  /**
   * Makes a library instance.
   *
   * @param imports null if none were given
   * @hidden
   */
  protected abstract Library instantiate(GuestConfig config, Object imports);
}
