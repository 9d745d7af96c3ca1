package dev.nestedvm;

/**
 * The state of a library instance at one moment, from which any number of independent instances
 * start. Making one costs a copy of the memory, however long the original took to set up.
 *
 * <pre>{@code
 * Snapshot<Fonts> ready;
 * try (Fonts fonts = new Fonts()) {
 *   fonts.load_face(bytes, bytes.length);
 *   ready = Snapshot.of(fonts);
 * }
 * try (Fonts fonts = ready.newInstance()) {
 *   ...
 * }
 * }</pre>
 *
 * <p>A snapshot is immutable and safe for any thread. Its instances share the original's
 * configuration, and the Java objects behind its imports and function pointers. {@link Pointer#in}
 * finds the original's memory in them.
 *
 * @param <L> the generated class
 */
public final class Snapshot<L extends Library> {
  /** Never runs, and so holds nothing but memory. */
  private final Library frozen;

  private Snapshot(Library frozen) {
    this.frozen = frozen;
  }

  /**
   * Flushes C's streams and takes a snapshot. The instance goes on.
   *
   * @param <L> the generated class
   * @param library an instance with no call in progress, open files, threads or children
   * @return the snapshot
   * @throws IllegalStateException if the instance is not in such a state
   */
  public static <L extends Library> Snapshot<L> of(L library) {
    // Otherwise every clone would write the buffered output again.
    if (library.instance.binding.defines("fflush")) {
      library.invoke("fflush", 0);
    }
    return new Snapshot<>(library.duplicateInstance());
  }

  /** {@return a new instance in the snapshot's state} */
  @SuppressWarnings("unchecked") // A generated class duplicates into itself.
  public L newInstance() {
    return (L) frozen.duplicateInstance();
  }

  /**
   * {@return a pool of instances that start from this snapshot}
   *
   * @param size how many may be in use at once
   */
  public Pool<L> pool(int size) {
    return new Pool<>(this, size);
  }
}
