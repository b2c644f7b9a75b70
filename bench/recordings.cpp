// Times the profile of the f64 samples in a file, once for each byte of standard input. It uses
// only the first release's functions, so that recordings.py can run it on that library too.
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <locum/locum.hpp>
#include <numeric>

int main(int count, char** arguments) try {
  if (count != 3) throw std::invalid_argument("usage: locum_recordings FILE WINDOW");
  std::vector<double> series(std::filesystem::file_size(arguments[1]) / sizeof(double));
  std::ifstream(arguments[1], std::ios::binary)
      .read(reinterpret_cast<char*>(series.data()), std::ssize(series) * 8);
  locum::Runtime runtime({.strict = true});
  while (std::getchar() != EOF) {
    const auto profile =
        locum::matrix_profile(runtime, series, {.window = std::atol(arguments[2])});
    const auto& distances = profile.distance;
    std::printf("%.17g ",
                std::inner_product(distances.begin(), distances.end(), distances.begin(), 0.0));
    std::string report = locum::to_json(profile.report);
    std::erase(report, '\n');
    std::cout << report << '\n' << std::flush;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
