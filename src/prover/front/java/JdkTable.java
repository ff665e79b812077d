import java.lang.reflect.*;
import java.net.URI;
import java.nio.file.*;
import java.util.*;
import java.util.stream.*;

/** Prints jdk.txt from the JDK that runs it: {@code java JdkTable.java > jdk.txt}. */
class JdkTable {
  static final String PACKAGES = """
      io lang lang.annotation lang.ref lang.reflect math net nio nio.charset nio.file text time util
      util.concurrent util.concurrent.atomic util.concurrent.locks util.function util.regex util.stream""";
  /** The commonest supertypes and sources of static imports. Every function and exception is added. */
  static final String TYPES = """
      io.Closeable io.Externalizable io.FilterInputStream io.FilterOutputStream io.Reader io.Serializable io.Writer
      lang.Appendable lang.CharSequence lang.ClassLoader lang.Cloneable lang.Comparable lang.Enum lang.Error
      lang.Math lang.Number lang.Record lang.Runnable lang.System lang.Thread lang.ThreadLocal
      lang.annotation.Annotation lang.annotation.ElementType lang.annotation.RetentionPolicy
      lang.reflect.InvocationHandler nio.charset.StandardCharsets util.AbstractQueue util.ArrayDeque
      util.ArrayList util.Arrays util.Collections util.Comparator util.Enumeration util.EventListener
      util.EventObject util.HashSet util.LinkedHashMap util.LinkedHashSet util.LinkedList util.ListIterator
      util.Map$Entry util.Objects util.Properties util.Random util.TimerTask util.TreeMap util.TreeSet
      util.concurrent.Callable util.concurrent.ConcurrentHashMap util.concurrent.Executor util.concurrent.Future
      util.concurrent.ThreadFactory util.concurrent.TimeUnit util.stream.Collectors""";
  /** The packages whose checked exceptions are listed. */
  static final String THROWING = """
      lang math nio text time util util.concurrent util.concurrent.atomic util.concurrent.locks util.function
      util.regex util.stream util.zip""";
  static final Map<String, String> ROWS = new TreeMap<>();

  public static void main(String[] arguments) throws Exception {
    System.out.println("# Made by JdkTable.java from JDK " + Runtime.version().feature() + ".");
    for (String name : PACKAGES.split("\\s+")) {
      var names = new TreeSet<String>();
      for (Class<?> type : publicTypes(name)) {
        names.add(type.getSimpleName());
        boolean isCommon = name.equals("lang") || name.equals("io");
        if (name.equals("util.function") || isCommon && Exception.class.isAssignableFrom(type)) add(type);
      }
      System.out.println("package java." + name + " " + String.join(" ", names));
    }
    for (String name : TYPES.split("\\s+")) add(Class.forName("java." + name, false, null));
    ROWS.put("*", memberTypes());
    ROWS.forEach((name, row) -> System.out.println(("type " + name + " " + row).strip()));
    for (String name : THROWING.split("\\s+")) {
      System.out.println("throws java." + name);
      for (Class<?> type : publicTypes(name)) {
        var names = new TreeSet<String>();
        for (Method method : type.getMethods()) {
          if (method.getDeclaringClass() != Object.class && isThrowing(method)) names.add(method.getName());
        }
        if (Stream.of(type.getConstructors()).anyMatch(JdkTable::isThrowing)) names.add("new");
        if (!names.isEmpty()) System.out.println("throws " + type.getName() + " " + String.join(" ", names));
      }
    }
  }

  static List<Class<?>> publicTypes(String name) throws Exception {
    var types = new ArrayList<Class<?>>();
    var folder = Path.of(URI.create("jrt:/java.base/java/" + name.replace('.', '/')));
    for (Path file : Files.list(folder).sorted().toList()) {
      String simple = file.getFileName().toString();
      if (!simple.matches("\\w+\\.class")) continue;
      Class<?> type = Class.forName("java." + name + "." + simple.replace(".class", ""), false, null);
      if (Modifier.isPublic(type.getModifiers())) types.add(type);
    }
    return types;
  }

  static boolean isThrowing(Executable member) {
    return Stream.of(member.getExceptionTypes())
        .anyMatch(type -> !RuntimeException.class.isAssignableFrom(type) && !Error.class.isAssignableFrom(type));
  }

  /** The name of every member type that a class in a {@code java} package passes on, its supertypes' included. */
  static String memberTypes() throws Exception {
    var names = new TreeSet<String>();
    for (Path file : Files.walk(Path.of(URI.create("jrt:/"))).toList()) {
      String path = file.toString();
      if (!path.matches("/modules/[^/]+/java/[\\w/$]+\\.class")) continue;
      String name = path.replaceAll("^/modules/[^/]+/|\\.class$", "").replace('/', '.');
      Class<?> type = Class.forName(name, false, ClassLoader.getSystemClassLoader());
      for (; type != null; type = type.getSuperclass()) {
        for (Class<?> inner : type.getDeclaredClasses()) {
          if (isVisible(inner.getModifiers())) names.add(inner.getSimpleName() + "{}");
        }
      }
    }
    return String.join(" ", names);
  }

  static boolean isVisible(int modifiers) {
    return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
  }

  /** What a subtype inherits: `:Supertype`, `method()`, `MemberType{}` and `field`. */
  static void add(Class<?> type) {
    var row = new TreeSet<String>();
    Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces())).forEach(base -> {
      add(base);
      if (base != Object.class) row.add(":" + base.getCanonicalName());
    });
    for (Method method : type.getDeclaredMethods()) {
      boolean isInherited = !(type.isInterface() && Modifier.isStatic(method.getModifiers()));
      if (isInherited && isVisible(method.getModifiers()) && !method.isSynthetic()) row.add(method.getName() + "()");
    }
    for (Field field : type.getDeclaredFields()) if (isVisible(field.getModifiers())) row.add(field.getName());
    for (Class<?> inner : type.getDeclaredClasses()) {
      if (isVisible(inner.getModifiers())) row.add(inner.getSimpleName() + "{}");
    }
    ROWS.put(type.getCanonicalName(), String.join(" ", row));
  }
}
