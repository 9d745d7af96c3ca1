import dev.nestedvm.CType;
import dev.nestedvm.Elf;
import dev.nestedvm.ElfLoader;
import dev.nestedvm.Library;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32;

/** Loads zlib from bytes, for the tests and for {@code cargo xtask bench-loader}. */
public final class Zlib {
  private static final int WARM_UP = 30;

  private Zlib() {}

  /**
   * Prints the nanoseconds until the file is loaded and until its first call has returned. Given a
   * count after the file, it then loads that often, and prints what stays behind.
   */
  public static void main(String[] args) throws IOException, InterruptedException {
    byte[] file;
    try (InputStream in = new FileInputStream(args[0])) {
      file = in.readAllBytes();
    }
    long start = System.nanoTime();
    Elf elf = ElfLoader.find().load(file);
    long loaded = System.nanoTime();
    call(elf);
    long called = System.nanoTime();
    System.out.println(loaded - start);
    System.out.println(called - start);
    if (args.length > 1) {
      loadAndUnload(file, WARM_UP);
      System.out.println(metaspace());
      System.out.println(loadAndUnload(file, Integer.parseInt(args[1])));
      System.out.println(metaspace());
    }
  }

  private static void call(Elf elf) {
    byte[] data = {1, 2, 3, 4, 5};
    CRC32 expected = new CRC32();
    expected.update(data);
    try (Library zlib = elf.newLibrary()) {
      long sum = zlib.invoke(CType.UNSIGNED_INT, "crc32", 0, data, data.length);
      if (!elf.isTranslated() || sum != expected.getValue()) {
        throw new AssertionError("a wrong sum, or from the interpreter");
      }
    }
  }

  /** Returns the mean nanoseconds of a load and a call, once every class loader is collected. */
  private static long loadAndUnload(byte[] file, int count)
      throws IOException, InterruptedException {
    List<WeakReference<ClassLoader>> loaders = new ArrayList<>();
    long start = System.nanoTime();
    for (int i = 0; i < count; i++) {
      loaders.add(loadAndCall(file));
    }
    long mean = (System.nanoTime() - start) / count;
    for (int attempt = 0; !loaders.isEmpty(); attempt++) {
      if (attempt == 600) {
        throw new AssertionError(loaders.size() + " class loaders were not collected");
      }
      Thread.sleep(100);
      System.gc();
      loaders.removeIf(loader -> loader.refersTo(null));
    }
    return mean;
  }

  private static WeakReference<ClassLoader> loadAndCall(byte[] file) throws IOException {
    Elf elf = ElfLoader.find().load(file);
    call(elf);
    return new WeakReference<>(elf.code().getClass().getClassLoader());
  }

  private static long metaspace() {
    for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
      if (pool.getName().equals("Metaspace")) {
        System.gc();
        return pool.getUsage().getUsed();
      }
    }
    throw new AssertionError("this JVM has no metaspace");
  }
}
