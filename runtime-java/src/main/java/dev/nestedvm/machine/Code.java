package dev.nestedvm.machine;

import java.io.InputStream;
import java.util.Arrays;
import java.util.List;

/**
 * The translated functions of one ELF file. It is immutable, and all instances of a program share
 * it.
 *
 * <p>For an entry class {@code Prog} the translator writes the subclass {@code Prog_Code}, classes
 * {@code Prog_0}, {@code Prog_1} and so on with a static method for each C function, and two
 * resources: {@code Prog.image} (see {@link #openImage}) and {@code Prog.frames} (see {@link
 * FrameTable}).
 */
public abstract class Code {
  /** The version of the conventions between generated code and this package. */
  private static final int ABI = 1;

  private static final int FAITHFUL = 1;
  private static final String SUFFIX = "_Code";

  private final int base;
  private final int loadBias;
  private final int flags;
  private volatile int[] landingSites;
  private volatile int[] resumeThrough;
  private volatile FrameTable frames;

  /**
   * Checks that the generated code fits this runtime.
   *
   * @param abi the version of the conventions that the translator followed
   * @param base the guest address of the first byte of memory
   * @param loadBias what to add to the addresses in the ELF file
   * @param flags 1 if the interpreter can resume every frame that may be live at a fork
   */
  protected Code(int abi, int base, int loadBias, int flags) {
    if (abi != ABI) {
      throw new IncompatibleClassChangeError(
          getClass().getName()
              + " was translated for version "
              + abi
              + " of the NestedVM runtime interface, but this runtime has version "
              + ABI
              + "; use the nestedvm-runtime of the nestedvm that translated it, or translate it"
              + " again");
    }
    this.base = base;
    this.loadBias = loadBias;
    this.flags = flags;
  }

  /** Returns code with no compiled functions, which runs an ELF file in the interpreter. */
  public static Code interpreted(int base, int loadBias, byte[] file) {
    return Interpreted.at(base, loadBias, file);
  }

  /** Returns the whole ELF file of code that was not translated, otherwise null. */
  public byte[] interpretedFile() {
    return null;
  }

  /**
   * Runs the compiled function at an address until it returns. Its arguments, sp and ra come from
   * {@link Cpu#r} and {@link Cpu#f}, and its results go there. Afterwards s0-s8, gp, sp, ra and
   * f20-f31 may hold anything; any other register that the function does not write is unchanged.
   *
   * @return false, with nothing changed, if no compiled function is callable there
   */
  public abstract boolean enter(Cpu cpu, int address);

  /** Returns the sorted addresses at which compiled frames accept a non-local jump. */
  protected int[] landingSites() {
    return new int[0];
  }

  /** Returns the sorted addresses from which a jump must be interpreted to find its landing. */
  protected int[] resumeThrough() {
    return new int[0];
  }

  /** Returns the guest address of the first byte of memory. */
  public final int base() {
    return base;
  }

  /** Returns what to add to the addresses in the ELF file. */
  public final int loadBias() {
    return loadBias;
  }

  /** Returns whether a child on its parent's stack, as after fork, can be resumed. */
  public final boolean faithful() {
    return (flags & FAITHFUL) != 0;
  }

  /**
   * Opens the ELF file, which is unrelocated, has no section headers and ends with its last
   * loadable segment.
   *
   * @throws IllegalStateException if the resource is missing
   */
  public final InputStream openImage() {
    return openRequired(".image");
  }

  /**
   * Opens the resource that has the entry class's name and an extension such as ".image".
   *
   * @throws IllegalStateException if it is missing
   */
  public final InputStream openRequired(String extension) {
    InputStream resource = openResource(extension);
    if (resource == null) {
      throw new IllegalStateException(
          "the resource "
              + entryClassName().replace('.', '/')
              + extension
              + " is missing; package it beside the translated classes");
    }
    return resource;
  }

  /** Gives C names, files and lines to this code's frames in a stack trace. */
  public final void nameFrames(Throwable thrown) {
    frames().rewrite(thrown, List.of());
  }

  final FrameTable frames() {
    if (frames == null) {
      frames = new FrameTable(entryClassName(), () -> openResource(".frames"));
    }
    return frames;
  }

  final boolean isLandingSite(int pc) {
    if (landingSites == null) {
      landingSites = landingSites();
    }
    return Arrays.binarySearch(landingSites, pc) >= 0;
  }

  final boolean resumesThrough(int pc) {
    if (resumeThrough == null) {
      resumeThrough = resumeThrough();
    }
    return Arrays.binarySearch(resumeThrough, pc) >= 0;
  }

  /** Names come from the class, so that they follow it when a jar is shaded. */
  /** Returns the name with which those of all generated classes start. */
  public final String entryClassName() {
    String name = getClass().getName();
    return name.endsWith(SUFFIX) ? name.substring(0, name.length() - SUFFIX.length()) : "guest";
  }

  private InputStream openResource(String extension) {
    String path = entryClassName().replace('.', '/') + extension;
    InputStream resource = getClass().getResourceAsStream("/" + path);
    Module module = getClass().getModule();
    return resource == null && module.getLayer() != null
        ? ModuleResources.open(module, path)
        : resource;
  }

  /** Code with no compiled functions. */
  static final class Interpreted extends Code {
    private final byte[] file;

    private Interpreted(int base, int loadBias, byte[] file) {
      super(ABI, base, loadBias, FAITHFUL);
      this.file = file;
    }

    /** Typed as {@code Code}, so that verifying {@code Code} does not load this class. */
    static Code at(int base, int loadBias, byte[] file) {
      return new Interpreted(base, loadBias, file);
    }

    @Override
    public byte[] interpretedFile() {
      return file;
    }

    @Override
    public boolean enter(Cpu cpu, int address) {
      return false;
    }
  }
}
