// GEMM's launches: the tiled kernel or the direct one, with the depth shared out where C is small.
#include "locum/tasks/gemm.h"

#include <bit>

#include "embedded.hpp"
#include "gemm/shapes.hpp"
#include "kernel.hpp"

namespace locum::opencl {
namespace matmul {
namespace {

enum Flag : std::int64_t { conjugate_a = 1, conjugate_b = 2, add_shares = 4 };
constexpr std::int64_t direct_side = 4;      // Rows, and columns, for an item of direct.cl.
constexpr std::int64_t argument_count = 31;  // As `arguments_for` makes them.

Type type_of(std::string_view program) {
  if (program == "f32" || program == "f64") return {program == "f64", 1};
  if (program == "c64" || program == "c128") return {program == "c128", 2};
  throw plugin::Failure(LOCUM_UNSUPPORTED, "no program " + std::string(program));
}

Source common_for(Type type) {
  Source source(type.f64);
  source.define("PARTS", type.parts).define("ADD_SHARES", add_shares);
  source.define("CONJUGATE_A", conjugate_a).define("CONJUGATE_B", conjugate_b);
  return source.add(embedded::gemm_common);
}

/// A GPU takes several steps along the depth at once, so that their loads are in flight together.
Source direct_for(const Facts& facts, Type type) {
  return common_for(type).define("STEPS", facts.is_cpu() ? 1 : 4).add(embedded::gemm_direct);
}

Source tiled_for(Type type, const Tiles& tiles, bool matrix_units) {
  Source source = common_for(type);
  source.define("A_LINES", tiles.a_lines).define("B_LINES", tiles.b_lines);
  source.define("DEPTH", tiles.depth).define("DOWN", tiles.down).define("ACROSS", tiles.across);
  source.define("ITEMS", tiles.items()).define("STAGES", tiles.stages).add(embedded::gemm_tiles);
  if (!matrix_units)
    return source.add(embedded::gemm_reader)
        .add(embedded::gemm_sums_plain)
        .add(embedded::gemm_tiled);
  source.add(type.f64 && type.parts == 1 ? embedded::gemm_copier_f64 : embedded::gemm_copier);
  return source.add(embedded::gemm_sums_mma).add(embedded::gemm_tiled);
}

std::vector<plugin::Variant> variants(const Facts& facts, std::string_view program) {
  const Type type = type_of(program);
  facts.require(type.f64);
  facts.require_arguments(argument_count);
  std::vector<plugin::Variant> offered;
  for (const Shape& shape : shapes_for(facts, type)) {
    std::string fingerprint =
        direct_for(facts, type).fingerprint() + '/' + std::to_string(shape.items);
    // Which tiles run follows from these sources and the driver, so a proof runs the same ones.
    for (const Tiles& tiles : shape.tiles) {
      fingerprint += '/' + tiled_for(type, tiles, shape.matrix_units).fingerprint();
    }
    const std::string name(shape.name);
    offered.push_back({name, fingerprint, 0, facts.speed(type.f64) * shape.efficiency,
                       (type.f64 ? "gemm f64 " : "gemm f32 ") + name,
                       tiles_to_try(facts, type, shape)});
  }
  return offered;
}

/// A batch of matrices: its offset and its strides, in elements.
struct Matrices {
  void* buffer;
  std::int64_t at, matrix, row, column;
};

struct Product {
  Matrices a, b, c, old;
  std::int64_t batch, m, n, k;
  std::array<double, 2> alpha, beta;
  std::int64_t flags;
  std::int64_t shares = 1;  ///< Parts of the depth that are summed apart, to fill the device.
  std::int64_t share_depth = k;
};

Product product_of(const plugin::Task& task) {
  const auto matrices = [&](int index) {
    const locum_operand& it = task.operand(index);
    return Matrices{it.buffer, it.offset, it.strides[0], it.strides[1], it.strides[2]};
  };
  const auto params = task.params<locum_gemm_params>();
  const std::int64_t* shape = task.operand(LOCUM_GEMM_C).shape;
  return {matrices(LOCUM_GEMM_A),
          matrices(LOCUM_GEMM_B),
          matrices(LOCUM_GEMM_C),
          matrices(task.operand_count() > LOCUM_GEMM_OLD_C ? LOCUM_GEMM_OLD_C : LOCUM_GEMM_C),
          shape[0],
          shape[1],
          shape[2],
          task.operand(LOCUM_GEMM_A).shape[2],
          {params.alpha[0], params.alpha[1]},
          {params.beta[0], params.beta[1]},
          params.conjugate_a * conjugate_a + params.conjugate_b * conjugate_b};
}

class Multiplier {
 public:
  Multiplier(Launcher& device, Type type, Shape shape)
      : device_(device), type_(type), shape_(std::move(shape)) {}

