// How a work-group brings a tile to local memory through registers, 16 bytes at a time.
#if F64
typedef double2 piece;
#else
typedef float4 piece;
#endif

#define ELEMENTS (LANES / PARTS)                       // In a piece.
#define PIECES(lines) ((lines)*DEPTH / LANES / ITEMS)  // For each item.

// An item's place in one operand.
typedef struct {
  global const real* from;
  long piece_step, tile_step, element_step;
  int lines_left;  // From its first piece on.
  int depth;       // Of that piece, within a tile.
  int to;
  bool along_depth;
  bool whole;  // Every piece of a tile is dense, aligned, and within the operand's lines.
} Reader;

INLINE int lines_apart(const Reader* reader) {
  return reader->along_depth ? ITEMS / (DEPTH / ELEMENTS) : 0;
}

INLINE int depths_apart(const Reader* reader, int lines) {
  return reader->along_depth ? 0 : ITEMS / (lines / LANES);
}

INLINE void start_reader(Reader* reader, int lines, const Operand* operand) {
  const long line_step = operand->line_step, depth_step = operand->depth_step;
  const bool along_depth = lies_along_depth(operand);
  const uint item = get_local_id(0);
  const int line = along_depth ? item / (DEPTH / ELEMENTS) : item % (lines / LANES) * ELEMENTS;
  const int depth = along_depth ? item % (DEPTH / ELEMENTS) * ELEMENTS : item / (lines / LANES);
  reader->along_depth = along_depth;
  reader->from = operand->buffer + operand->at + line * line_step + depth * depth_step;
  reader->piece_step = lines_apart(reader) * line_step + depths_apart(reader, lines) * depth_step;
  reader->tile_step = DEPTH * depth_step;
  reader->element_step = along_depth ? depth_step : line_step;
  reader->lines_left = operand->count - line;
  reader->depth = depth;
  reader->to = depth * PITCH(lines) + line * PARTS;
  reader->whole = operand->count == lines / PARTS && reader->element_step == PARTS &&
                  ((operand->at | (along_depth ? line_step : depth_step)) & (LANES - 1)) == 0;
}

INLINE piece gather(global const real* from, long step, int count) {
  real parts[LANES];
  UNROLL for (int i = 0; i < LANES; ++i) {
    parts[i] = 0;
    if (i / PARTS < count) parts[i] = from[i / PARTS * step + i % PARTS];
  }
#if F64
  return (piece)(parts[0], parts[1]);
#else
  return (piece)(parts[0], parts[1], parts[2], parts[3]);
#endif
}

// Loads the item's pieces of the next tile. Whatever lies outside the operand is zero.
INLINE void fetch(Reader* reader, int lines, int depth_left, piece* pieces) {
  if (reader->whole && depth_left >= DEPTH) {
    UNROLL for (int i = 0; i < PIECES(lines); ++i) {
      pieces[i] = *(global const piece*)(reader->from + i * reader->piece_step);
    }
  } else {
    UNROLL for (int i = 0; i < PIECES(lines); ++i) {
      const int across = reader->lines_left - i * lines_apart(reader);
      const int down = depth_left - reader->depth - i * depths_apart(reader, lines);
      const int count = min(across, down) <= 0 ? 0 : reader->along_depth ? down : across;
      pieces[i] = gather(reader->from + i * reader->piece_step, reader->element_step, count);
    }
  }
  reader->from += reader->tile_step;
}

INLINE void stash_down(piece it, local real* to, int pitch) {
#if PARTS == 2
  *(local real2*)to = it.xy;
#if !F64
  *(local real2*)(to + pitch) = it.zw;
#endif
#else
  to[0] = it.x;
  to[pitch] = it.y;
#if !F64
  to[2 * pitch] = it.z;
  to[3 * pitch] = it.w;
#endif
#endif
}

INLINE void stash(const Reader* reader, int lines, const piece* pieces, local real* tile) {
  local real* to = tile + reader->to;
  if (reader->along_depth) {
    UNROLL for (int i = 0; i < PIECES(lines); ++i) {
      stash_down(pieces[i], to + i * lines_apart(reader) * PARTS, PITCH(lines));
    }
  } else {
    UNROLL for (int i = 0; i < PIECES(lines); ++i) {
      *(local piece*)(to + i * depths_apart(reader, lines) * PITCH(lines)) = pieces[i];
    }
  }
}
