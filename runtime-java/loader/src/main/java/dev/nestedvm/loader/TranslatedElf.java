package dev.nestedvm.loader;

import dev.nestedvm.Elf;
import dev.nestedvm.GuestConfig;
import dev.nestedvm.Library;
import dev.nestedvm.machine.Code;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Path;

/** Reaches the generated classes of a file by their conventional names. */
final class TranslatedElf extends Elf {
  private final JarClasses classes;

  private TranslatedElf(Path file, Code code, JarClasses classes) {
    super(file, code);
    this.classes = classes;
  }

  static Elf of(Path file, JarClasses classes) {
    Constructor<?> code = generated(classes, "_Code").getConstructors()[0];
    return new TranslatedElf(file, (Code) construct(code), classes);
  }

  @Override
  protected Library instantiate(GuestConfig config, Object imports) {
    for (Constructor<?> constructor : generated(classes, "").getConstructors()) {
      Class<?>[] parameters = constructor.getParameterTypes();
      if (parameters.length == 1 && parameters[0] == GuestConfig.class) {
        return (Library) construct(constructor, config);
      } else if (parameters.length == 2 && imports == null) {
        throw new UnsupportedOperationException(
            name() + " has imports; pass newLibrary an object that implements them");
      } else if (parameters.length == 2) {
        return (Library) construct(constructor, config, Imports.adapt(imports, parameters[1]));
      }
    }
    throw new UnsupportedOperationException(
        name()
            + " has no symbol `main`, so it can only be run as a program; build it with"
            + " `nestedvm cc --library`, and do not strip it");
  }

  private static Class<?> generated(JarClasses classes, String suffix) {
    try {
      return classes.loadClass(classes.entryClass + suffix);
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException("the translation lacks a class", e);
    }
  }

  private static Object construct(Constructor<?> constructor, Object... arguments) {
    try {
      return constructor.newInstance(arguments);
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException unchecked
          ? unchecked
          : new IllegalStateException("an import failed", e.getCause());
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("cannot call " + constructor, e);
    }
  }
}