  void run(const Product& product) {
    const bool direct = is_thin(product) || shape_.tiles.empty() || product.flags == add_shares;
    const Tiles* tiles = direct ? nullptr : &use_tiled_kernel();
    const std::int64_t shares = shares_for(product, tiles);
    if (shares == 1) return launch(product, tiles);
    const std::int64_t each = product.m * product.n;
    Product partial = product;
    partial.share_depth = divide_up(divide_up(product.k, shares), 32) * 32;
    partial.shares = divide_up(product.k, partial.share_depth);
    const std::int64_t reals = product.batch * partial.shares * each * type_.parts;
    void* sums = device_.scratch(reals * (type_.f64 ? 8 : 4));
    partial.c = partial.old = {sums, 0, each, product.n, 1};
    partial.alpha = {1, 0};
    partial.beta = {0, 0};
    launch(partial, tiles);

    Product total = product;
    total.a = {sums, 0, partial.shares * each, product.n, each};
    total.b = {sums, 0, 0, 0, 1};
    total.k = total.share_depth = partial.shares;
    total.flags = add_shares;
    run(total);
  }

 private:
  /// Whether tiles would be nearly empty.
  static bool is_thin(const Product& it) {
    const bool shallow = it.k <= 16;  // Then the tiles' pipeline would never fill.
    return std::min(it.m, it.n) <= (shallow ? 32 : direct_side) || it.m * it.n <= 1024 || it.k == 0;
  }

  /// Makes current the kernel with the best tiles that its own group limit allows.
  const Tiles& use_tiled_kernel() {
    std::int64_t limit = device_.facts().group_limit;
    for (const Tiles& tiles : shape_.tiles) {
      if (tiles.items() > limit) continue;
      limit = device_.use(tiled_for(type_, tiles, shape_.matrix_units));
      if (tiles.items() <= limit) return tiles;
    }
    throw groups_too_small(shape_.tiles.back().items(), limit);
  }

  /// Work-groups of the tiled kernel, or work-items of the direct one.
  std::int64_t pieces_of(const Product& it, const Tiles* tiles) const {
    return it.batch * it.shares *
           divide_up(it.m, tiles ? tiles->a_lines / type_.parts : direct_side) *
           divide_up(it.n, tiles ? tiles->b_lines / type_.parts : direct_side);
  }

  std::int64_t shares_for(const Product& it, const Tiles* tiles) const {
    const Facts& facts = device_.facts();
    // On a GPU, an item of the direct kernel waits for memory at every step along the depth.
    const std::int64_t shallowest = tiles != nullptr || facts.is_cpu() ? 256 : 32;
    const std::int64_t to_fill = facts.compute_units * (facts.is_cpu() ? 4 : tiles ? 1 : 512);
    const std::int64_t wanted =
        std::min(to_fill / std::max<std::int64_t>(1, pieces_of(it, tiles)), it.k / shallowest);
    // One step along the depth takes a work-item up to 64 loop turns.
    const std::int64_t needed =
        facts.loop_limit == 0 ? 1 : divide_up(it.k, divide_up(facts.loop_limit, 64));
    return std::max({wanted, needed, std::int64_t{1}});
  }

  /// With `tiles`, their kernel must be the current one.
  void launch(const Product& it, const Tiles* tiles) {
    const std::int64_t pieces = pieces_of(it, tiles);
    if (tiles != nullptr) return device_.launch(arguments_for(it), pieces, tiles->items());
    const auto source = [&] { return direct_for(device_.facts(), type_); };
    const std::int64_t items = std::min(shape_.items, device_.use_for_program(source));
    device_.launch(arguments_for(it), divide_up(pieces, items), items);
  }

  Arguments arguments_for(const Product& it) const {
    Arguments arguments;
    const std::int64_t parts = type_.parts;
    for (const auto& [buffer, at, matrix, row, column] : {it.a, it.b, it.c, it.old}) {
      arguments.buffer(buffer).numbers({at * parts, matrix * parts, row * parts, column * parts});
    }
    arguments.numbers(
        {it.m, it.n, it.k, it.batch * it.shares, it.shares, it.share_depth, it.flags});
    for (const double part : {it.alpha[0], it.alpha[1], it.beta[0], it.beta[1]}) {
      arguments.numbers({type_.f64 ? std::bit_cast<std::int64_t>(part)
                                   : std::bit_cast<std::uint32_t>(static_cast<float>(part))});
    }
    return arguments;
  }

  Launcher& device_;
  Type type_;
  Shape shape_;
};

void run(Launcher& device, std::string_view variant, const plugin::Task& task) {
  const Type type = type_of(task.program());
  const std::vector<Shape> shapes = shapes_for(device.facts(), type, device.sizes());
  Multiplier(device, type, named(shapes, variant)).run(product_of(task));
}

}  // namespace
}  // namespace matmul

const Kernel gemm{LOCUM_GEMM_KERNEL, matmul::variants, matmul::run};

}  // namespace locum::opencl
