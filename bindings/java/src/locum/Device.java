package locum;

/**
 * A device, and its health.
 *
 * @param id such as "opencl:1", which is valid as a backend
 * @param type "cpu", "gpu" or "accelerator"
 * @param f64 whether it computes in doubles
 * @param memoryBytes 0 if there is no limit but the host's
 * @param losses crashes, hangs and losses since it last finished a task
 */
public record Device(String id, String name, String driver, String type, boolean f64,
    long memoryBytes, int losses) {}
