# Reading and writing: files, tables and the terminal.

# The static libcsv comes first, so that an installed `locum` runs where libcsv is absent.
find_path(LIBCSV_INCLUDE_DIR csv.h REQUIRED)
find_library(LIBCSV_LIBRARY NAMES libcsv.a csv REQUIRED)

add_library(locum_io STATIC
  cell.cpp
  column_choice.cpp
  input.cpp
  label_column.cpp
  labels.cpp
  lines.cpp
  npy.cpp
  npy_header.cpp
  number_column.cpp
  output_file.cpp
  records.cpp
  series_results.cpp
  source.cpp
  survey.cpp
  table.cpp
  table_layout.cpp
  terminal.cpp
  times.cpp
  utf8.cpp)
target_include_directories(locum_io PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_include_directories(locum_io SYSTEM PRIVATE ${LIBCSV_INCLUDE_DIR})
target_link_libraries(locum_io PUBLIC locum::locum locum_platform PRIVATE ${LIBCSV_LIBRARY})
