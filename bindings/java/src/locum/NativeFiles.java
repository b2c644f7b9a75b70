package locum;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Unpacks this system's native files from the jar, and loads them. */
final class NativeFiles {
  private static volatile boolean loaded;

  private NativeFiles() {}

  /** It is no static initialiser, so that every failed try gives its reason. */
  static void load() {
    if (loaded) return;
    synchronized (NativeFiles.class) {
      if (!loaded) unpackAndLoad();
      loaded = true;
    }
  }

  private static void unpackAndLoad() {
    String source = "/META-INF/native/" + system() + "/";
    if (NativeFiles.class.getResource(source + "index") == null) {
      throw new UnsatisfiedLinkError("this locum jar has no native files for " + system());
    }
    String parent = System.getProperty("locum.tmpdir", System.getProperty("java.io.tmpdir"));
    // An interrupt would close the files. It is left for the first call to see.
    boolean interrupted = Thread.interrupted();
    try {
      for (Path library : unpack(source, PrivateFolder.create(Path.of(parent)))) {
        System.load(library.toString());
      }
    } catch (IOException | UnsatisfiedLinkError cause) {
      var error = new UnsatisfiedLinkError("locum cannot run its native files from " + parent
          + " (the property locum.tmpdir names another folder): " + cause);
      error.initCause(cause);
      throw error;
    } finally {
      if (interrupted) Thread.currentThread().interrupt();
    }
  }

  /** Returns the libraries to load, in order. */
  private static List<Path> unpack(String source, Path folder) throws IOException {
    List<Path> libraries = new ArrayList<>();
    for (String line : index(source)) {
      String[] useAndName = line.split(" ", 2);
      Path file = folder.resolve(useAndName[1]);
      file.toFile().deleteOnExit();
      try (InputStream bytes = open(source + useAndName[1])) {
        Files.copy(bytes, file);
      }
      if (file.getFileSystem().supportedFileAttributeViews().contains("posix")) {
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("r-x------"));
      }
      if (useAndName[0].equals("load")) libraries.add(file);
    }
    return libraries;
  }

  private static List<String> index(String source) throws IOException {
    try (InputStream index = open(source + "index")) {
      return Native.text(index.readAllBytes()).lines().toList();
    }
  }

  private static InputStream open(String resource) throws IOException {
    InputStream bytes = NativeFiles.class.getResourceAsStream(resource);
    if (bytes == null) throw new IOException("the jar lacks " + resource);
    return bytes;
  }

  /** Such as "linux-x86_64", "macos-aarch64" or "windows-x86_64". */
  private static String system() {
    String name = System.getProperty("os.name").toLowerCase(Locale.ROOT).split(" ")[0];
    String processor = System.getProperty("os.arch").toLowerCase(Locale.ROOT);
    return (name.equals("mac") ? "macos" : name) + "-"
        + processor.replace("amd64", "x86_64").replace("arm64", "aarch64");
  }
}
