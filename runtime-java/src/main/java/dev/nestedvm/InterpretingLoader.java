package dev.nestedvm;

import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.exec.Executable;
import dev.nestedvm.kernel.exec.SymbolTable;
import dev.nestedvm.machine.Code;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Hands files to the interpreter. */
final class InterpretingLoader implements ElfLoader {
  /** The translator's limit. */
  private static final int LARGEST_FILE = 1 << 30;

  @Override
  public Elf load(Path file) throws IOException {
    if (Files.size(file) > LARGEST_FILE) {
      throw new IOException(file + ": the file is over the limit of 1024 MiB");
    }
    try (InputStream in = Files.newInputStream(file)) {
      return load(file, in.readNBytes(LARGEST_FILE));
    }
  }

  @Override
  public Elf load(byte[] file) throws IOException {
    return load(null, file.clone());
  }

  private static Elf load(Path path, byte[] file) throws IOException {
    try {
      return new Interpreted(path, Executable.interpret(file, "").code());
    } catch (Errno e) {
      throw new IOException(
          (path == null ? "" : path + ": ")
              + (Executable.isElf(file)
                  ? "this ELF file is damaged or truncated\n  copy it again, or rebuild it"
                  : "this is not a 32-bit MIPS Linux executable\n  build one with `nestedvm cc`"));
    }
  }

  private static final class Interpreted extends Elf {
    private volatile Binding binding;

    Interpreted(Path file, Code code) {
      super(file, code);
    }

    @Override
    protected Library instantiate(GuestConfig config, Object imports) {
      if (binding == null) {
        binding = bind();
      }
      if (imports != null) {
        throw needsLoader();
      }
      return new Untyped(binding, config);
    }

    private Binding bind() {
      SymbolTable table = new SymbolTable(Executable.of(code()));
      Map<String, Integer> symbols = table.addresses;
      if (!symbols.containsKey("main")) {
        throw new UnsupportedOperationException(
            name()
                + " has no symbol `main`, at which the interpreter could stop; a .so needs"
                + " dev.nestedvm:nestedvm-loader, and if it is an executable, do not strip it");
      } else if (table.hasImports) {
        throw needsLoader();
      }
      return new Binding(code(), table.softFloat, symbols);
    }

    private UnsupportedOperationException needsLoader() {
      return new UnsupportedOperationException(
          "the interpreter does not know the types of imports; add dev.nestedvm:nestedvm-loader"
              + " to the application, or translate "
              + name()
              + " when building");
    }
  }

  /** A library whose functions are called by name. */
  private static final class Untyped extends Library {
    Untyped(Binding binding, GuestConfig config) {
      super(binding, config, null);
    }

    private Untyped(Library original) {
      super(original);
    }

    @Override
    protected Library duplicateInstance() {
      return new Untyped(this);
    }
  }
}
