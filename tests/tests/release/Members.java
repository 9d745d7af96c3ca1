import java.io.IOException;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Set;
import java.util.TreeSet;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Lists what other classes can link to in a runtime jar, which must be on the class path. */
public final class Members {
  /** The API, and the classes of the machine that generated code names. */
  private static final String LINKABLE =
      "dev/nestedvm/([\\w$]+|machine/(Code|Cpu|Fpu|Intrinsics))\\.class";

  private static final int LINKAGE =
      Modifier.PUBLIC | Modifier.PROTECTED | Modifier.STATIC | Modifier.ABSTRACT;
  private static final Set<String> LINES = new TreeSet<>();

  private Members() {}

  public static void main(String[] args) throws IOException, ClassNotFoundException {
    try (ZipFile jar = new ZipFile(args[0])) {
      for (String path : jar.stream().map(ZipEntry::getName).toList()) {
        if (path.matches(LINKABLE)) {
          list(Class.forName(path.replace(".class", "").replace('/', '.')));
        }
      }
    }
    LINES.forEach(System.out::println);
  }

  private static void list(Class<?> type) {
    if (!Modifier.isPublic(type.getModifiers())) {
      return;
    }
    for (Constructor<?> constructor : type.getDeclaredConstructors()) {
      add(type, constructor, "new" + descriptor(void.class, constructor.getParameterTypes()));
    }
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      LINES.add(name(type) + " is " + name(owner));
      if (owner.getName().startsWith("java.")) {
        break;
      }
      for (Field field : owner.getDeclaredFields()) {
        add(type, field, field.getName() + ":" + field.getType().descriptorString());
      }
      for (Method method : owner.getDeclaredMethods()) {
        boolean inheritedFromPublic = owner != type && Modifier.isPublic(owner.getModifiers());
        if (!inheritedFromPublic) {
          String descriptor = descriptor(method.getReturnType(), method.getParameterTypes());
          add(type, method, method.getName() + descriptor);
        }
      }
    }
  }

  private static void add(Class<?> type, Member member, String signature) {
    if ((member.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0) {
      String modifiers = Modifier.toString(member.getModifiers() & LINKAGE);
      LINES.add(name(type) + " " + modifiers + " " + signature);
    }
  }

  private static String descriptor(Class<?> result, Class<?>[] parameters) {
    return MethodType.methodType(result, parameters).descriptorString();
  }

  private static String name(Class<?> type) {
    return type.getName().replace("dev.nestedvm.", "");
  }
}
