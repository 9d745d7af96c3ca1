package dev.nestedvm;

import dev.nestedvm.kernel.Settings;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** The system properties that limit or confine a program that the {@link Launcher} runs. */
final class LaunchOptions {
  private static final String PREFIX = "nestedvm.";
  private static final List<String> GRANTS = List.of("mount", "mountReadOnly", "env", "network");

  private LaunchOptions() {}

  static Settings read() {
    boolean confined = Boolean.getBoolean(PREFIX + "sandbox");
    for (String grant : GRANTS) {
      confined |= System.getProperty(PREFIX + grant) != null;
    }
    GuestConfig.Builder config =
        (confined ? GuestConfig.isolated() : GuestConfig.host()).toBuilder().inheritStreams();
    if (Boolean.getBoolean(PREFIX + "trace")) {
      config.trace(System.err);
    }
    for (String name : List.of("argv0", "memory", "stack", "directory")) {
      String value = System.getProperty(PREFIX + name);
      if (value != null) {
        apply(config, name, value);
      }
    }
    for (String name : GRANTS) {
      for (String value : System.getProperty(PREFIX + name, "").split(",")) {
        if (!value.isEmpty()) {
          apply(config, name, value);
        }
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
        case "stack" -> config.stackSize((int) Math.min(size(value), Integer.MAX_VALUE));
        case "directory" -> config.workingDirectory(value);
        case "mount" -> config.mount(left, Path.of(right));
        case "mountReadOnly" -> config.mountReadOnly(left, Path.of(right));
        case "network" -> allow(config, value);
        default -> {
          String setting = equals < 0 ? System.getenv(value) : right;
          if (setting != null) {
            config.environment(left, setting);
          }
        }
      }
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "-D" + PREFIX + name + "=" + value + ": " + e.getMessage());
    }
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
