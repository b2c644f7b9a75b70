package locum;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** A runtime: the devices, their workers, and what is known of each. Open one and keep it. */
public final class Locum extends Calls implements AutoCloseable {
  private Locum(long address) {
    super(new Handle("the runtime", address, Native::freeRuntime), 0, null);
  }

  /** A runtime with the settings of the LOCUM_ environment variables. It starts no driver yet. */
  public static Locum open() {
    return builder().open();
  }

  /** For a runtime with settings of its own. */
  public static Builder builder() {
    return new Builder();
  }

  /** Such as "0.1.0". */
  public static String version() {
    NativeFiles.load();
    return Native.text(Native.version());
  }

  /** Refuses new calls. Those under way finish, and resident arrays stay readable. */
  @Override
  public void close() {
    runtime.close();
  }

  /** A runtime's settings. One that is set wins over its environment variable. */
  public static final class Builder {
    private byte[] backend;
    private byte[][] pluginPath;
    private byte[] cacheDir;
    private double workerTimeout;
    private int threads;
    private int strict;
    private int cache;
    private int useEnvironment;
    private int deferred;

    private Builder() {}

    /** LOCUM_BACKEND: devices in order of preference, such as "opencl:gpu,cpu". */
    public Builder backend(String devices) {
      backend = Native.utf8(devices);
      return this;
    }

    /** LOCUM_STRICT: whether to use only the listed devices. */
    public Builder strict(boolean on) {
      strict = switchOf(on);
      return this;
    }

    /** LOCUM_THREADS: the most CPU threads. */
    public Builder threads(int most) {
      if (most < 1) throw new IllegalArgumentException("threads must be 1 or more");
      threads = most;
      return this;
    }

    /** LOCUM_TIMEOUT: how long a worker may go without progress. */
    public Builder workerTimeout(Duration limit) {
      if (limit.isNegative() || limit.isZero()) {
        throw new IllegalArgumentException("a worker's timeout must be above 0");
      }
      workerTimeout = Native.seconds(limit);
      return this;
    }

    /** LOCUM_PLUGIN_PATH: more folders of plugins. */
    public Builder pluginPath(List<Path> folders) {
      pluginPath = Native.utf8(folders.stream().map(Path::toString).toList());
      return this;
    }

    /** LOCUM_CACHE_DIR: where built programs and passed proofs are kept. */
    public Builder cacheDir(Path folder) {
      cacheDir = Native.utf8(folder.toString());
      return this;
    }

    /** False turns that cache off. */
    public Builder cache(boolean on) {
      cache = switchOf(on);
      return this;
    }

    /** False ignores every LOCUM_ variable. */
    public Builder useEnvironment(boolean on) {
      useEnvironment = switchOf(on);
      return this;
    }

    /** True lets calls on resident arrays return before the device has finished. */
    public Builder deferred(boolean on) {
      deferred = switchOf(on);
      return this;
    }

    /** Throws {@link LocumException} for an unknown backend or a malformed setting. */
    public Locum open() {
      try (Call call = new Call(null)) {
        long address = Native.createRuntime(call, backend, pluginPath, cacheDir, workerTimeout,
            threads, strict, cache, useEnvironment, deferred);
        call.finish();
        return new Locum(address);
      }
    }

    private static int switchOf(boolean on) {
      return on ? 1 : 2;
    }
  }
}
