# Reading and writing: files, tables and the terminal.
add_library(locum_io STATIC
  cell.cpp
  column_choice.cpp
  formats.cpp
  input.cpp
  label_column.cpp
  labels.cpp
  lines.cpp
  live_series.cpp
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
  table_rows.cpp
  terminal.cpp
  times.cpp
  utf8.cpp)
target_include_directories(locum_io PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(locum_io PUBLIC locum::locum locum_platform PRIVATE locum_decoder ZLIB::ZLIB)
