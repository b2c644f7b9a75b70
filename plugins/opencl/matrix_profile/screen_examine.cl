// Examines the diagonals that survived, and clears their bits. A group owns one run of rows, so
// their bests need no atomics. A work-item takes one diagonal: first the cores' correlation, and
// then each cell's. Cells that may improve a row wait in a queue, where most are outdone by later
// ones before their gaps are measured.
#define QUEUE (2 * ITEMS + 30)
#define meet() barrier(CLK_LOCAL_MEM_FENCE)

typedef struct {
  int ceiling[MOST_ROWS];  // The bits of the gap to beat, which order as it does.
  float shift[MOST_ROWS];  // The samples' sum about the core's centre.
  float inverse[MOST_ROWS];
  float doubt[MOST_ROWS];
  uint occupied;  // Bit k is set if any of the words from 64 k on has a survivor.
  int listed;
  int queued;
  int queue_column[QUEUE];
  float queue_gap[QUEUE];  // The least that it may be, until it is measured.
  uchar queue_row[QUEUE];
  ushort list[33 * ITEMS];
} Shared;

typedef struct {
  Side ours;
  Side theirs;
  global ulong* best;  // Of the first row's last rank.
  int ranks;
  int window;
  int run;
  int first;  // The first row.
  int rows;   // Fewer than `run` at the end.
  float centre;
} Run;

float ceiling_of(local Shared* shared, int k) {
#if PLAIN_READS
  return as_float(((volatile local int*)shared->ceiling)[k]);
#else
  return as_float(atomic_or(shared->ceiling + k, 0));
#endif
}

float held_gap(const Run* run, int k) {
  return gap_to_beat(run->best[k], run->ours.inverse[run->first + k]);
}

void load_rows(const Run* run, local Shared* shared) {
  for (int k = get_local_id(0); k < run->rows; k += get_local_size(0)) {
    const float mean = run->ours.mean[run->first + k], inverse = run->ours.inverse[run->first + k];
    shared->ceiling[k] = as_int(held_gap(run, k));
    shared->shift[k] = run->window * (mean - run->centre);
    shared->inverse[k] = inverse;
    shared->doubt[k] = row_doubt(run->window, run->window, mean, inverse);
  }
  if (get_local_id(0) == 0) shared->occupied = shared->listed = shared->queued = 0;
}

// Few words are left after sifting, and these reads are all in flight together.
void find_occupied(local Shared* shared, global const uint* survivors, int words) {
  uint occupied = 0;
  UNROLL_BY(8)
  for (int word = get_local_id(0); word < words; word += get_local_size(0)) {
    occupied |= (survivors[word] != 0 ? 1u : 0u) << word / 64;
  }
  if (occupied != 0) atomic_or(&shared->occupied, occupied);
}

// The first word from `word` on that may have a survivor.
int next_occupied(uint occupied, int word, int words) {
  const uint later = occupied & ~bits_below(word / 64);
  return later == 0 ? words : max(word, 64 * (int)popcount(~later & (later - 1)));
}

// Lists one word's cores, if they lie from `begin` to before `end`.
void list_word(local Shared* shared, global uint* survivors, int word, long begin, long end) {
  uint bits = survivors[word];
  if (bits == 0) return;
  survivors[word] = 0;
  bits &= bits_within(word, begin, end);
  int at = atomic_add(&shared->listed, (int)popcount(bits));
  for (; bits != 0; bits &= bits - 1) {
    shared->list[at++] = (ushort)(32 * word + popcount(~bits & (bits - 1)));
  }
}

float core_sum(const Run* run, int core, float centre) {
  global const float* x = run->ours.high + run->first + run->run - 1;
  global const float* y = run->theirs.high + core;
  const int length = run->window - run->run + 1;
  float4 sums = 0;
  int k = 0;
  UNROLL_BY(2)
  for (; k + 4 <= length; k += 4) {
    sums = mad(vload4(0, x + k) - run->centre, vload4(0, y + k) - centre, sums);
  }
  for (; k < length; ++k) sums.x = mad(x[k] - run->centre, y[k] - centre, sums.x);
  return (sums.x + sums.y) + (sums.z + sums.w);
}

// Queues the diagonal's cells from row `next` on. Returns the row at which the queue was full, or
// else `rows`. A cell's sum is the core's, and those of what its window has on either side.
// Nothing is ever subtracted, so no sample outside a window can disturb it.
int try_cells(const Run* run, local Shared* shared, int core, float centre, float sum, int next) {
  const int start = core - (run->run - 1);
  const int begin = max(next, -start), end = min(run->rows, run->theirs.count - start);
#define ADD_PRODUCT(t, sum) \
  mad(run->ours.high[run->first + (t)] - run->centre, run->theirs.high[start + (t)] - centre, sum)
  float sums[MOST_ROWS];
  sums[run->run - 1] = sum;
  UNROLL_BY(4)
  for (int k = run->run - 2; k >= begin; --k) sums[k] = sum = ADD_PRODUCT(k, sum);
  const float factor = doubt_factor(run->window);
  float after = 0;
  for (int k = 0; k < end; ++k) {
    if (k > 0) after = ADD_PRODUCT(run->window + k - 1, after);
    if (k < begin) continue;
    const float mean = run->theirs.mean[start + k], inverse = run->theirs.inverse[start + k];
    const float cov = mad(-shared->shift[k], mean - centre, sums[k] + after);
    const float doubt = mad(factor * fabs(mean), inverse, shared->doubt[k]);
    const float gap = 1 - cov * shared->inverse[k] * inverse;
    if (gap - doubt < ceiling_of(shared, k) && inverse > 0) {
      const int at = atomic_inc(&shared->queued);
      if (at >= QUEUE) return k;
      shared->queue_row[at] = (uchar)k;
      shared->queue_column[at] = start + k;
      shared->queue_gap[at] = gap - doubt;
      if (run->ranks == 1) atomic_min(shared->ceiling + k, as_int(fmax(gap + doubt, 0.0f)));
    }
  }
  return run->rows;
}

