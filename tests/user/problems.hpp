// Makes the arguments of each kernel in kernels/.
#pragma once

#include "examples.hpp"

namespace locum::test::problems {

Problem black_scholes(Scale scale, unsigned seed);
Problem blur(Scale scale, unsigned seed);
Problem complex_mix(Scale scale, unsigned seed);
Problem histogram(Scale scale, unsigned seed);
Problem local_histogram(Scale scale, unsigned seed);
Problem mandelbrot(Scale scale, unsigned seed);
Problem nbody(Scale scale, unsigned seed);
Problem nearest_centre(Scale scale, unsigned seed);
Problem random_walk(Scale scale, unsigned seed);
Problem saxpy(Scale scale, unsigned seed);
Problem scan(Scale scale, unsigned seed);
Problem sparse_product(Scale scale, unsigned seed);
Problem stencil(Scale scale, unsigned seed);
Problem tile_ranks(Scale scale, unsigned seed);
Problem tiled_gemm(Scale scale, unsigned seed);
Problem transpose(Scale scale, unsigned seed);
Problem tree_sum(Scale scale, unsigned seed);

}  // namespace locum::test::problems
