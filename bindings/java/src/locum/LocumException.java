package locum;

/** A call's arguments were refused, it was cancelled, or no device could finish it. */
public final class LocumException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final Outcome outcome;
  private final String json;
  private final boolean outputCommitted;

  LocumException(Outcome outcome, String message, String json, boolean outputCommitted) {
    super(message);
    this.outcome = outcome;
    this.json = json;
    this.outputCommitted = outputCommitted;
  }

  /** BAD_ARGUMENT, CANCELLED, or else the outcome of the last attempt. */
  public Outcome outcome() {
    return outcome;
  }

  /** What was tried. */
  public Report report() {
    return Json.report(json);
  }

  /** Whether any of the output was written first. Only a direct buffer can have been. */
  public boolean outputCommitted() {
    return outputCommitted;
  }
}