void measure_queue(const Run* run, local Shared* shared, int count) {
  for (int at = get_local_id(0); at < count; at += get_local_size(0)) {
    const int k = shared->queue_row[at];
    float gap = INFINITY;
    if (shared->queue_gap[at] < as_float(shared->ceiling[k])) {
      const int column = shared->queue_column[at];
      gap = 0.5f * gap_terms(&run->ours, run->first + k, &run->theirs, column, run->window, 0, 1).x;
    }
    shared->queue_gap[at] = gap;
  }
}

void keep_best(const Run* run, local Shared* shared, int count) {
  for (int k = get_local_id(0); k < run->rows && count > 0; k += get_local_size(0)) {
    float held = held_gap(run, k);
    for (int at = 0; at < count; ++at) {
      if (shared->queue_row[at] != k || !(shared->queue_gap[at] < held)) continue;
      const ulong ours = upsample(as_uint(shared->queue_gap[at]), (uint)shared->queue_column[at]);
      global ulong* rank = run->best + k;
      for (int above = 1; above < run->ranks && ours < rank[-run->ours.count]; ++above) {
        *rank = rank[-run->ours.count];
        rank -= run->ours.count;
      }
      *rank = ours;
      held = held_gap(run, k);
    }
    shared->ceiling[k] = as_int(held);
  }
}

float limit_of(const Run* run, local Shared* shared, float inverse, float doubt) {
  float misfit = -1;
  for (int k = 0; k < run->rows; ++k) {
    const float gap = as_float(shared->ceiling[k]);
    misfit = fmax(misfit, misfit_of(gap, shared->inverse[k], inverse, doubt));
  }
  return limit_for(misfit, doubt);
}

// Without any words, this only sets the limits.
kernel void run(SURVIVOR_ARGUMENTS) {
  if (!SURVIVORS_SEALED) return;
  local Shared shared;
  const int item = get_local_id(0), items = get_local_size(0);
  const long index = get_group_id(0), runs = get_num_groups(0), first = index * rows;
  const Run ours = {SIDE(a),
                    SIDE(b),
                    best + best_at + (ranks - 1) * a_count + first,
                    (int)ranks,
                    (int)window,
                    (int)rows,
                    (int)first,
                    (int)min(rows, a_count - first),
                    row_cores[CORE_CENTRE * runs + index]};
  const float inverse = row_cores[CORE_INVERSE * runs + index];
  const float limit = words > 0 ? limits[index] : SHUT;
  load_rows(&ours, &shared);
  meet();
  global uint* our_survivors = survivors + index * (stride / 32);
  find_occupied(&shared, our_survivors, (int)words);
  meet();

  const uint occupied = shared.occupied;
  int word = next_occupied(occupied, 0, (int)words), listed = 0;
  bool last;
  do {
    for (; listed < items && word < words;
         word = next_occupied(occupied, word + items, (int)words)) {
      if (word + item < words) {
        list_word(&shared, our_survivors, word + item, begin + first, end + first);
      }
      meet();
      listed = shared.listed;
      meet();
    }
    const int taken = min(listed, items);
    listed -= taken;
    last = listed == 0 && word >= words;
    int core = 0, next = ours.rows;
    float centre = 0, sum = 0;
    if (item < taken) {
      global const float* theirs = column_cores + shared.list[listed + item];
      core = (int)first_core + shared.list[listed + item];
      centre = theirs[CORE_CENTRE * stride];
      sum = core_sum(&ours, core, centre);
      if (sum * inverse * theirs[CORE_INVERSE * stride] + theirs[CORE_DOUBT * stride] > limit)
        next = 0;
    }
    int queued;
    do {
      if (next < ours.rows) next = try_cells(&ours, &shared, core, centre, sum, next);
      meet();
      queued = shared.queued;
      const int due = last || queued > QUEUE ? min(queued, QUEUE) : 0;
      measure_queue(&ours, &shared, due);
      meet();
      keep_best(&ours, &shared, due);
      if (item == 0) shared.listed = listed;
      if (item == 0 && due > 0) shared.queued = 0;
      barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    } while (queued > QUEUE);
  } while (!last);

  if (item == 0 && (occupied != 0 || words == 0))
    limits[index] = limit_of(&ours, &shared, inverse, row_cores[CORE_DOUBT * runs + index]);
  sign_receipt(receipt);
}
