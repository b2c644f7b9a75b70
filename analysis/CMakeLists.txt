# What is made of kernels' results on the host. It is part of liblocum, and no kernel includes it.
target_include_directories(locum_headers INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
install(DIRECTORY include/ TYPE INCLUDE)

target_sources(locum PRIVATE chains.cpp discord_search.cpp findings.cpp regimes.cpp search.cpp)
target_sources(locum PRIVATE stream.cpp stream_metric.cpp)
target_sources(locum PRIVATE
  anomalies/anomalies.cpp anomalies/describe.cpp anomalies/detectors.cpp anomalies/peaks.cpp
  anomalies/readings.cpp anomalies/rolling.cpp anomalies/signal.cpp anomalies/verdicts.cpp)
target_sources(locum PRIVATE composite_job.cpp consensus.cpp motif_sets.cpp mpdist.cpp
  mpdist_profile.cpp pan_profile.cpp snippets.cpp subspace.cpp)
target_sources(locum PRIVATE
  tuning/contest.cpp tuning/shape_model.cpp tuning/tune.cpp tuning/workloads.cpp)
