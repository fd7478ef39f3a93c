// Scores one penguin from Java 22 or later, through the C API:
//   java --enable-native-access=ALL-UNNAMED Score.java PREFIX/lib/libcoppice_c.so penguins.cpg

import static java.lang.foreign.MemorySegment.NULL;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.foreign.*;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.List;

public class Score {
  // From coppice.h.
  static final int FLOAT32 = 11, STRING = 13, ERROR_BYTES = 1024;
  static final StructLayout TEXT =
      MemoryLayout.structLayout(ADDRESS.withName("data"), JAVA_LONG.withName("size"));
  static final StructLayout TENSOR = MemoryLayout.structLayout(
      JAVA_INT.withName("dtype"), JAVA_INT.withName("rank"), ADDRESS.withName("shape"),
      ADDRESS.withName("data"), JAVA_INT.withName("layout"), JAVA_INT.withName("structure_count"),
      ADDRESS.withName("structure"));

  // In the order that coppice_runner_inputs gives, which `coppice inspect` shows too.
  static final List<Object> PENGUIN = List.of(17.9f, 46.5f, 3500f, 192f, "Dream", "female");

  public static void main(String[] arguments) throws Throwable {
    try (Arena arena = Arena.ofConfined()) {
      // The library has threads of its own, so it stays loaded.
      var library = SymbolLookup.libraryLookup(Path.of(arguments[0]), Arena.global());
      var load = function(library, "coppice_session_load",
          FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS, JAVA_LONG, ADDRESS, ADDRESS));
      var create = function(library, "coppice_runner_create",
          FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS, ADDRESS, JAVA_LONG, ADDRESS, ADDRESS));
      var run = function(library, "coppice_runner_run",
          FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS, JAVA_LONG, JAVA_LONG, ADDRESS, ADDRESS));
      var freeRunner = function(library, "coppice_runner_free", FunctionDescriptor.ofVoid(ADDRESS));
      var freeSession = function(library, "coppice_session_free", FunctionDescriptor.ofVoid(ADDRESS));

      // Threads may share the session, but each needs a runner of its own.
      MemorySegment error = arena.allocate(ERROR_BYTES), out = arena.allocate(ADDRESS);
      check(load.invoke(arena.allocateFrom(arguments[1]), NULL, 0L, out, error), error);
      MemorySegment session = out.get(ADDRESS, 0);
      MemorySegment outputNames = arena.allocateFrom(ADDRESS, arena.allocateFrom("classes"));
      check(create.invoke(session, arena.allocateFrom("predict"), outputNames, 1L, out, error), error);
      MemorySegment runner = out.get(ADDRESS, 0);

      MemorySegment inputs = arena.allocate(TENSOR, PENGUIN.size());
      for (int i = 0; i < PENGUIN.size(); i++) {
        fill(inputs.asSlice(i * TENSOR.byteSize(), TENSOR), PENGUIN.get(i), arena);
      }
      check(run.invoke(runner, inputs, (long) PENGUIN.size(), 0L, out, error), error);
      MemorySegment classes = out.get(ADDRESS.withTargetLayout(TENSOR), 0);
      MemorySegment species = classes.get(ADDRESS.withTargetLayout(TEXT), offset(TENSOR, "data"));
      MemorySegment bytes = species.get(ADDRESS, offset(TEXT, "data"))
          .reinterpret(species.get(JAVA_LONG, offset(TEXT, "size")));
      System.out.println(new String(bytes.toArray(JAVA_BYTE), UTF_8));

      freeRunner.invoke(runner);
      freeSession.invoke(session);
    }
  }

  /** Makes a zeroed coppice_tensor hold one row. */
  static void fill(MemorySegment tensor, Object value, Arena arena) {
    MemorySegment data;
    if (value instanceof String word) {
      MemorySegment bytes = arena.allocateFrom(JAVA_BYTE, word.getBytes(UTF_8));
      data = arena.allocate(TEXT);
      data.set(ADDRESS, offset(TEXT, "data"), bytes);
      data.set(JAVA_LONG, offset(TEXT, "size"), bytes.byteSize());
    } else {
      data = arena.allocateFrom(JAVA_FLOAT, (Float) value);
    }
    tensor.set(JAVA_INT, offset(TENSOR, "dtype"), value instanceof String ? STRING : FLOAT32);
    tensor.set(JAVA_INT, offset(TENSOR, "rank"), 1);
    tensor.set(ADDRESS, offset(TENSOR, "shape"), arena.allocateFrom(JAVA_LONG, 1L));
    tensor.set(ADDRESS, offset(TENSOR, "data"), data);
  }

  static MethodHandle function(SymbolLookup library, String name, FunctionDescriptor type) {
    return Linker.nativeLinker().downcallHandle(library.find(name).orElseThrow(), type);
  }

  static long offset(StructLayout struct, String field) {
    return struct.byteOffset(MemoryLayout.PathElement.groupElement(field));
  }

  static void check(Object status, MemorySegment error) {
    if ((Integer) status != 0) throw new IllegalStateException(error.getString(0));
  }
}
