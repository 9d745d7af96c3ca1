package dev.nestedvm;

import dev.nestedvm.kernel.Settings;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;

/** The system properties that limit or confine a program that the {@link Launcher} runs. */
final class LaunchOptions {
  private static final String PREFIX = "nestedvm.";
  private static final List<String> GRANTS = List.of("mount", "mountReadOnly", "env", "network");

  private LaunchOptions() {}

  static Settings read() {
    Set<String> names = new TreeSet<>();
    for (String property : System.getProperties().stringPropertyNames()) {
      if (property.startsWith(PREFIX)) {
        names.add(property.substring(PREFIX.length()));
      }
    }
    boolean confined =
        Boolean.getBoolean(PREFIX + "sandbox") || !Collections.disjoint(names, GRANTS);
    GuestConfig.Builder config =
        (confined ? GuestConfig.isolated() : GuestConfig.host()).toBuilder().inheritStreams();
    for (String name : names) {
      String value = System.getProperty(PREFIX + name);
      for (String item : GRANTS.contains(name) ? value.split(",") : new String[] {value}) {
        apply(config, name, item);
      }
    }
    return config.build().settings;
  }

  private static void apply(GuestConfig.Builder config, String name, String value) {
    int equals = value.indexOf('=');
    String left = equals < 0 ? value : value.substring(0, equals);
    String right = value.substring(equals + 1);
    try {
      switch (name) {
        case "argv0" -> config.programName(value);
        case "memory" -> config.memoryLimit(size(value));
        case "pin" -> config.pinMemory(size(value));
        case "stack" -> config.stackSize((int) Math.min(size(value), Integer.MAX_VALUE));
        case "directory" -> config.workingDirectory(value);
        case "mount" -> config.mount(left, Path.of(right));
        case "mountReadOnly" -> config.mountReadOnly(left, Path.of(right));
        case "network" -> allow(config, value);
        case "env" -> {
          String setting = equals < 0 ? System.getenv(value) : right;
          if (setting != null) {
            config.environment(left, setting);
          }
        }
        case "loader", "sandbox", "statistics", "trace" -> {
          if (!value.equals("true") && !value.equals("false")) {
            throw new IllegalArgumentException("expected true or false");
          } else if (name.equals("trace") && value.equals("true")) {
            config.trace(System.err);
          } else if (name.equals("loader") && value.equals("true")) {
            config.loader(installedLoader());
          }
        }
        case "sidecar",
            "skip" -> { // These belong to the Maven plugin, in whose JVM a program may run.
        }
        // A misspelt restriction must not leave the program free.
        default ->
            throw new IllegalArgumentException(
                "no such option; there are argv0, directory, env, loader, memory, mount,"
                    + " mountReadOnly, network, pin, sandbox, stack, statistics and trace");
      }
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "-D" + PREFIX + name + "=" + value + ": " + e.getMessage());
    }
  }

  private static ElfLoader installedLoader() {
    ElfLoader loader = ElfLoader.find();
    if (loader instanceof InterpretingLoader) {
      throw new IllegalArgumentException(
          "nestedvm-loader is not on the class path; name it and the program's jar with -cp");
    }
    return loader;
  }

  private static void allow(GuestConfig.Builder config, String value) {
    int colon = value.lastIndexOf(':');
    String port = value.substring(colon + 1);
    if (value.equals("*")) {
      config.allowAnyNetwork();
    } else if (colon < 0 || !port.matches("\\*|\\d{1,5}")) {
      throw new IllegalArgumentException("expected HOST:PORT, HOST:* or *");
    } else if (port.equals("*")) {
      config.allowNetwork(value.substring(0, colon));
    } else {
      config.allowNetwork(value.substring(0, colon), Integer.parseInt(port));
    }
  }

  private static long size(String value) {
    String text = value.toLowerCase(Locale.ROOT);
    if (!text.matches("\\d{1,18}|\\d{1,9}[kmg]")) {
      throw new IllegalArgumentException("expected a number of bytes, such as 65536 or 64m");
    }
    int unit = "kmg".indexOf(text.charAt(text.length() - 1)) + 1;
    return Long.parseLong(unit == 0 ? text : text.substring(0, text.length() - 1)) << 10 * unit;
  }
}
