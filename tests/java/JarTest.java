package locumtest;

import static locumtest.Support.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipFile;
import locum.HostArray;
import locum.Locum;
import locum.Reduction;
import locum.Resident;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A copy of the jar, in JVMs of its own and in folders whose names have spaces. */
@Timeout(300)
class JarTest {
  private Path folder;
  private Path jar;
  private Path temporary;

  /** Computes on each device, says where, and waits for its input to end. */
  static final class Host {
    public static void main(String[] devices) throws IOException {
      for (String device : devices) {
        try (Locum locum = Locum.builder().backend(device).strict(true).open()) {
          Resident sum = locum.reduce(Reduction.SUM, HostArray.of(new int[] {1, 2, 3}));
          System.out.print(sum.item() + " on " + sum.report().device() + ";");
        }
      }
      System.out.println();
      System.in.read();
    }
  }

  @BeforeEach
  void copyTheJar(@TempDir Path scratch) throws IOException {
    folder = Files.createDirectory(scratch.resolve("an application")).toRealPath();
    temporary = Files.createDirectory(folder.resolve("temporary files"));
    jar = Files.copy(Path.of(System.getProperty("locum.test.jar")), folder.resolve("my locum.jar"));
  }

  private Process java(String... words) throws Exception {
    Path tests = Path.of(Host.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    List<String> command = new ArrayList<>(List.of(
        Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-Xcheck:jni",
        "-XX:TieredStopAtLevel=1", "-Djava.io.tmpdir=" + temporary,
        "-cp", jar + File.pathSeparator + tests));
    command.addAll(List.of(words));
    var builder = new ProcessBuilder(command).directory(folder.toFile());
    builder.environment().put("LOCUM_ISOLATION", "off"); // The binding must ignore it.
    return builder.start();
  }

  private Process host() throws Exception {
    return java(Host.class.getName(), "cpu", "opencl");
  }

  private static void awaitResults(Process host) throws IOException {
    assertEquals("6 on cpu:0;6 on opencl:0;", host.inputReader().readLine());
  }

  /** Lets it end, and gives the rest of its output. */
  private static List<String> finish(Process process) throws Exception {
    process.getOutputStream().close();
    List<String> lines = process.inputReader().lines().toList();
    String errors = new String(process.getErrorStream().readAllBytes(), StandardCharsets.UTF_8);
    assertEquals(0, process.waitFor(), errors);
    return lines;
  }

  private List<Path> unpacked() throws IOException {
    try (Stream<Path> folders = Files.list(temporary)) {
      return folders.toList();
    }
  }

  @Test
  void jvmsStartTogetherInPrivateFoldersAndLeaveNothing() throws Exception {
    List<Process> hosts = List.of(host(), host(), host(), host());
    for (Process host : hosts) awaitResults(host);
    assertEquals(4, unpacked().size());
    for (Path one : unpacked()) {
      assertEquals("rwx------", PosixFilePermissions.toString(Files.getPosixFilePermissions(one)));
      assertTrue(Files.isExecutable(one.resolve("locum-worker")));
    }
    for (Process host : hosts) assertEquals(List.of(), finish(host));
    assertEquals(List.of(), unpacked());
  }

  @Test
  void theNextJvmRemovesTheFolderOfAKilledOne() throws Exception {
    Process killed = host();
    awaitResults(killed);
    killed.destroyForcibly().waitFor();
    assertEquals(1, unpacked().size());
    finish(host());
    assertEquals(List.of(), unpacked());
  }

  @Test
  void itsLibrariesComeFromTheJarAlone() throws Exception {
    Process host = host();
    awaitResults(host);
    assertEquals(List.of(), Files.readAllLines(Path.of("/proc/" + host.pid() + "/maps")).stream()
        .filter(line -> line.matches(".*/lib(tbb\\.|hwy|OpenCL|pocl).*")).toList());
    Path own = unpacked().get(0);
    for (String name : List.of("liblocum_jni.so", "locum-plugin-cpu.so", "locum-plugin-opencl.so",
        "locum-worker")) {
      List<String> needed = finish(new ProcessBuilder("ldd", own.resolve(name).toString()).start());
      assertFalse(needed.isEmpty());
      for (String line : needed) {
        boolean everywhere =
            line.strip().matches("(lib(c|m|gcc_s|stdc\\+\\+)\\.so|linux-vdso|/lib.*/ld-).*");
        assertTrue(everywhere || line.contains(own.toString()), name + " needs " + line);
      }
    }
    finish(host);
  }

  @Test
  void twoClassLoadersMayEachLoadIt() throws Exception {
    for (int i = 0; i < 2; i++) {
      try (var loader = new URLClassLoader(new URL[] {jar.toUri().toURL()}, null)) {
        Class<?> type = loader.loadClass("locum.Locum");
        Object locum = type.getMethod("open").invoke(null);
        assertContains("id=opencl:0", type.getMethod("devices").invoke(locum).toString());
        type.getMethod("close").invoke(locum);
      }
    }
  }

  @Test
  void aFailureToLoadSaysWhy() throws Exception {
    Map<String, String> reasons = Map.of(
        "-Dos.arch=sparc", "no native files for linux-sparc",
        "-Dlocum.tmpdir=" + folder.resolve("absent"), "locum.tmpdir names another folder");
    for (var reason : reasons.entrySet()) {
      Process host = java(reason.getKey(), Host.class.getName(), "cpu");
      host.getOutputStream().close();
      assertContains(reason.getValue(), host.errorReader().readLine());
      assertEquals(1, host.waitFor());
    }
  }

  @Test
  void itCarriesTheLicences() throws IOException {
    try (var zip = new ZipFile(jar.toFile())) {
      for (String name : List.of("locum", "Apache-2.0", "TBB", "hwy", "Boost", "spdlog",
          "OpenCL-loader")) {
        assertTrue(zip.getEntry("META-INF/licenses/" + name + ".txt").getSize() > 500, name);
      }
    }
  }

  /** A comment after a println gives what it prints. They run with the jar as a module. */
  @Test
  void theManualsExamplesRun() throws Exception {
    String manual = Files.readString(Path.of(System.getProperty("locum.test.manual")));
    var examples = Pattern.compile("(?s)```java\n(.*?)```").matcher(manual).results().toList();
    assertEquals(2, examples.size());
    for (var example : examples) {
      Files.writeString(folder.resolve("Example.java"), example.group(1));
      List<String> expected = Pattern.compile("out\\.println.*// (.*)").matcher(example.group(1))
          .results().map(line -> line.group(1)).toList();
      Process program = java("-p", jar.toString(), "--add-modules=locum", "Example.java");
      assertEquals(expected, finish(program));
    }
  }
}
