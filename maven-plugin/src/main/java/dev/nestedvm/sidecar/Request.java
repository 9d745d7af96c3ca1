package dev.nestedvm.sidecar;

import java.io.File;
import java.util.ArrayList;
import java.util.List;

/** One ELF file and its options, as the sidecar's command line spells them. */
public final class Request {
  private final File file;
  private final List<String> arguments = new ArrayList<>();

  /** Starts with the default options. */
  public Request(File file) {
    this.file = file;
    arguments.add("--source=" + file);
  }

  /** Adds {@code --name=value}, unless the value is null. */
  public Request option(String name, Object value) {
    return flag(name + "=" + value, value != null);
  }

  /** Adds {@code --name=value} for each value. */
  public Request options(String name, Iterable<?> values) {
    for (Object value : values) {
      option(name, value);
    }
    return this;
  }

  /** Adds {@code --name} if it is wanted. */
  public Request flag(String name, boolean wanted) {
    if (wanted) {
      arguments.add("--" + name);
    }
    return this;
  }

  /** Returns the ELF file. */
  public File file() {
    return file;
  }

  /** Returns the arguments that name the file and its options. */
  public List<String> arguments() {
    return List.copyOf(arguments);
  }
}
