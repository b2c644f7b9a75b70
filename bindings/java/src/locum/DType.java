package locum;

/** An element type. Java holds an unsigned one as the signed type of its width. */
public enum DType {
  // In the order of the C API's values.
  I8, I16, I32, I64, U8, U16, U32, U64, F32, F64,
  /** Two floats, the real part first. */
  C64,
  /** Two doubles, the real part first. */
  C128,
  /** One byte, 0 or 1. */
  BOOL;

  /** Bytes in one element. */
  public int bytes() {
    return switch (this) {
      case I8, U8, BOOL -> 1;
      case I16, U16 -> 2;
      case I32, U32, F32 -> 4;
      case I64, U64, F64, C64 -> 8;
      case C128 -> 16;
    };
  }

  /** The primitive type that Java holds it in. */
  DType primitive() {
    return switch (this) {
      case U8, BOOL -> I8;
      case U16 -> I16;
      case U32 -> I32;
      case U64 -> I64;
      case C64 -> F32;
      case C128 -> F64;
      default -> this;
    };
  }
}
